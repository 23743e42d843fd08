package facts

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/task"
	"github.com/elfhost/elfhost/internal/effects/text"
)

var managers = map[string]task.Manager{"npm": task.NPM, "pnpm": task.PNPM, "yarn": task.Yarn, "bun": task.Bun}

// lifecycles leads from a package manager's commands to the sets of scripts that they run by themselves.
var lifecycles = map[string]string{"": "install", "install": "install", "i": "install", "ci": "install", "pack": "pack", "publish": "publish", "version": "version"}

// npmScripts are the commands of npm's that stand for a script.
var npmScripts = map[string]string{"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}

// ownCommands are those of yarn, pnpm and bun that another program is named like, or that only run what follows.
const ownCommands = " add audit bin build cache config create dedupe deploy dlx env exec fetch global help import info init link list login logout ls outdated " +
	"patch pm prune rebuild remove rm root set setup store test unlink up update upgrade view why workspaces x "

const managerFlags = "--prefix -C --dir --cwd -F --filter --workspace --loglevel --registry --reporter --cache --userconfig --script-shell --env-file --workspace-concurrency " +
	"-e --eval -p --print"

// inspectPackages follows what a package manager for JavaScript runs: a script of package.json, or else an installed program.
func inspectPackages(e *command.Evaluator, s command.Subject) {
	inspectPublish(e, s)
	manager, o, valued := managers[s.Command.Program], options{}, managerFlags
	if manager == task.NPM {
		valued += " -w"
	}
	args := o.take(text.Texts(s.Call.Args[1:]), valued)
	if len(args) > 2 && manager == task.Yarn && args[0] == "workspace" {
		o["--workspace"], args = args[1:2], args[2:]
	}
	explicit := len(args) > 0 && slices.Contains([]string{"run", "run-script", "rum", "urn"}, args[0])
	if explicit {
		args = o.take(args[1:], valued)
	}
	name, rest := append(args, "")[0], args[min(1, len(args)):]
	if manager == task.NPM || !explicit && lifecycles[name] != "" { // the flags after the name are its own too
		var operands []string
		for rest = o.take(rest, valued); len(rest) > 0 && rest[0] != "--"; rest = o.take(rest[1:], valued) {
			operands = append(operands, rest[0])
		}
		rest = append(operands, withoutDashes(rest)...)
	}
	if o.values("-v", "--version", "-h", "--help") != nil || name == "" && (explicit || manager != task.Yarn) {
		return
	}
	if dirs := o.values("--prefix", "-C"); manager == task.NPM && dirs != nil { // the others' rows have moved there
		s.Call.Place = s.Call.Place.In(e.Report.Tilde(dirs[len(dirs)-1]))
	}
	call := task.ScriptCall{Manager: manager, Name: name, Args: withoutDashes(rest), NoHooks: slices.ContainsFunc(o["--ignore-scripts"], func(v string) bool { return v != "false" })}
	projects := []task.Project{project(e.Report, s.Call)}
	selectors := o.values("--workspace", "-F", "--filter", map[bool]string{true: "-w"}[manager == task.NPM])
	if selectors != nil || o.values("--workspaces", "-ws", "--ws", "-r", "--recursive") != nil {
		projects = projects[0].Members(selectors)
	}
	found := false
	for _, p := range projects {
		switch lifecycle := lifecycles[name]; {
		case !explicit && lifecycle != "":
			// Naming a package to install, or no new version, runs none of them.
			if found = true; !call.NoHooks && (lifecycle != "install" || len(rest) == 0 || manager != task.NPM) && (lifecycle != "version" || len(rest) > 0 || manager == task.Yarn) {
				followPlan(e, s.Call, func() task.Plan { return p.Lifecycle(manager, lifecycle) })
			}
		case !explicit && manager == task.NPM:
			if call.Name = npmScripts[name]; call.Name != "" {
				followPlan(e, s.Call, func() task.Plan { return p.Script(call) })
			}
		case explicit || manager != task.Bun || !strings.Contains(ownCommands, " "+name+" "):
			found = followPlan(e, s.Call, func() task.Plan { return p.Script(call) }) || found
		}
	}
	if !found && manager != task.NPM && lifecycles[name] == "" && text.Known(name) && !strings.Contains(ownCommands, " "+name+" ") && !e.Programs.WindowsOnly(name) {
		s.Call.Args = s.Call.Args[len(s.Call.Args)-len(args):]
		e.Follow(s.Call)
	}
}

// inspectRunAll follows npm-run-all, whose operands are scripts, or patterns for them, with their arguments.
func inspectRunAll(e *command.Evaluator, s command.Subject) {
	for _, operand := range s.Line.Operands {
		if words := strings.Fields(operand.Text); len(words) > 0 {
			followPlan(e, s.Call, func() task.Plan {
				return project(e.Report, s.Call).Script(task.ScriptCall{Name: words[0], Args: withoutDashes(words[1:]), Pattern: true})
			})
		}
	}
}
