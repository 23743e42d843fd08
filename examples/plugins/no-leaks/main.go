// No-leaks is a firewall plugin. Once a session has read customer data or fetched an untrusted page, nothing leaves the machine without a yes.
package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

const exposed = "no-leaks.exposed"

var (
	rule = sdk.Rule{ID: "no-leaks.send", Verdict: sdk.Ask, Reason: "this session has read customer data or an untrusted page", Hint: "Tell the user what you would send, and where."}

	files   = sdk.MustMatcher("customers/", "customer*.{csv,json,jsonl,sql,xlsx}")
	local   = []string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}
	trusted = append([]string{"docs.python.org", "pkg.go.dev"}, local...)
	// These commands name no host or table.
	senders = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{"git {push,send-email}", "{gh,glab,aws,az,gcloud,gsutil,kubectl,mail,sendmail}", "{npm,pnpm,yarn,cargo,gem,uv,poetry,twine,docker,podman,helm} {publish,push,upload}"}})
	readers = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{"{pg_dump,pg_dumpall,mysqldump,mongodump}", "{gh,glab} {api,search,{issue,pr,mr,gist} {view,list,diff}}"}})
)

func check(e *sdk.Effects) (found []sdk.Finding) {
	beyond := func(hosts []string) bool {
		return slices.ContainsFunc(e.Hosts, func(h string) bool { return !slices.Contains(hosts, h) })
	}
	runs := func(m *sdk.CommandMatcher) bool {
		return slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return len(m.AppendHits(nil, &c)) > 0 })
	}
	reads := slices.ContainsFunc(e.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Read && files.Match(e, a) }) ||
		slices.ContainsFunc(e.SQL, func(s sdk.Statement) bool {
			return slices.ContainsFunc(s.Tables, func(t string) bool { return strings.HasSuffix("."+t, ".customers") })
		})
	staysHere := len(e.SQL) > 0 || slices.ContainsFunc(e.Accesses, func(a sdk.Access) bool { return !a.Guess }) // of an MCP tool
	sends := beyond(local) || e.Tool == "WebSearch" || strings.HasPrefix(e.Tool, "mcp__") && !staysHere || runs(senders)
	onlyGit := len(e.Commands) > 0 && !slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return c.Program != "git" }) // a remote is no page
	if reads || runs(readers) || beyond(trusted) && !onlyGit || e.Tool == "WebSearch" {
		e.Label(exposed)
	}
	if sends && (reads || e.HasLabel(exposed)) {
		found = append(found, rule.About(strings.Join(append([]string{e.Tool}, e.Hosts...), " ")))
	}
	return found
}

func init() {
	sdk.Serve(sdk.Plugin{Name: "no-leaks", Version: "1.0.0", Rules: []sdk.Rule{rule}, Watch: []string{"customers", "customer*.*"}, Check: check})
}

func main() {}
