package effects

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// observed records what a running program is doing, with the facts that rules need about it.
func (n *analysis) observed(seen *sdk.Observed) {
	e := n.report.Effects
	if !wellFormed(seen) {
		n.report.Fail(errors.New(`"observed" needs a "program", absolute paths, and an "argv" for each start`))
		return
	}
	n.report.From, n.commands.Alone = seen.Program, true
	e.Temp = append(e.Temp, "/dev/shm")
	for _, start := range seen.Starts {
		n.started(start)
	}
	for i, access := range seen.Accesses {
		n.report.Seen(access)
		if i > 0 && access.Dir && access.Recursive && seen.Accesses[i-1].Op == sdk.Delete {
			n.movedIn(seen.Accesses[i-1].Resolved, access.Resolved)
		}
	}
	e.Hosts = appendNew(e.Hosts, seen.Hosts...)
}

func wellFormed(seen *sdk.Observed) bool {
	return seen.Program != "" && !slices.ContainsFunc(seen.Starts, func(s sdk.Start) bool { return len(s.Argv) == 0 || !disk.IsAbs(s.Cwd) }) &&
		!slices.ContainsFunc(seen.Accesses, func(a sdk.Access) bool { return !disk.IsAbs(a.Path) || !disk.IsAbs(a.Resolved) })
}

// started records one command. What that does is seen when it does it, so little of the forecast is kept.
func (n *analysis) started(start sdk.Start) {
	e, from := n.report.Effects, n.report.From
	accesses, earlier := len(e.Accesses), e.Commands
	e.Commands = nil // The report knows commands by their position.
	n.commands.Follow(command.Call{
		Args: text.Words(start.Argv...), Place: report.Place{Dir: start.Cwd}, Env: start.Env, Input: text.Stream{Text: text.Output(0), From: text.File},
	})
	e.Unknowns = e.Unknowns[:0]
	e.Commands = slices.DeleteFunc(e.Commands, func(c sdk.Command) bool { return c.From != from })
	e.Accesses = append(e.Accesses[:accesses], slices.DeleteFunc(e.Accesses[accesses:], func(a sdk.Access) bool {
		// A tree is deleted file by file, and no single one of those says that all of it goes.
		wipes := a.Op == sdk.Delete && a.Recursive && !a.Filtered && !a.Guess && (e.InWorkspace(a.Resolved) || disk.Within(e.Workspace, a.Resolved))
		settings := a.Op == sdk.Read && !a.Dir && a.Secret == "" && strings.HasPrefix(path.Base(a.Resolved), "config") // ssh -F ~/.ssh/config
		misuses := start.Trusted && !settings && !e.InWorkspace(a.Resolved) && strings.HasPrefix(a.Path, e.Home+"/.")
		return a.From != from || !wipes && !misuses
	})...)
	n.report.Forget()
	n.report.Seen(sdk.Access{Op: sdk.Stat, Path: start.Cwd, Resolved: start.Cwd, Dir: true})
	for i := range e.Commands { // A wrapper such as env shares its output with what it runs.
		if start.Piped {
			e.Commands[i].Output = sdk.ToCommand
		}
	}
	e.Commands = append(earlier, e.Commands...)
}

// movedIn records the watched files in a folder that is moved out of where programs may name files freely.
func (n *analysis) movedIn(source, destination string) {
	free := func(dir string) bool {
		return !n.report.Effects.InWorkspace(dir) || strings.Contains(dir, "/node_modules/") || strings.Contains(dir, "-packages/") || strings.Contains(dir, "/vendor/")
	}
	if free(source) && !free(destination) {
		for _, name := range n.report.Watched(source, &walk.Filter{}) {
			name = path.Join(destination, name)
			n.report.Seen(sdk.Access{Op: sdk.Write, Path: name, Resolved: name})
		}
	}
}
