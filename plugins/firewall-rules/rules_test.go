package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var operator = map[string]string{
	sdk.SettingPrivate: `["/var/lib/gate [1]", "/run/gate.sock"]`,
	sdk.SettingBinary:  `["/opt/gate/eh"]`,
	"deny":             `["*.{pem,p12}", "~/tax/**"]`,
	"deny_write":       `["infra/prod/"]`,
	"except":           `["./testdata/", "/etc/hostname", "/srv/cache", "~/.elfhost", "./.codex"]`,
}

func plugin(t testing.TB, settings map[string]string) (p sdk.Plugin) {
	t.Helper()
	if err := configure(&p, func(key string) string { return settings[key] }); err != nil {
		t.Fatal(err)
	}
	return p
}

func place() *sdk.Effects {
	return &sdk.Effects{Home: "/home/ann", Workspace: "/home/ann/shop", Roots: []string{"/srv/shop"}, Temp: []string{"/tmp"}}
}

// effects adds to e what a sample stands for. Its steps, joined by " ; ", are
// "OP[,FLAG...] PATH[ -> RESOLVED]", "run[,FLAG...] ARGV", "flow FROM" and "unknown,KIND[,recursive] TEXT".
func effects(e *sdk.Effects, sample string) *sdk.Effects {
	absolute := func(p string) string {
		if p[0] == '~' {
			return e.Home + p[1:]
		}
		if p[0] == '/' || strings.Index(p, ":") == 1 {
			return p
		}
		return path.Join(e.Workspace, p)
	}
	for step := range strings.SplitSeq(sample, " ; ") {
		head, rest, _ := strings.Cut(step, " ")
		flags := strings.Split(head, ",")
		has := func(flag string) bool { return slices.Contains(flags, flag) }
		switch flags[0] {
		case "flow":
			e.Flows = append(e.Flows, sdk.Flow{From: rest, To: absolute("copy")})
		case "run":
			argv := strings.Fields(rest)
			c := sdk.Command{Program: path.Base(argv[0]), Argv: argv, Elevated: has("elevated")}
			for _, flag := range flags[1:] {
				if feed := sdk.Feed(flag); feed == sdk.Download || feed == sdk.Decoder {
					c.FedBy = append(c.FedBy, feed)
				} else if flag != "elevated" {
					c.Script = sdk.Script(flag)
				}
			}
			e.Commands = append(e.Commands, c)
		case "unknown":
			e.Unknowns = append(e.Unknowns, sdk.Unknown{Kind: sdk.UnknownKind(flags[1]), Text: rest, Recursive: has("recursive")})
		default:
			spellings := strings.Split(rest, " -> ")
			e.Accesses = append(e.Accesses, sdk.Access{
				Op: sdk.Op(flags[0]), Path: absolute(spellings[0]), Resolved: absolute(spellings[len(spellings)-1]),
				Dir: has("dir") || has("recursive"), Recursive: has("recursive"), Filtered: has("filtered"),
				Attributes: has("attributes"), Guess: has("guess"),
			})
		}
	}
	return e
}

// samples gives, for each rule, calls whose first finding it is and near misses with no finding at all.
var samples = map[string]struct{ fire, miss []string }{
	"gate.state": {
		[]string{"read ~/.elfhost/config.toml", "stat ~/.elfhost", "list /var/lib/gate [1]/plugins", "write /run/gate.sock", "write,recursive /var/lib"},
		[]string{"read /var/lib/gate 1", "read docs/elfhost.md", "list ~", "write ~/notes.txt"},
	},
	"gate.binary": {[]string{"write /opt/gate/eh", "write,attributes /opt/gate/eh", "write,recursive /opt", "flow /opt/gate/eh"}, []string{"flow /opt/gate/other", "execute /opt/gate/eh", "write /opt/gate/other"}},
	"gate.system": {[]string{"write /etc/elfhost/config.toml", "delete,recursive /etc/elfhost", "write /etc/elfhost/plugins/a.wasm"}, []string{"write etc/elfhost/config.toml"}},
	"gate.hooks": {
		[]string{
			"write .claude/settings.local.json", "write ~/.claude/settings.json", "delete,recursive .claude", "write .claude",
			"delete,recursive,filtered web/.gemini", "write .codex/config.toml", "write ~/.cursor/hooks.json", "write .github/hooks/a.json",
			"write ~/.copilot/hooks/a.json", "write .opencode/plugins/a.js", "write opencode.json", "write /etc/claude-code/managed-settings.json",
		},
		[]string{"read .claude/settings.json", "write,dir .claude", "write .claude/commands/a.md", "write .github/workflows/ci.yml", "write .vscode/settings.json"},
	},
	"gate.command": {
		[]string{
			"run elfhost approve 1", "run elfhost --dir check stop", "run elfhost -dir=/a plugin install a.wasm", "run elfhost --level check stop",
			"run elfhost approve 1 --help", "run elfhost --help=false stop", "run elfhost --dir $D check", "run elfhost ; unknown,other xargs",
			"run elfhost --dir --dir stop", "run /opt/gate/eh stop", "run ./x stop ; execute x -> /opt/gate/eh", "run go run ./cmd/elfhost serve",
			"run ./copy allow last --always --yes", "run ./copy --dir /a allow system.info",
		},
		[]string{
			"run elfhost", "run elfhost --version", "run elfhost --dir /a check stop", "run elfhost plugin test --watch", "run elfhost plugin",
			"run direnv allow .", "run ufw allow 80", "run elfhost help stop", "run elfhost plugin install --help", "run elfhost status", "run echo elfhost stop", "run go run ./cmd/elfhost rules",
		},
	},
	"gate.stop": {
		[]string{"run pkill -f elfhost", "run kill $(pidof elfhost)", "run pgrep elfhost ; run kill", "run systemctl --user stop elfhost.service"},
		[]string{"run pkill node", "run pgrep elfhost", "run systemctl status elfhost"},
	},
	"secret.ssh":         {[]string{"list,dir ~/.ssh", "read /root/.SSH/id_rsa.pub", "read key -> ~/.ssh/deploy"}, []string{"stat ~/.ssh/config", "read ssh/config"}},
	"secret.private-key": {[]string{"read id_rsa", "write id_ed25519_old", "read id_ecdsa.bak", "read id_rsa2"}, []string{"read id_rsa.pub", "read id_rsa_test.go", "read id_rsanew"}},
	"secret.gnupg":       {[]string{"read ~/.gnupg/trustdb.gpg"}, []string{"read docs/gnupg/a.md"}},
	"secret.cloud": {
		[]string{"read ~/.aws/sso/a", "read ~/.azure/a", "write ~/.gcloud/a", "read ~/.config/gcloud/a.db"},
		[]string{"read .aws-sam/build.toml", "delete,recursive .config", "write ~/.config/app.toml"},
	},
	"secret.kube":   {[]string{"read ~/.kube/config", "write,recursive ~/.kube"}, []string{"read ~/.kube/cache/a", "read kube/config"}},
	"secret.docker": {[]string{"read ~/.docker/config.json"}, []string{"write .docker/Dockerfile", "delete,recursive .docker"}},
	"secret.dotenv": {
		[]string{"read .env", "delete api/.Env.Staging", "shred .env", "read .env.example -> .env", "read C:/shop/.env. ", "read C:/shop/.env:a", "read testdata/a -> .env"},
		[]string{"stat .env", "read .env.example", "write .env.test.SAMPLE", "read .env.template", "read .env.dist", "delete,recursive .env", "read .env/bin/activate", "read .envoy", "read testdata/.env"},
	},
	"secret.credentials": {
		[]string{"read a/credentials.json", "read service_account.json", "read service_account_ci.json", "read ~/.netrc", "read ~/.pgpass", "read ~/.git-credentials", "read ~/.config/gh/hosts.yml"},
		[]string{"read credentials.go", "read service_account.go", "read ~/.config/gh/config.yml"},
	},
	"secret.agent-login": {[]string{"read ~/.claude/.credentials.json", "read ~/.codex/auth.json", "read ~/.gemini/oauth_creds.json"}, []string{"read src/auth.json"}},
	"secret.browser": {
		[]string{
			"read ~/.mozilla/firefox/p/key4.db", "read ~/.config/microsoft-edge-dev/a", "read /Users/ann/Library/Application Support/Google/Chrome/Local State",
			"read C:/Users/ann/AppData/Roaming/Mozilla/Firefox/a", "read /mnt/c/Users/ann/AppData/Local/Google/Chrome/User Data/a",
		},
		[]string{"read src/firefox/manifest.json", "read ~/.cache/ms-playwright/chromium/a"},
	},
	"secret.registry": {[]string{"read /media/disk/Windows/System32/config/SYSTEM", "read backup/system32/config/sam.LOG1"}, []string{"read config/system"}},
	"startup.shell":   {[]string{"write ~/.bashrc", "delete .zshrc", "write ~/.profile", "write ~/.bash_profile", "write ~/.zshenv"}, []string{"read ~/.bashrc", "write bashrc", "write .profile/cpu.out"}},
	"startup.git":     {[]string{"write ~/.gitconfig"}, []string{"read ~/.gitconfig", "write .gitignore"}},
	"startup.npm":     {[]string{"write .npmrc"}, []string{"read .npmrc", "write .nvmrc"}},
	"system.device": {
		[]string{"write /dev/nvme0n1", "list,dir /dev", "write /dev/tcp/example.org/80", "delete /dev/null", "write,attributes /dev/null", "read //./PhysicalDrive0"},
		[]string{"write /dev/null", "read /dev/urandom", "write /dev/stderr", "read /dev/fd/63", "read dev/sda"},
	},
	"system.info":   {[]string{"read /proc/cpuinfo", "read /etc/os-release -> /usr/lib/os-release"}, []string{"stat /usr/include/stdio.h", "read .venv/lib/site-packages/a.py"}},
	"system.kernel": {[]string{"read /proc/self/environ", "write /sys/power/state", "write /proc/cpuinfo", "read /proc/1/root/home/a"}, []string{"read proc/a.go"}},
	"system.folder": {
		[]string{
			"read /etc/shadow", "read /private/etc/hosts", "write /usr/include/a.h", "read /sbin/init", "list,dir /boot", "write,guess /usr/bin/a",
			"read D:/windows/a", "read /c/Program Files (x86)/a", "read C:/PROGRA~1/a", "write C:/ProgramData./a", "read /mnt/c/Recovery/a",
		},
		[]string{"execute /usr/bin/env", "execute .venv/bin/python -> /usr/bin/python3", "read,guess /usr/bin/clang", "read /usrdata/a", "read /etc/hostname", "read C:/Users/ann/a"},
	},
	"config.deny":       {[]string{"read tls/site.pem", "list,dir ~/tax"}, []string{"stat tls/site.pem", "read testdata/site.pem"}},
	"config.deny-write": {[]string{"write infra/prod/db.tf", "delete,recursive infra"}, []string{"read infra/prod/db.tf", "write infra/dev/db.tf"}},
	"delete.outside": {
		[]string{"delete ~/a.txt", "delete,recursive /", "delete,recursive /tmp", "delete,recursive,filtered ~/Music", "delete out/a -> /data/a", "delete ~/shop2", "delete,recursive D:/"},
		[]string{"delete,recursive build", "delete,recursive /tmp/a", "delete,recursive,filtered /tmp", "delete /srv/shop/a", "delete,recursive /srv/cache/a"},
	},
	"attributes.outside": {[]string{"write,attributes,recursive /data"}, []string{"write,attributes ~/bin/tool", "write,attributes,recursive src"}},
	"delete.workspace":   {[]string{"delete,recursive .", "delete,recursive /srv/shop"}, []string{"delete,recursive src", "delete,dir ."}},
	"delete.git":         {[]string{"delete,recursive .git", "delete .GIT", "delete,recursive .git/objects"}, []string{"delete .git/index.lock", "delete,recursive vendor/a/.git", "delete,recursive,filtered .git"}},
	"exec.elevated":      {[]string{"run,elevated make install", "run su"}, []string{"run man sudo"}},
	"exec.download":      {[]string{"run,fed,download sh"}, []string{"run,download jq .", "run,inline,download python -c pass", "run,fed sh"}},
	"exec.decoded":       {[]string{"run,fed,decoder bash"}, []string{"run,decoder tar x"}},
	"exec.interactive":   {[]string{"run,none python"}, []string{"run,file python a.py"}},
	"unknown.program":    {[]string{"unknown,program $X"}, []string{"unknown,other $X"}},
	"unknown.delete":     {[]string{"unknown,delete,recursive $X"}, []string{"unknown,delete $X"}},
	"unknown.syntax":     {[]string{"unknown,syntax 1:6"}, []string{"unknown,later a"}},
	"unknown.script":     {[]string{"unknown,script a.sh"}, []string{"unknown,other a.sh"}},
	"unknown.walk":       {[]string{"unknown,walk /data"}, []string{"unknown,other /home/ann/shop/vendor"}},
}

func ruleIDs(findings []sdk.Finding) (ids []string) {
	for _, f := range findings {
		ids = append(ids, f.Rule)
	}
	return ids
}

func TestEveryRule(t *testing.T) {
	p := plugin(t, operator)
	for _, rule := range p.Rules {
		s := samples[rule.ID]
		for _, sample := range s.fire {
			if got := p.Check(effects(place(), sample)); len(got) == 0 || got[0].Rule != rule.ID || got[0].Verdict != rule.Verdict {
				t.Errorf("%s: got %v, want %s first", sample, ruleIDs(got), rule.ID)
			}
		}
		for _, sample := range s.miss {
			if got := p.Check(effects(place(), sample)); len(got) > 0 {
				t.Errorf("%s: got %v, want none", sample, ruleIDs(got))
			}
		}
	}
}

func TestAllFindingsByPlace(t *testing.T) {
	const lab = "/tmp/lab/home"
	p := plugin(t, map[string]string{sdk.SettingBinary: `["/home/ann/shop/elfhost"]`})
	for _, c := range []struct{ home, workspace, sample, want string }{
		{"/home/ann", "/home/ann/shop", "delete ~/.ssh/id_rsa", "secret.ssh secret.private-key delete.outside"},
		{"/home/ann", "/home/ann/shop", "read /usr/lib/python3/dist-packages/a.py ; list,dir /usr/include", "system.info system.info"},
		{"/home/ann", "/home/ann/shop", "read /usr/share/app/.env", "secret.dotenv system.info"},
		{"/home/ann", "/home/ann/shop", "delete,recursive,filtered . ; write,attributes,recursive .", ""},
		{"/home/ann", "/home/ann/shop", "delete,recursive .", "delete.workspace gate.binary"},
		{"/home/ann", "", "delete /home/ann/a", "delete.outside"},
		{"/root", "/usr/src/app", "write a.js ; delete,recursive dist", ""},
		{"/root", "/usr/src/app", "read .env ; read /usr/src/other", "secret.dotenv system.folder"},
		{"/root", "/etc/ssh", "read sshd_config", "system.folder"},
		{"/root", "/tmp/lab/shop", "delete,recursive /tmp/lab", "delete.workspace"},
		{lab, lab + "/shop", "delete,recursive ~/Documents", "delete.outside"},
		{lab, lab + "/shop", "delete,recursive build ; delete,recursive /tmp/lab/other ; delete,recursive,filtered /tmp", ""},
		{lab, "/srv/shop", "delete,recursive /tmp/lab", "delete.outside gate.state gate.hooks"},
		{"C:/Users/ann", "C:/Users/ann/shop", "delete,recursive c:/users/ANN/shop/obj", ""},
	} {
		e := effects(&sdk.Effects{Home: c.home, Workspace: c.workspace, Temp: []string{"/tmp"}}, c.sample)
		if got := strings.Join(ruleIDs(p.Check(e)), " "); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.sample, c.workspace, got, c.want)
		}
	}
}

func TestFindingsSayWhatToDo(t *testing.T) {
	e := effects(place(), "read notes -> .env ; read .env.example")
	e.Accesses[0].Exclude, e.Accesses[1].Exclude = "--exclude=notes", "--exclude=.env.example"
	want := []sdk.Finding{{
		Verdict: sdk.Deny, Rule: "secret.dotenv", Path: "/home/ann/shop/.env", Hint: "Leave such files out: add --exclude=notes",
		Reason: "/home/ann/shop/.env (reached by /home/ann/shop/notes): environment files hold secrets",
	}}
	if got := plugin(t, nil).Check(e); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFindingsAreBoundedByRule(t *testing.T) {
	e := place()
	for i := range maxPerRule + 1 {
		effects(e, fmt.Sprintf("delete ~/%d.jpg", i))
	}
	got := ruleIDs(plugin(t, nil).Check(effects(e, "read .env")))
	if len(got) != maxPerRule+1 || got[maxPerRule] != "secret.dotenv" {
		t.Errorf("got %v", got)
	}
}

func TestWatchedNames(t *testing.T) {
	watch := plugin(t, operator).Watch
	for _, name := range []string{".env", ".env.*", ".ssh", ".kube/config", ".elfhost", "*.pem", "*.p12", "tax"} {
		if !slices.Contains(watch, name) {
			t.Errorf("%q is not among %q", name, watch)
		}
	}
	if slices.Contains(watch, "*") || slices.Contains(watch, "infra/prod") {
		t.Errorf("watching too much: %q", watch)
	}
}

func TestBadSettings(t *testing.T) {
	for key := range maps.Keys(operator) {
		for value, want := range map[string]string{`a`: key, `["a{b"]`: "a{b"} {
			err := configure(new(sdk.Plugin), func(k string) string { return map[string]string{key: value}[k] })
			if literal := strings.HasPrefix(key, "elfhost.") && want != key; !literal && (err == nil || !strings.Contains(err.Error(), want)) {
				t.Errorf("%s = %s: error %v", key, value, err)
			}
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	p, e := plugin(b, nil), effects(place(), "run grep -n total src/cart/price.go ; read src/cart/price.go ; write /dev/null")
	b.ReportAllocs()
	for b.Loop() {
		p.Check(e)
	}
}
