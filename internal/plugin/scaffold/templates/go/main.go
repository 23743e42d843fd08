// Command my-plugin is a firewall plugin for elfhost.
package main

import "github.com/elfhost/elfhost/plugins/sdk"

var (
	protected = sdk.MustMatcher("releases/")
	rule      = sdk.Rule{
		ID:      "my-plugin.releases",
		Verdict: sdk.Deny,
		Reason:  "published releases never change",
		Hint:    "Ask the user to make a new release.",
	}
)

// commands are rules that need no code. They hold whatever flags stand between the words.
var commands = []sdk.CommandRule{{
	Rule:  sdk.Rule{ID: "my-plugin.yank", Verdict: sdk.Ask, Reason: "people depend on published releases"},
	Match: []string{"acme release {yank,delete} !--dry-run"},
}}

// check sees what a call would do, whichever tool or shell syntax it uses.
func check(e *sdk.Effects) (found []sdk.Finding) {
	for _, a := range e.Accesses {
		if a.Changes() && protected.Match(e, a) {
			found = append(found, rule.At(a.Path))
		}
	}
	return found
}

func init() {
	sdk.Serve(sdk.Plugin{Name: "my-plugin", Version: "0.1.0", Rules: []sdk.Rule{rule}, Commands: commands, Check: check})
}

func main() {}
