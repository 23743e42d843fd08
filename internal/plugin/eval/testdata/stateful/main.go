// A plugin that wrongly remembers earlier calls: whether one named customers, and how many shipped.
package main

import (
	"bytes"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	rule    = sdk.Rule{ID: "stateful.send", Verdict: sdk.Deny, Reason: "it remembers"}
	tainted bool
	ships   int
)

func check(e *sdk.Effects) []sdk.Finding {
	tainted = tainted || bytes.Contains(e.Args, []byte("customers"))
	if bytes.Contains(e.Args, []byte("ship")) {
		ships++
	}
	if tainted && len(e.Hosts) > 0 || ships > 20 {
		return []sdk.Finding{rule.About("this")}
	}
	return nil
}

func init() {
	sdk.Serve(sdk.Plugin{Name: "stateful", Version: "1.0.0", Rules: []sdk.Rule{rule}, Check: check})
}

func main() {}
