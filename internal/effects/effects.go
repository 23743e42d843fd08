// Package effects works out what a tool call would do, without running it.
//
// The work is split by subpackage:
//
//	shell, windows  evaluate Bash, and cmd and PowerShell, down to single commands
//	program         is the table of what programs do with their arguments
//	run             acts on one command, as its row says
//	inline, patch   read code given to an interpreter, and patches
//	report          turns words into accesses, and enforces the limits
//	disk, walk      follow links, expand globs and search for watched files
//	text, wildcard  hold partly known text, and match patterns
//
// This package holds the table of tools, and decides what counts as the workspace.
package effects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/run"
	"github.com/elfhost/elfhost/internal/effects/shell"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/internal/effects/windows"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Options is what an Analyser knows beyond the call.
type Options struct {
	Home string
	// Temp lists the temp folders; $TMPDIR is the first. Roots are further folders that count as the workspace.
	Temp, Roots []string
	// Watch, Links and Programs are as in [sdk.Description].
	Watch, Links []string
	Programs     []sdk.Program
	// Tools describes tools by name. For a tool that is already known, it only adds accesses.
	Tools map[string]Tool
	// Disk, if set, stands in for this machine's.
	Disk disk.Disk
}

// Tool names the arguments of a tool that are paths or shell commands.
type Tool struct{ Reads, Writes, Deletes, Lists, Commands []string }

// Analyser turns calls into effects. It is safe for concurrent use.
type Analyser struct {
	folders
	watch    *walk.Watch
	programs *program.Table
	tools    map[string]Tool
	links    *protectedLinks
	disk     disk.Disk
}

// New returns an Analyser, or an error that names the option at fault.
func New(options Options) (a *Analyser, err error) {
	options.Disk = cmp.Or[disk.Disk](options.Disk, disk.Local{})
	a = &Analyser{tools: options.Tools, disk: options.Disk}
	if a.links, err = newProtectedLinks(options.Links); err != nil {
		return nil, err
	}
	if a.folders, err = newFolders(options); err != nil {
		return nil, err
	}
	if a.watch, err = walk.NewWatch(options.Watch); err != nil {
		return nil, err
	}
	if a.programs, err = program.NewTable(options.Programs); err != nil {
		return nil, err
	}
	return a, nil
}

// analysis is the state of one call.
type analysis struct {
	report.Report
	runner run.Runner
	bash   shell.Interpreter

	call  sdk.Call
	place report.Place
	// shown replaces arguments in the effects: a command without its here-documents, say.
	shown map[string]string
	// commandKeys are the arguments of an unknown tool that were read as commands.
	commandKeys map[string]bool
}

// Analyse returns the effects of call. An error means that the call must be denied, and says why.
// The effects' Temp and Roots are shared between calls, and must not be changed.
func (a *Analyser) Analyse(call sdk.Call) (effects *sdk.Effects, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			effects, err = nil, fmt.Errorf("the analyser failed on this call (%v); write it in another way, and report this", cause)
		}
	}()
	if call.Tool == "" {
		return nil, errors.New("the call names no tool")
	}
	n := a.begin(call)
	n.literal(call.Cwd + call.Workspace)
	if n.place, err = a.locate(&n.Report, call); err != nil {
		return nil, err
	}
	if !call.Remote {
		n.Links = a.links.find(&n.Disk, a.home, n.Effects.Workspace)
	}
	n.tool(a.tools)
	for _, touch := range call.Touches {
		n.touch(touch)
	}
	if n.Err() == nil {
		n.Effects.Args, err = n.args()
	}
	if err = cmp.Or(n.Err(), err); err != nil {
		return nil, err
	}
	return n.Effects, nil
}

func (a *Analyser) begin(call sdk.Call) *analysis {
	n := &analysis{call: call}
	n.Effects = &sdk.Effects{
		ABI: sdk.ABI, Tool: call.Tool, Remote: call.Remote, Home: a.home, Temp: slices.Clip(a.temp), Roots: slices.Clip(a.roots),
		Accesses: []sdk.Access{}, Commands: []sdk.Command{}, Hosts: []string{}, Unknowns: []sdk.Unknown{},
	}
	if n.RealHome, n.Watch, n.Disk.Disk = a.realHome, a.watch, a.disk; call.Remote {
		n.Disk.Disk = disk.Remote{}
	}
	n.runner = run.Runner{Report: &n.Report, Table: a.programs, Shell: n.shell}
	n.bash.Runner = &n.runner
	return n
}

func (n *analysis) shell(script run.Script) text.Stream {
	if script.Language == program.Bash {
		return n.bash.Evaluate(script)
	}
	output, _ := windows.Evaluate(&n.runner, script)
	return output
}

func (n *analysis) touch(touch sdk.Touch) {
	if touch.Op == "" || touch.Path == "" {
		n.Fail(errors.New(`each of "touches" needs an "op" and a "path"`))
	}
	n.literal(touch.Path)
	use := report.Use{Op: touch.Op, Recursive: touch.Recursive}
	if touch.Recursive {
		use.Search = &walk.Filter{}
	}
	n.Path(n.place, n.Tilde(touch.Path), use)
}
