// Package effects works out what a tool call would do, without running it.
//
// The work is split by subpackage:
//
//	lang/...        each follow one language down to single commands
//	program         is the table of what programs do with their arguments
//	command         acts on one command, as its row says
//	facts           looks at the disk for what is at stake in a command
//	git, sql, task, search, patch  read repositories, statements, task files, patterns and patches
//	report          turns words into accesses, and enforces the limits
//	disk, walk      follow links, expand globs and search for watched files
//	text, wildcard  hold partly known text, and match patterns
//
// This package acts on a tool's arguments, and decides what counts as the workspace.
package effects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/facts"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/walk"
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
	// Facts names the costly facts that plugins ask for.
	Facts []string
	// Tools describes tools by name. For a tool that is already known, it only adds accesses.
	Tools map[string]Tool
	// Disk, if set, stands in for this machine's.
	Disk disk.Disk
	// Git goes with Disk, and is where repositories are read. Without it, nothing is known of them.
	Git git.Disk
}

// Tool names the arguments of a tool that are paths or shell commands.
type Tool struct{ Reads, Writes, Deletes, Lists, Commands []string }

// Analyser turns calls into effects. It is safe for concurrent use.
type Analyser struct {
	folders  folders
	watch    *walk.Watch
	programs *program.Table
	tools    map[string]Tool
	links    *protectedLinks
	git      git.Disk
	facts    []string
	disk     disk.Disk
}

// New returns an Analyser, or an error that names the option at fault.
func New(options Options) (a *Analyser, err error) {
	if options.Disk == nil {
		options.Disk, options.Git = disk.Local{}, git.Local{}
	}
	a = &Analyser{tools: options.Tools, disk: options.Disk, git: options.Git, facts: options.Facts}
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
	report   report.Report
	commands command.Evaluator

	call  sdk.Call
	place report.Place
	// shown replaces arguments in the effects: a command without its here-documents, say.
	shown map[string]string
	// commandKeys are the arguments of an unknown tool that were read as commands.
	commandKeys map[string]bool
}

// Analyse returns the effects of call. An error means that the call must be denied, and says why.
// The effects' Temp and Roots are shared between calls, and must not be changed.
func (a *Analyser) Analyse(call sdk.Call) (*sdk.Effects, error) {
	return a.AnalyseSeen(call, disk.View{})
}

// AnalyseSeen is Analyse for a caller that has already looked at the analyser's disk for this call.
func (a *Analyser) AnalyseSeen(call sdk.Call, seen disk.View) (*sdk.Effects, error) {
	return a.analyse(call, seen, nil)
}

func (a *Analyser) analyse(call sdk.Call, seen disk.View, losses *report.Losses) (effects *sdk.Effects, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			effects, err = nil, fmt.Errorf("the analyser failed on this call (%v); write it in another way, and report this", cause)
		}
	}()
	if call.Tool == "" {
		return nil, errors.New("the call names no tool")
	}
	n := a.begin(call, seen)
	n.report.Losses = losses
	n.literal(call.Cwd + call.Workspace)
	if n.place, err = a.folders.locate(&n.report, call); err != nil {
		return nil, err
	}
	if !call.Remote {
		n.report.Links = a.links.find(&n.report.Disk, a.folders.home, n.report.Effects.Workspace)
	}
	if call.Observed != nil {
		n.observed(call.Observed)
	} else {
		n.tool(a.tools)
	}
	for _, touch := range call.Touches {
		n.touch(touch)
	}
	if n.report.Err() == nil {
		n.report.Effects.Args, err = n.args()
	}
	if err = cmp.Or(n.report.Err(), err); err != nil {
		return nil, err
	}
	n.report.Finish()
	return n.report.Effects, nil
}

func (a *Analyser) begin(call sdk.Call, seen disk.View) *analysis {
	n := &analysis{call: call}
	n.report.Disk = seen
	n.report.Effects = &sdk.Effects{
		ABI: sdk.ABI, Tool: call.Tool, Remote: call.Remote, Labels: call.Labels, Home: a.folders.home, Temp: slices.Clip(a.folders.temp), Roots: slices.Clip(a.folders.roots),
		Accesses: []sdk.Access{}, Commands: []sdk.Command{}, Hosts: []string{}, Unknowns: []sdk.Unknown{},
	}
	if n.report.RealHome, n.report.Watch, n.report.Disk.Disk = a.folders.realHome, a.watch, a.disk; call.Remote {
		n.report.Disk.Disk = disk.Remote{}
	} else if a.git != nil {
		n.report.Git, n.report.MayBeWorkspace = &git.Session{Home: a.folders.home, Disk: a.git}, a.folders.mayBeWorkspace
	}
	n.commands = command.Evaluator{Report: &n.report, Programs: a.programs, Languages: languages, Inspectors: facts.Inspectors, WantedFacts: a.facts}
	return n
}

func (n *analysis) touch(touch sdk.Touch) {
	if touch.Op == "" || touch.Path == "" {
		n.report.Fail(errors.New(`each of "touches" needs an "op" and a "path"`))
	}
	n.literal(touch.Path)
	use := report.Use{Op: touch.Op, Recursive: touch.Recursive}
	if touch.Recursive {
		use.Search = &walk.Filter{}
	}
	n.report.Path(n.place, n.report.Tilde(touch.Path), use)
}
