// Package owner knows which files are a program's own, and which processes really are that program.
package owner

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// row gives some programs their files, as patterns for [sdk.Matcher].
type row struct {
	programs                 string
	reads, changes, connects []string
	// only leaves out the folders that are named after the program.
	only bool
}

// sessionBus leads to the desktop's keyring.
const sessionBus = "/run/user/*/bus"

// rows add to the folders that any installed program has under its own name, such as ~/.aws and ~/.config/gh.
var rows = []row{
	{programs: "ssh scp sftp ssh-add ssh-keygen", reads: []string{"~/.ssh/"}, changes: []string{"~/.ssh/known_hosts*"}, connects: []string{"~/.ssh/"}, only: true},
	{programs: "ssh", changes: []string{"~/.ssh/{*@*,{cm,control,master,mux,sockets}*}"}}, // its shared connections
	{programs: "git", changes: []string{"./", "**/.git/config", "~/.git-credentials*"}, connects: []string{"**/{.git-credential-cache,git/credential}/socket"}},
	{programs: "git-remote-http git-remote-https go pip pip3 uv", reads: []string{"~/.netrc"}},
	{programs: "gh glab git-credential-libsecret git-credential-manager docker-credential-secretservice", connects: []string{sessionBus}},
	{programs: "glab", changes: []string{"~/.config/glab-cli/"}},
	{programs: "gpg gpg2 gpg-agent gpgconf gpgsm keyboxd dirmngr", changes: []string{"~/.gnupg/", "/run/user/*/gnupg/"}},
	{programs: "kubectl helm oc kustomize k9s", changes: []string{"~/.kube/"}},
	{programs: "terraform tofu terragrunt pulumi", reads: []string{"~/.terraform.d/"}},
	{programs: "az", changes: []string{"~/.azure/"}},
	{programs: "gsutil bq gke-gcloud-auth-plugin docker-credential-gcloud", changes: []string{"~/.config/gcloud/"}},
	{programs: "docker-compose docker-buildx podman helm", reads: []string{"~/.docker/config.json", "~/.config/containers/auth.json"}},
	{programs: "npm npx pnpm yarn bun corepack", reads: []string{"~/.{npmrc,yarnrc,yarnrc.yml}"}},
	{programs: "twine", reads: []string{"~/.pypirc"}},
	{programs: "java", changes: []string{"~/.{gradle,m2}/"}},
	{programs: "psql pg_dump pg_restore", reads: []string{"~/.pgpass"}, changes: []string{"~/.psql_history"}},
	{programs: "mysql mariadb mysqldump", reads: []string{"~/.my.cnf"}, changes: []string{"~/.mysql_history"}},
	{programs: "compile link asm cgo vet gopls", changes: []string{"~/.config/go/telemetry/"}},
	{programs: "claude", changes: []string{"~/.claude.json*"}},
	{programs: "copilot", changes: []string{"~/.config/github-copilot/"}},
	{programs: "cursor-agent", changes: []string{"~/.cursor/", "~/.config/cursor/"}},
	{programs: "env", only: true},
}

// Files is what one program may use as its own.
type Files struct {
	Name string
	// Listed says that the program is known to have credentials.
	Listed                   bool
	reads, changes, connects *sdk.Matcher
}

// keepsLogin lists the programs that need no row, since their credentials are in the folder with their name.
const keepsLogin = "aws gcloud docker cargo codex gemini opencode rclone doctl fly"

func newFiles(name string) *Files {
	var all row
	listed := slices.Contains(strings.Fields(keepsLogin), name)
	for _, r := range rows {
		if slices.Contains(strings.Fields(r.programs), name) {
			listed, all.only = true, all.only || r.only
			all.reads, all.changes, all.connects = append(all.reads, r.reads...), append(all.changes, r.changes...), append(all.connects, r.connects...)
		}
	}
	if !all.only && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "" {
		all.changes = append(all.changes, "~/{.,.config/,.local/share/,.local/state/}"+name+"/")
	}
	// What git may change in the workspace, it need not be given to read.
	reads := slices.DeleteFunc(slices.Concat(all.reads, all.changes), func(pattern string) bool { return pattern == "./" })
	return &Files{name, listed, sdk.MustMatcher(reads...), sdk.MustMatcher(all.changes...), sdk.MustMatcher(all.connects...)}
}

// Has reports whether a file with these names is the program's own, for one kind of access. A nil Files has none.
func (f *Files) Has(folders *sdk.Effects, op sdk.Op, names []string) bool {
	if f == nil {
		return false
	}
	matcher := f.changes
	switch op {
	case sdk.Read, sdk.List:
		matcher = f.reads
	case sdk.Connect:
		matcher = f.connects
	}
	return slices.ContainsFunc(names, func(name string) bool { return len(matcher.AppendHits(nil, folders, name, false)) > 0 })
}
