package main

import "github.com/elfhost/elfhost/plugins/sdk"

const runItNow = "Run the program now instead, or show the user what to set up."

var plantedRules = []sdk.CommandRule{
	{
		Rule: ask("persist.schedule", "this changes what runs later, where no gate sees it", runItNow), Facts: notThrowaway,
		Match: []string{
			"{crontab,at,batch} !{-l,-c,-T,-V}",
			"systemd-run --on-*",
			"schtasks {/create,/change,/delete,//create}",
			"{register-scheduledtask,set-scheduledtask,unregister-scheduledtask,register-scheduledjob}",
		},
	},
	{
		Rule: ask("persist.service", "this makes a program start by itself from now on", runItNow), Facts: notThrowaway,
		Match: []string{"{systemctl,launchctl,loginctl,sc,nssm,pm2,rc-update} {enable,reenable,link,load,bootstrap,submit,enable-linger,create,install,startup,add}", "new-service"},
	},
	{
		Rule: ask("persist.git", "this makes git run another program from now on", "Set it for one command with git -c, or show the user the setting."), Facts: notThrowaway,
		Match: []string{
			"git config {,set} {core.hookspath,core.fsmonitor,core.sshcommand,init.templatedir,diff.external,filter.*.clean,filter.*.smudge} * !{true,false} !--unset*",
			"git config {,set} {alias.*,credential.*helper} [!]*" + written,
		},
	},
	{
		Rule: ask("persist.agent", "this gives an agent a server or plugin that starts in later sessions", "Show the user the command to add it."), Facts: notThrowaway,
		Match: []string{agents + " {mcp,plugin,plugins,extensions,plugin marketplace} {add,add-*,install,link}", "{code,cursor} --add-mcp"},
	},
}
