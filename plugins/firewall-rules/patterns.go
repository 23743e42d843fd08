package main

import "github.com/elfhost/elfhost/plugins/sdk"

// Terms that the tables of several subjects share.
const (
	containerTools = "{docker,podman,nerdctl,finch}"
	kubectl        = "{kubectl,oc,kubecolor,k}"
	terraform      = "{terraform,tofu,terragrunt}"
	// byName run a project's installed programs by name, as in "yarn cdk destroy".
	byName = "{yarn,pnpm,bun}"

	// production is a word that names it, such as "prod", "eu-prod-1" or "deploy:production", but not "product".
	production = "{,*[^a-z]}{prod,prd,production}{,[^a-z]*}"
	// notLocal leaves out a command that has an address on this machine as an operand or as a flag's value.
	notLocal = " !" + loopback + " !-*=" + loopback
	loopback = "{,*//}{localhost,127.0.0.1}{,[:/]*}"
	// written leaves out a command with a word that is only known at run time, and so would match any term.
	written = " !$*"
)

// withVariables returns a row for each variable, which holds if the call gives it a matching value.
func withVariables(row sdk.CommandRule, value string, names ...string) (rows []sdk.CommandRule) {
	for _, name := range names {
		row.Env = map[string]string{name: value}
		rows = append(rows, row)
	}
	return rows
}
