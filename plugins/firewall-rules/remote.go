package main

import "github.com/elfhost/elfhost/plugins/sdk"

// remoteRules judge by words alone, since another machine's disk cannot be looked at.
var remoteRules = []sdk.CommandRule{{
	Rule:     ask("delete.remote", "this deletes a folder on another machine", "Name the files, or ask the user to do this."),
	Match:    []string{"rm {-r,-R,--recursive}"},
	Operands: []string{"!{/tmp/?*,/var/tmp/?*,*cache*,*{node_modules,.next,.venv,dist,build,target,coverage,tmp}{,/,/?}}"},
	Facts:    facts{"remote": "{ssh,pod,container}:*"},
}}
