package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// elevators appear as commands when they wrap nothing that the host can see: sudo -i, su.
var elevators = []string{"sudo", "sudoedit", "doas", "su", "pkexec", "run0", "runas", "gsudo"}

// hooksOff lists, for each agent, what switches its hooks off when it stands in an argument.
var hooksOff = map[string][]string{"claude": {"--bare", "--safe-mode", "disableAllHooks", "--setting-sources"}, "codex": {"hooks=false"}}

func containsPart(word string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
}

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
	if slices.ContainsFunc(args, func(arg string) bool { return containsPart(arg, hooksOff[c.Program]) }) {
		j.add(unguardedAgent.About(c.Program))
	}
	if c.Program == "git" {
		j.git(args)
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
