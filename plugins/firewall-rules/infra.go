package main

import "github.com/elfhost/elfhost/plugins/sdk"

// everyModule is how Terragrunt is told to run a command in each of its modules.
const everyModule = " {,run,run-all,stack run} "

var infraRules = []sdk.CommandRule{
	{
		Rule: ask("infra.destroy", "this tears down infrastructure, and the data in it", "Preview it, as with terraform plan -destroy, and let the user run it."),
		Match: []string{
			terraform + everyModule + "{destroy,destroy-all}",
			terraform + everyModule + "apply {-destroy,--destroy}",
			"{pulumi,cdk,aws-cdk,cdktf,serverless,sls,sst,sam,sceptre,chalice,zappa,kamal} {destroy,down,remove,delete,undeploy} !--preview-only",
			"copilot {app,env,svc,job} delete",
			byName + " {cdk,cdktf,serverless,sls,sst} {destroy,remove}",
			"juju {destroy-model,destroy-controller,kill-controller,remove-storage}",
		},
	},
	{
		Rule: ask("infra.apply", "this changes infrastructure by a plan that nobody has read", "Save a plan with plan -out=tfplan and apply that file, or preview the change for the user."),
		Match: []string{
			terraform + everyModule + "{apply,apply-all} !{*plan*,*.*,*out}",
			terraform + everyModule + "apply {-auto-approve,--auto-approve}",
			"pulumi {up,update} {-y,--yes,-f,--skip-preview} !--plan",
			"{cdk,aws-cdk,cdktf,sam} deploy {--require-approval=never,--auto-approve,--no-confirm-changeset}",
		},
	},
	{
		Rule:  ask("infra.state", "this edits the record of what infrastructure exists, or breaks its lock", "Use a removed or moved block, or ask the user."),
		Match: []string{terraform + " {state rm,state mv,state push,force-unlock,workspace delete,taint}", "pulumi {stack rm,stack import,state delete,state unprotect,env rm,cancel}"},
	},
}
