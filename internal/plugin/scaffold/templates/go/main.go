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
	sdk.Serve(sdk.Plugin{Name: "my-plugin", Version: "0.1.0", Rules: []sdk.Rule{rule}, Check: check})
}

func main() {}
