package main

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// elevators appear as commands when they wrap nothing that the host can see: sudo -i, su.
var elevators = []string{"sudo", "sudoedit", "doas", "su", "pkexec", "run0", "runas", "gsudo"}

var agentRules = []sdk.CommandRule{{
	Rule:  ask("agent.unguarded", "this starts an agent with its hooks off", "Start it without that option."),
	Match: []string{"claude {--bare,--safe-mode,--setting-sources,--settings=*disableallhooks*}", "codex {-c,--config}=*hooks=false"},
}}

var commandRules = slices.Concat(gitRules, agentRules)

func (j *judgement) command(c sdk.Command) {
	args := c.Argv[min(1, len(c.Argv)):]
	j.gate(c, args)
	if c.Elevated || slices.Contains(elevators, c.Program) {
		j.add(elevated.About(c.Program))
	}
	if c.Script == sdk.ScriptFed && slices.Contains(c.FedBy, sdk.Download) {
		j.add(runsDownload.About(c.Program))
	}
	if c.Script == sdk.ScriptFed && slices.Contains(c.FedBy, sdk.Decoder) {
		j.add(runsDecoded.About(c.Program))
	}
	if c.Script == sdk.ScriptNone {
		j.add(interactive.About(c.Program))
	}
	for _, hit := range j.commands.AppendHits(nil, &c) {
		j.add(commandRules[hit].About(c.Name()))
	}
}

func (j *judgement) unknown(u sdk.Unknown) {
	switch {
	case u.Kind == sdk.UnknownProgram:
		j.add(unknownProgram.About(u.Text))
	case u.Kind == sdk.UnknownDelete && u.Recursive:
		j.add(unknownDelete.About(u.Text))
	case u.Kind == sdk.UnknownSyntax:
		j.add(unknownSyntax.About(u.Text))
	case u.Kind == sdk.UnknownWalk && !(j.e.Remote && j.e.InWorkspace(u.Text)):
		j.add(unknownWalk.About(u.Text))
	}
}
