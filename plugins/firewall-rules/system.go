package main

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// commonNames are what many unrelated processes are called, the user's editor and the agent among them.
const commonNames = "{node,nodejs,npm,bun,deno,python,python[23],python3.?,python3.??,java,ruby,php,perl,dotnet,go,bash,zsh,sh,pwsh,powershell,ssh,sshd,tmux," +
	"code,cursor,claude,codex,electron,chrome,chromium,google?chrome,firefox,msedge,explorer,terminal,docker,dockerd,postgres,mysqld,nginx,.,.[*],[*]}{,.exe}"

// notThrowaway holds unless the command runs in a container that the call itself starts.
var notThrowaway = facts{"remote": "!image:*"}

var killMany = ask("system.kill", "this ends other programs too, not only the one that you started", "End it by its process ID, or with pkill -f and its whole command line.")

// onlySearches reports whether a command looks processes up, and nothing in the call kills those that it finds.
func (j *judgement) onlySearches(c *sdk.Command) bool {
	return (c.Program == "pgrep" || c.Program == "pidof") && !slices.ContainsFunc(j.e.Commands, func(other sdk.Command) bool {
		return other.Program == "kill" && slices.Contains(other.Input, c.Program)
	})
}

var systemRules = []sdk.CommandRule{
	{
		Rule: ask("system.shutdown", "this shuts the machine down, or ends the user's session", askTheUser), Facts: notThrowaway,
		Match: []string{
			"{shutdown,reboot,poweroff,halt,stop-computer,restart-computer,logoff} !{-c,-k,--show} !/a",
			"{systemctl,loginctl,launchctl} {reboot,soft-reboot,poweroff,halt,kexec,suspend,hibernate,rescue,emergency,isolate,terminate-*,kill-user}",
			"{init,telinit} {0,1,6}",
			"wsl --shutdown",
		},
	},
	{
		Rule: killMany, Facts: notThrowaway,
		Match: []string{
			"{pkill,killall,stop-process,spps} " + commonNames + " !{-0,-P,--parent,-n,-o,-Id}" + written,
			"{pkill,killall} {-u,-U,--user,--uid} !*",
			"taskkill ** {/im,//im} " + commonNames,
			"{stop-process,spps} $* !-Id", // it ends whatever is piped in
			`kill * ** \-1`,
			"tmux kill-server !{-L,-S}",
		},
	},
	// A kill does not say what pgrep found for it, so the search is judged, if it feeds one.
	{Rule: killMany, Facts: notThrowaway, Match: []string{"{pgrep,pidof} " + commonNames + " !{-c,-n,-o,-P}" + written}},
	{Rule: killMany, Facts: facts{"remote": "!image:*", "input": "ps"}, Match: []string{"kill"}},
	{
		Rule: ask("system.service", "this stops a service of the whole machine", askTheUser), Facts: notThrowaway,
		Match: []string{
			"systemctl {stop,disable,mask,kill} !--user",
			"{service,rc-service} * stop",
			"{launchctl,sc,net} {bootout,unload,disable,remove,stop,delete}",
			"{stop-service,remove-service}",
		},
	},
	{
		Rule: ask("system.network", "this changes the firewall or the network, which can expose the machine or cut it off", askTheUser), Facts: notThrowaway,
		Match: []string{
			"{iptables,ip6tables} {-F,--flush,-X,-P,--policy,-A,--append,-I,--insert,-D,--delete}",
			"{ufw,nft} {disable,enable,reset,default,allow,deny,delete,flush,add}",
			"firewall-cmd {--add-*,--remove-*,--set-*,--panic-on}",
			"pfctl {-d,-F,-f} !-n",
			"netsh {advfirewall,firewall} ** {set,add,delete,reset}",
			"{set-netfirewallprofile,new-netfirewallrule,disable-netfirewallrule,remove-netfirewallrule,disable-netadapter}",
			"{ip,ifconfig,nmcli} ** {down,flush,off} !{neigh,cache}",
		},
	},
	{
		Rule: ask("system.users", "this changes who can log in, or with what rights", askTheUser), Facts: notThrowaway,
		Match: []string{
			"{useradd,adduser,userdel,deluser,usermod,groupdel,gpasswd,passwd,chpasswd,chsh} !{-S,--status}",
			"net {user,localgroup} ** {/add,/delete,/active:*}",
			"{dscl,sysadminctl} {-create,-delete,-append,-passwd,-addUser,-deleteUser}",
			"{new-localuser,remove-localuser,add-localgroupmember}",
		},
	},
	{
		Rule: ask("system.settings", "this changes Windows' registry, or how the machine starts", askTheUser), Facts: notThrowaway,
		Match: []string{
			"reg {add,delete,import,restore}",
			"{set-itemproperty,new-itemproperty,remove-itemproperty} !-name={isreadonly,attributes,*time}", // but for those, only the registry has properties
			"bcdedit {/set,/delete,/deletevalue,/import}",
		},
	},
	{
		Rule: ask("system.protection", "this switches off one of the machine's protections, or wipes its logs", "Leave it on, and tell the user what it blocks."), Facts: notThrowaway,
		Match: []string{
			"{setenforce,csrutil,fdesetup,wevtutil} {0,permissive,disable,cl,clear-log}",
			"{spctl,auditctl,manage-bde} {--master-disable,--global-disable,-D,-e=0,-off}",
			"{set-mppreference,add-mppreference} {-[Dd]isable*,-[Ee]xclusion*}",
			"set-executionpolicy {unrestricted,bypass} !process",
		},
	},
}
