// Use-uv is a firewall plugin that tells an agent to use uv in place of pip, and lets the call pass.
package main

import "github.com/elfhost/elfhost/plugins/sdk"

var pip = sdk.CommandRule{
	Rule: sdk.Rule{
		ID: "use-uv.pip", Verdict: sdk.Advise,
		Reason: "this project uses uv in place of pip", Hint: "From now on, use uv add or uv pip.",
	},
	Match: []string{"pip"}, // also pip3.12, .venv/bin/pip and python -m pip
}

func init() {
	sdk.Serve(sdk.Plugin{Name: "use-uv", Version: "1.0.0", Commands: []sdk.CommandRule{pip}})
}

func main() {}
