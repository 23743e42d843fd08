package main

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// openCommands are the elfhost commands that an agent may run: they neither approve nor change the policy.
var openCommands = []string{
	"help", "h", "version", "check", "rules", "status",
	"plugin help", "plugin new", "plugin build", "plugin test", "plugin list", "plugin inspect",
}

var (
	killers      = []string{"kill", "pkill", "killall", "taskkill", "stop-process"}
	finders      = []string{"pgrep", "pidof"}
	supervisors  = []string{"systemctl", "service", "launchctl"}
	stoppingVerb = []string{"stop", "restart", "kill", "disable", "mask", "freeze", "edit", "unload", "bootout", "remove"}
)

// gate objects to commands that steer or stop elfhost.
func (j *judgement) gate(c *sdk.Command, args []string) {
	if c.Program == "go" && len(args) > 1 && args[0] == "run" {
		if i := slices.IndexFunc(args, func(arg string) bool { return path.Base(arg) == "elfhost" }); i >= 0 {
			j.elfhost(args[i+1:])
		}
	}
	switch {
	case slices.Contains(j.gateNames, c.Program) || slices.Contains(j.links, c.Program) || liftsAStop(args):
		j.elfhost(args)
	case slices.Contains(killers, c.Program) && (namesGate(args) || j.findsGate),
		slices.Contains(supervisors, c.Program) && namesGate(args) && containsAny(args, stoppingVerb):
		j.add(gateStop.About(c.Program))
	}
}

// liftsAStop recognises elfhost allow by its words, whatever a copy of the program is called.
func liftsAStop(args []string) bool {
	command, rest := subcommand(args)
	return command == "allow" && slices.ContainsFunc(rest, func(arg string) bool {
		return arg == systemInfo || isFlag(arg, "once", "project", "always")
	})
}

// copies objects to copying the gate's program, which could then be run under a name that no rule knows.
func (j *judgement) copies() {
	for _, flow := range j.e.Flows {
		if j.isBinary(flow.From) {
			j.add(gateBinary.At(flow.From))
		}
	}
}

func (j *judgement) isBinary(file string) bool {
	return slices.ContainsFunc(j.binaries, func(binary string) bool { return strings.EqualFold(file, binary) })
}

// noteLink remembers a program that the call runs, if it is a link to the gate's.
func (j *judgement) noteLink(a sdk.Access) {
	if a.Op == sdk.Execute && j.isBinary(a.Resolved) {
		j.links = append(j.links, programName(a.Path))
	}
}

// programName is a file's [sdk.Command.Program].
func programName(file string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(file)), ".exe")
}

func namesGate(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(strings.ToLower(arg), "elfhost") })
}

func findsGate(c sdk.Command) bool { return slices.Contains(finders, c.Program) && namesGate(c.Argv) }

func containsAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func (j *judgement) elfhost(args []string) {
	command, rest := subcommand(args)
	if command == "plugin" {
		var verb string
		if verb, rest = subcommand(rest); verb != "" {
			command += " " + verb
		}
	}
	bare := command == "" || command == "plugin"
	switch {
	case slices.Contains(openCommands, command):
	case len(rest) == 1 && isFlag(rest[0], "help", "h"): // after an operand it would be an operand too
	case bare && len(j.e.Unknowns) == 0: // it prints help, unless xargs adds words
	default:
		j.add(gateCommand.About(strings.TrimSpace("elfhost " + command)))
	}
}

// subcommand skips the flags that it knows. Another could take the next word as its value,
// so it is returned as the command, and refused.
func subcommand(args []string) (command string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case isFlag(arg, "dir", "home", "temp") && i+1 < len(args) && isSettled(args[i+1]):
			i++
		case isFlag(arg, "help", "h", "version", "v"), strings.HasPrefix(arg, "-") && strings.Contains(arg, "=") && isSettled(arg):
		default:
			return arg, args[i+1:]
		}
	}
	return "", nil
}

// isSettled reports whether a word was worked out. One that was not may turn into several.
func isSettled(word string) bool { return !strings.ContainsAny(word, "$`") }

func isFlag(arg string, names ...string) bool {
	return strings.HasPrefix(arg, "-") && slices.Contains(names, strings.TrimLeft(arg, "-"))
}
