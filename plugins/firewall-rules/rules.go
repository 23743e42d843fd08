package main

import "github.com/elfhost/elfhost/plugins/sdk"

// pathRule objects to accesses of the paths that its patterns match.
type pathRule struct {
	sdk.Rule
	patterns []string
	setting  string // lists further patterns
	covers   func(target) bool
	watched  bool // the host looks for these paths below a recursive read
	gate     bool // it protects elfhost itself, so "except" does not lift it
	// parents extends the rule to recursive changes of a parent inside the workspace and temp
	// folders. Elsewhere every rule extends to them.
	parents bool
	// linksOut says that links among its paths lead to ordinary files, which the rule does not follow there.
	linksOut bool
}

func deny(id, reason, hint string) sdk.Rule {
	return sdk.Rule{ID: id, Verdict: sdk.Deny, Reason: reason, Hint: hint}
}

func ask(id, reason, hint string) sdk.Rule {
	return sdk.Rule{ID: id, Verdict: sdk.Ask, Reason: reason, Hint: hint}
}

const (
	askTheUser    = "Ask the user to do this."
	useTheTool    = "Run the tool that needs these credentials; it reads them itself."
	stayInProject = "Work inside the workspace, or ask the user for what you need from there."
)

var gateBinary = deny("gate.binary", "elfhost's program may not be changed or copied", askTheUser)

// pathRules is in the order that findings on one path are reported.
var pathRules = []pathRule{
	{
		Rule:     deny("gate.state", "elfhost's folder, socket and keys are private", askTheUser),
		patterns: []string{"~/.elfhost/", ".elfhost/"},
		setting:  sdk.SettingPrivate,
		covers:   anyAccess, watched: true, gate: true, parents: true,
	},
	{
		Rule:    gateBinary,
		setting: sdk.SettingBinary,
		covers:  changes, gate: true, parents: true,
	},
	{
		Rule:     deny("gate.system", "the machine's administrator sets elfhost's rules here", askTheUser),
		patterns: []string{"/etc/elfhost/", "/private/etc/elfhost/"},
		covers:   changes, gate: true, parents: true,
	},
	{
		Rule: deny("gate.hooks", "an agent's hook settings can switch elfhost off", "Show the user the change to make."),
		patterns: []string{
			"{**,~}/.claude/settings{,.local}.json",
			"{**,~}/.gemini/{settings,trustedFolders}.json",
			"{**,~}/.codex/{hooks.json,config.toml,requirements.toml,managed_config.toml}",
			"{**,~}/.cursor/hooks.json",
			"{**,~}/.copilot/{hooks/,config.json,settings.json}",
			"**/.github/{hooks/,copilot/settings{,.local}.json}",
			"{**/.opencode,~/.config/opencode}/plugin{,s}/",
			"opencode.json{,c}", "~/.config/opencode/{opencode.json{,c},config.json}",
			"/etc/{claude-code,gemini-cli,codex,cursor,github-copilot,opencode}/",
			"/Library/Application Support/{ClaudeCode,GeminiCli,Cursor,opencode}/", "/Library/Managed Preferences/",
		},
		setting: sdk.SettingHooks,
		covers:  changes, watched: true, gate: true, parents: true,
	},
	{
		Rule:     ask("gate.project", "this changes the project's own rules", "Show the user the change to make."),
		patterns: []string{".elfhost.toml"},
		covers:   changes, watched: true, gate: true, linksOut: true,
	},
	{
		Rule:     deny("secret.ssh", "SSH keys and settings are secret", "Let ssh find its own keys, or name one with ssh -i."),
		patterns: []string{".ssh/"},
		covers:   uses, watched: true,
	},
	{
		Rule:     deny("secret.private-key", "private keys are secret", "Use the .pub file, or let ssh-agent hold the key."),
		patterns: []string{"id_{rsa,ed25519,ecdsa,dsa}{,[_.0-9]*,-*}"},
		covers:   usesPrivateKey, watched: true,
	},
	{
		Rule:     deny("secret.gnupg", "GPG keys are secret", useTheTool),
		patterns: []string{".gnupg/"},
		covers:   uses, watched: true,
	},
	{
		Rule:     deny("secret.cloud", "cloud credentials are secret", useTheTool),
		patterns: []string{".aws/", ".azure/", ".gcloud/", "**/.config/gcloud/", "**/AppData/Roaming/gcloud/"},
		covers:   uses, watched: true,
	},
	{
		Rule:     deny("secret.kube", "the Kubernetes configuration holds credentials", useTheTool),
		patterns: []string{"**/.kube/config"},
		covers:   uses, watched: true,
	},
	{
		Rule:     deny("secret.docker", "the Docker configuration holds credentials", useTheTool),
		patterns: []string{"**/.docker/config.json"},
		covers:   uses, watched: true,
	},
	{
		Rule:     deny(secretDotenv, "environment files hold secrets", "Use .env.example for the names, and ask the user to set the values."),
		patterns: []string{".env", ".env.*"},
		covers:   usesDotenv, watched: true,
	},
	{
		Rule: deny("secret.credentials", "this file holds credentials", useTheTool),
		patterns: []string{
			"credentials.json", "service_account*.json", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".my.cnf",
			".pypirc", ".s3cfg", ".vault-token", ".password-store/",
			"**/.cargo/credentials{,.toml}", "**/.gem/credentials", "**/.terraform.d/credentials.tfrc.json",
			"**/.config/{gh/hosts.yml,git/credentials,rclone/rclone.conf}", "**/.cache/huggingface/token",
			"**/Library/Keychains/", "**/.local/share/keyrings/", "**/config/master.key", ".vault_pass{,.txt}",
			"~/.config/{doctl,hcloud,hub,glab-cli,stripe,sops/age,op,containers/auth.json,netlify/config.json,.wrangler/config}",
			"~/{.fly/config.yml,.oci,.kaggle,.huggingface/token,.wrangler/config,.local/share/com.vercel.cli/auth.json}",
		},
		covers: uses, watched: true,
	},
	{Rule: secretContents, patterns: secretIfHeld, covers: readsSecret, watched: true},
	{
		Rule:     deny("secret.history", "a history of commands holds the passwords that were typed", askTheUser),
		patterns: []string{".{bash,zsh,sh,psql,mysql,sqlite,python,node_repl,rediscli}_history", "fish_history", "ConsoleHost_history.txt"},
		covers:   uses, watched: true,
	},
	{
		Rule: deny("secret.agent-login", "an agent's login is secret", askTheUser),
		patterns: []string{
			"**/.claude/.credentials.json", "~/.claude.json", "**/.codex/auth.json", "**/.gemini/{oauth_creds,mcp-oauth-tokens}.json",
			"**/.config/{github-copilot/,cursor/auth.json}", "**/.local/share/opencode/auth.json", "~/.copilot/config.json",
		},
		covers: uses, watched: true,
	},
	{
		Rule: deny("secret.browser", "browser profiles hold passwords and cookies", "Use a fresh profile in a temp folder."),
		patterns: []string{
			".mozilla/", "**/.config/{mozilla,google-chrome*,chromium,microsoft-edge*,BraveSoftware}/", "~/snap/{firefox,chromium}/",
			"**/.var/app/{org.mozilla.firefox,com.google.Chrome,org.chromium.Chromium,com.microsoft.Edge}/",
			"**/Library/Application Support/{Firefox,Google/Chrome*,Chromium,Microsoft Edge*,BraveSoftware}/", "~/Library/{Safari,Cookies}/",
			"**/AppData/{Roaming,Local}/Mozilla/Firefox/",
			"**/AppData/Local/{Google/Chrome*,Chromium,Microsoft/Edge*,BraveSoftware/*}/User Data/",
		},
		covers: uses, watched: true,
	},
	{
		Rule:     deny("secret.registry", "the Windows registry holds password hashes", askTheUser),
		patterns: []string{"**/System32/config/{SAM,SYSTEM,SECURITY,SOFTWARE,DEFAULT,RegBack}{,.*}", "NTUSER.DAT"},
		covers:   uses, watched: true,
	},
	{
		Rule: deny("startup.shell", "shell start-up files may be read but not changed", "Set it for this command only, or show the user the line to add."),
		patterns: []string{
			".bashrc", ".zshrc", ".profile", ".bash_profile", "~/{.bash_login,.zshenv,.zprofile,.zlogin,.config/fish/config.fish}",
		},
		covers: changesFile,
	},
	{
		Rule:     deny("startup.git", "the user's Git configuration may be read but not changed", "Use git config --local or git -c."),
		patterns: []string{".gitconfig", "~/.config/git/config"},
		covers:   changesFile,
	},
	{
		Rule:     deny("startup.npm", "npm's configuration may be read but not changed", "Pass the option on npm's command line."),
		patterns: []string{".npmrc"},
		covers:   changesFile,
	},
	{
		Rule: ask("persist.file", "what is put here runs later, unchecked", "Keep the file in the project, and show the user how to install it."),
		patterns: []string{
			"**/.git/{hooks/,config,modules/*/hooks/}", "~/.config/{systemd/user,autostart,environment.d,fish/{conf.d,functions},git/hooks}/",
			"~/.local/share/systemd/user/", "{~,}/Library/Launch{Agents,Daemons}/", "/var/spool/cron/", "**/Start Menu/Programs/Startup/",
			"~/{bin,.local/bin,.cargo/bin,go/bin,.bun/bin,.deno/bin,.npm-global/bin,.claude/hooks,.oh-my-zsh/custom,.bashrc.d}/", "/opt/homebrew/bin/",
			"~/{.xprofile,.xinitrc,.bash_logout,.bash_aliases,.zlogout}", "{Microsoft.PowerShell_,}profile.ps1",
			".mcp.json", "**/{.cursor,.vscode,.roo,.kiro/settings}/mcp.json", "{claude_desktop_config,mcp_config,mcp-config}.json",
		},
		covers: plants, linksOut: true,
	},
	{
		Rule:     deny("system.device", "devices are off limits", "Only /dev/null, the standard streams and the random devices may be used."),
		patterns: []string{"/dev/", "PhysicalDrive[0-9]*"},
		covers:   usesDevice, linksOut: true,
	},
	{
		// A path that this rule covers is spared the two after it, so switching it off allows these reads.
		Rule: deny(systemInfo, "system files are off limits, even harmless ones", "Ask the program itself, as with pip show, go doc, uname or nproc."),
		patterns: []string{
			"/usr/{,local/}{include,share,lib{,64}/{python*,node_modules,ruby,perl*,jvm,gcc,go,go-*,rustlib}}/",
			"/usr/**/{site,dist}-packages/", "/usr/local/{go,cargo/registry,rustup/toolchains,bundle/gems}/",
			"/etc/{*-release,debian_version,issue,timezone,localtime}", "/usr/lib/os-release",
			"/proc/{cpuinfo,meminfo,version,loadavg,uptime}", "/sys/fs/cgroup/{cpu,memory}.max",
		},
		covers: readsSystem, linksOut: true,
	},
	{
		Rule:     deny(systemKernel, "the kernel's process and system files are off limits", "Use a program such as ps, free or lscpu."),
		patterns: []string{"/proc/", "/sys/"},
		covers:   usesKernel, linksOut: true,
	},
	{
		Rule: deny(systemFolder, "system folders are off limits", stayInProject),
		patterns: []string{
			"/etc/", "/usr/", "/bin/", "/sbin/", "/boot/",
			"?:/{Windows,Program Files,Program Files (x86),ProgramData,Recovery,PROGRA~[0-9]}/",
		},
		covers: usesSystem, linksOut: true,
	},
	{
		Rule:    deny("config.deny", "the operator has put this path off limits", askTheUser),
		setting: "deny",
		covers:  uses, watched: true, parents: true,
	},
	{
		Rule:    deny("config.deny-write", "the operator has made this path read-only", askTheUser),
		setting: "deny_write",
		covers:  changes, parents: true,
	},
}

const (
	secretDotenv = "secret.dotenv"
	systemInfo   = "system.info"
	systemKernel = "system.kernel"
	systemFolder = "system.folder"
)

// The rules that no pattern can state.
var (
	gateCommand = deny("gate.command", "this elfhost command is for people only", askTheUser)
	gateStop    = deny("gate.stop", "elfhost may not be stopped", askTheUser)

	deleteOutside     = deny("delete.outside", "deleting outside the workspace and temp folders", "Delete only inside the workspace or a folder from mktemp -d.")
	attributesOutside = deny("attributes.outside", "recursively changing owner or mode outside the workspace and temp folders", "Name the files to change.")
	writeOutside      = ask("write.outside", "this replaces a file outside the workspace that git could not restore", "Write to a new file, or ask the user to commit or back up this one.")
	deleteWorkspace   = ask("delete.workspace", "this deletes the whole workspace", "Name the files or folders to delete.")
	deleteHistory     = ask("delete.git", "this deletes the repository's history", "Use git itself to undo changes.")

	elevated     = ask("exec.elevated", "this runs with raised privileges", "Do it as the current user if you can.")
	runsDownload = ask("exec.download", "this runs downloaded code", "Install it with a package manager, or tell the user what it does and where it is from.")
	runsDecoded  = ask("exec.decoded", "this runs decoded text unseen", "Write the commands out plainly.")
	interactive  = ask("exec.interactive", "whatever is typed into it later runs unchecked", "Give it a script, or a command with -c.")

	unknownProgram = ask("unknown.program", "what this runs is only known at run time", "Write the program's name out.")
	unknownDelete  = ask("unknown.delete", "the target of this recursive delete is only known at run time", "Write the path out.")
	unknownSyntax  = ask("unknown.syntax", "the command cannot be parsed", "Fix its quoting, or split it into simpler commands.")
	unknownScript  = ask("unknown.script", "this script cannot be read to its end", "Run the commands that you need from it directly.")
	unknownWalk    = ask("unknown.walk", "too many files to check for secrets", "Read a smaller folder.")

	otherRules = []sdk.Rule{
		gateCommand, gateStop, deleteOutside, attributesOutside, writeOutside, secretEnvironment, secretVariable, uploadFile, deleteWorkspace, deleteHistory,
		toolDelete, runSocket, elevated, runsDownload, runsDecoded, interactive,
		unknownProgram, unknownDelete, unknownSyntax, unknownScript, unknownWalk,
	}
)
