package command

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Variables, and options of git's, Mercurial's and ssh's, in lower case.
var (
	fileSettings = []string{"bash_env", "identityfile", "include.path"}
	// commandSettings hold shell code, and so does any setting with one of the commandEnds.
	commandSettings = []string{
		"pager", "manpager", "editor", "visual", "fcedit", "browser", "lessopen", "lessclose", "prompt_command", "git_ssh", "git_ssh_command",
		"git_proxy_command", "git_external_diff", "rsync_rsh", "rsync_connect_prog", "cvs_rsh", "svn_ssh", "borg_rsh", "borg_passcommand",
		"fzf_default_command", "proxycommand", "localcommand", "knownhostscommand",
		"core.sshcommand", "core.fsmonitor", "core.gitproxy", "core.alternaterefscommand", "diff.external", "interactive.difffilter", "ui.ssh",
	}
	commandEnds = []string{
		"_pager", "_editor", "_askpass", "_password_command", ".pager", ".editor", ".askpass", ".textconv", ".smudge", ".uploadpack", ".receivepack",
	}
	// commandKeys hold shell code when they stand in their section, whatever name is between: filter.NAME.clean.
	commandKeys = []string{
		"filter.clean", "filter.process", "diff.command", "merge.driver", "difftool.cmd", "mergetool.cmd", "browser.cmd", "man.cmd",
		"credential.helper", "gpg.program", "trailer.cmd", "trailer.command", "tar.command", "submodule.update",
	}
)

// setting follows a variable or an option whose value is a command or a file.
func (x *execution) setting(assignment string) {
	if x.evaluator.settings[assignment] {
		return // an exported variable comes with every later command
	} else if x.evaluator.settings == nil {
		x.evaluator.settings = map[string]bool{}
	}
	x.evaluator.settings[assignment] = true
	name, value, _ := strings.Cut(assignment, "=")
	x.report.Assigned(name, value)
	if word, rest, spaced := strings.Cut(assignment, " "); spaced && len(word) < len(name) { // ssh -o 'ProxyCommand ...'
		name, value = word, rest
	}
	name = strings.ToLower(name)
	section, _, _ := strings.Cut(name, ".")
	command := strings.TrimLeft(value, "!|")
	switch {
	case slices.Contains(fileSettings, name):
		x.report.Path(x.call.Place, x.report.Tilde(value), report.Use{Op: sdk.Read, Credential: name == "identityfile"})
		return
	case section == "alias" && name != section:
		if command == value {
			command = "git " + value
		}
	case section == "pager", section == "hooks" && name != section, slices.Contains(commandSettings, name), endsInAny(name, commandEnds):
	case !slices.Contains(commandKeys, section+name[max(strings.LastIndexByte(name, '.'), 0):]):
		return
	}
	if text.Index(command) != 0 {
		x.evaluator.Evaluate(Script{Call: Call{Place: x.call.Place, Elevated: x.call.Elevated}, Language: program.Bash, Code: command})
	}
}
