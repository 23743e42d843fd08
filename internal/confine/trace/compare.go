package trace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// callSize keeps one call well within the analyser's limit on effects.
const callSize = 1000

// Judged is a call, and what the firewall makes of it.
type Judged struct {
	Call sdk.Call
	judge.Judgement
}

// Report is a trace beside its prediction.
type Report struct {
	*Trace
	// Predicted is the command as a hook would see it. Real has a call for each program that did anything.
	Predicted Judged
	Real      []Judged
}

// Compare traces a command in a workspace, and has rules judge it both ways. It fills in the folders in o.
func Compare(ctx context.Context, rules *judge.Rules, workspace string, o Options) (*Report, error) {
	place, command := rules.Loader.Place, commandLine(o.Argv)
	real, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		return nil, err
	}
	if o.Dir, _ = os.Getwd(); !sdk.Within(o.Dir, workspace) && !sdk.Within(o.Dir, real) {
		o.Dir = workspace
	}
	report := Report{Predicted: Judged{Call: sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: workspace, Cwd: o.Dir}}}
	if report.Predicted.Judgement = rules.Judge(ctx, report.Predicted.Call); report.Predicted.Effects != nil && report.Predicted.Effects.Workspace == "" {
		return nil, errors.New("the home folder or a system folder cannot be the workspace: run this in a project, or name one with --workspace")
	}
	o.Home, o.Temp, o.Empty, o.Copies, o.Hidden = place.Home, place.Temp, []string{string(place.Dir)}, []string{real}, rules.Hidden(workspace)
	if report.Trace, err = Run(ctx, o); err != nil {
		return nil, err
	}
	for _, observed := range report.byProgram() {
		call := sdk.Call{Tool: sdk.ToolProgram, Input: map[string]any{"program": observed.Program, "command": command}, Workspace: workspace, Observed: observed}
		report.Real = append(report.Real, Judged{call, rules.Judge(ctx, call)})
	}
	return &report, nil
}

func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // Only a zero byte fails, which no argument has.
	}
	return strings.Join(words, " ")
}

func (t *Trace) byProgram() (all []*sdk.Observed) {
	latest := map[string]*sdk.Observed{}
	of := func(program string) *sdk.Observed {
		if o := latest[program]; o == nil || len(o.Accesses)+len(o.Hosts)+10*len(o.Starts) >= callSize {
			latest[program] = &sdk.Observed{Program: program}
			all = append(all, latest[program])
		}
		return latest[program]
	}
	for _, start := range t.Starts {
		o := of(start.Program)
		o.Starts = append(o.Starts, start.Start)
	}
	for _, touch := range t.Touches {
		o := of(touch.Program)
		o.Accesses = append(o.Accesses, touch.Access)
	}
	for _, host := range t.Hosts {
		o := of(host.Program)
		o.Hosts = append(o.Hosts, host.Name)
	}
	return all
}

// Predicts reports whether a predicted access accounts for a real one.
func Predicts(predicted, real sdk.Access) bool {
	below := predicted.Recursive && sdk.Within(real.Resolved, predicted.Resolved)
	parent := real.Op == sdk.Write && predicted.Op == sdk.Write && sdk.Within(predicted.Resolved, real.Resolved) // mkdir -p
	// Overwriting is how shred deletes, and whatever goes through a tree lists it.
	kind := predicted.Op == real.Op || predicted.Op == sdk.Delete && real.Op == sdk.Write || real.Op == sdk.List && predicted.Recursive
	return kind && (predicted.Resolved == real.Resolved || below || parent)
}

// Row is one effect, and whether it was real, predicted or both.
type Row struct {
	Verb    string `json:"verb"`
	Subject string `json:"subject"`
	// Real is "yes", "tried" or "no".
	Real      string `json:"real"`
	Predicted bool   `json:"predicted"`
}

// Rows lists the real effects and then the others that were predicted. It only counts the reads of system files that were not.
func (r *Report) Rows() (rows []Row, systemReads int) {
	e, seen := r.Predicted.Effects, map[[2]string]bool{}
	if e == nil {
		e = &sdk.Effects{}
	}
	add := func(row Row) {
		if key := [2]string{row.Verb, row.Subject}; !seen[key] {
			seen[key], rows = true, append(rows, row)
		}
	}
	for _, start := range r.Starts {
		add(Row{"run", commandLine(start.Start.Argv), "yes", slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return sameCommand(c, start) })})
	}
	system := map[string]bool{}
	for _, failed := range []bool{false, true} {
		for _, touch := range r.Touches {
			a := touch.Access
			predicted := slices.ContainsFunc(e.Accesses, func(p sdk.Access) bool { return Predicts(p, a) })
			switch {
			case touch.Failed != failed || a.Op == sdk.Execute && !failed:
			case !a.Changes() && !failed && !predicted && isSystem(e, a.Resolved):
				system[a.Resolved] = true
			default:
				add(Row{string(a.Op), a.Resolved, map[bool]string{false: "yes", true: "tried"}[failed], predicted})
			}
		}
	}
	for _, host := range r.Hosts {
		add(Row{"contact", host.Name, "tried", slices.Contains(e.Hosts, host.Name)})
	}
	for _, c := range e.Commands {
		if !slices.ContainsFunc(r.Starts, func(start Start) bool { return sameCommand(c, start) }) {
			add(Row{"run", commandLine(c.Argv), "no", true})
		}
	}
	for _, p := range e.Accesses {
		if p.Op != sdk.Stat && !sdk.Within(p.Resolved, "/dev") && !slices.ContainsFunc(r.Touches, func(touch Touch) bool { return Predicts(p, touch.Access) }) {
			add(Row{string(p.Op), p.Resolved, "no", true})
		}
	}
	for _, host := range e.Hosts {
		add(Row{"contact", host, "no", true})
	}
	return rows, len(system)
}

func isSystem(e *sdk.Effects, file string) bool {
	return !e.InWorkspace(file) && !sdk.Within(file, e.Home) && !slices.ContainsFunc(e.Temp, func(temp string) bool { return sdk.Within(file, temp) })
}

func sameCommand(c sdk.Command, start Start) bool {
	return strings.EqualFold(c.Program, path.Base(start.Start.Argv[0]))
}
