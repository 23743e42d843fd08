package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/task"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// project returns the place of a task runner, with the files as the call has left them so far.
func project(r *report.Report, call command.Call) task.Project {
	p := task.Project{Dir: disk.Clean(call.Place.Dir), Env: map[string]string{"PWD": disk.Clean(call.Place.Dir)}}
	for _, name := range []string{"HOME", "USER", "TMPDIR"} {
		p.Env[name], _ = r.Variable(name)
	}
	for _, setting := range call.Env {
		name, value, _ := strings.Cut(setting, "=")
		p.Env[name] = value
	}
	p.ReadFile = func(file string) (string, error) {
		content, written := r.Content(call.Place, file)
		if written && text.Known(content.Text) {
			return content.Text, nil
		}
		code, err := r.ReadScript(file, false)
		if added, _ := r.CodeIn(text.Stream{Text: content.Text, From: text.File}); added != "" && path.Ext(file) != ".json" {
			return code + "\n" + added, nil
		}
		return code, err
	}
	p.Glob = func(dir, pattern string) ([]string, bool) {
		matches, err := r.Disk.Glob(dir, pattern, disk.GlobOptions{})
		if err != nil {
			r.Unread(dir, "its patterns match too many files")
		}
		return slices.DeleteFunc(matches, func(match string) bool { return r.Disk.Kind(disk.Join(dir, match)) == disk.Missing }), err == nil
	}
	return p
}

// followPlan follows the code that a task runner would hand to shells, and reports whether the task exists.
func followPlan(e *command.Evaluator, call command.Call, plans func() task.Plan) bool {
	r := e.Report
	var plan task.Plan
	r.InScript(cmp.Or(r.From, call.Place.Dir), func() { // planning counts toward the limits on scripts
		if r.Spend(1, 0) {
			plan = plans()
			r.Spend(0, plan.Work)
		}
	})
	for _, problem := range plan.Problems {
		if problem.Open {
			r.Unknown(sdk.Unknown{Kind: sdk.UnknownOther, Text: problem.Reason})
		} else {
			r.Unread(report.Position(cmp.Or(problem.File, call.Args[0].Text), problem.Line), problem.Reason)
		}
	}
	for _, step := range plan.Steps {
		shell := command.Call{Place: report.Place{Dir: step.Dir}, Env: slices.Clone(call.Env), Elevated: call.Elevated, Conditional: call.Conditional}
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+value)
		}
		slices.Sort(shell.Env[len(call.Env):])
		output := e.Evaluate(command.Script{Call: shell, Language: program.Bash, Code: step.Code, File: step.File, Line: max(step.Line, 1)}).Output
		if step.Captured {
			r.Reaches(output.Text, sdk.ToCommand)
		}
	}
	return plan.Found
}

// options are the flags of a task runner's command line, each with its values.
type options map[string][]string

// take moves the flags at the start of args into o, and returns the rest. valued lists those that take a value.
func (o options) take(args []string, valued string) []string {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && args[0] != "--" {
		name, value, attached := strings.Cut(args[0], "=")
		if args = args[1:]; !attached && len(args) > 0 && slices.Contains(strings.Fields(valued), name) {
			value, args = args[0], args[1:]
		}
		o[name] = append(o[name], value)
	}
	return args
}

// values returns those of the named flags, or nil if none is given.
func (o options) values(names ...string) (values []string) {
	for _, name := range names {
		values = append(values, o[name]...)
	}
	return values
}

func inspectMake(e *command.Evaluator, s command.Subject) {
	o := options{}
	o.take(text.Texts(s.Line.Flags), "")
	if o.values("-v", "--version", "-h", "--help") != nil {
		return
	}
	call := task.MakeCall{
		Files: o.values("-f", "--file", "--makefile"), IncludeDirs: o.values("-I", "--include-dir"), Evals: o.values("-E", "--eval"),
		EnvOverrides: o.values("-e", "--environment-overrides") != nil, Always: o.values("-B", "--always-make") != nil,
		DryRun: o.values("-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch") != nil,
	}
	jobs := o.values("-j", "--jobs", "-l") != nil
	call.Args = slices.DeleteFunc(text.Texts(s.Line.Operands), func(word string) bool {
		return word == "--" || jobs && strings.Trim(e.Report.Holes.Replace(word, func(text.Hole) string { return "" }), "0123456789") == ""
	})
	followPlan(e, s.Call, func() task.Plan { return project(e.Report, s.Call).Make(call) })
}

func inspectDeno(e *command.Evaluator, s command.Subject) {
	const valued = "-c --config --cwd"
	o := options{}
	if args := o.take(text.Texts(s.Call.Args[1:]), valued); len(args) > 1 && args[0] == "task" {
		if args = o.take(args[1:], valued); len(args) > 0 {
			followPlan(e, s.Call, func() task.Plan {
				return project(e.Report, s.Call).Deno(append(o.values("-c", "--config"), "")[0], args[0], args[1:])
			})
		}
	}
}

func inspectComposer(e *command.Evaluator, s command.Subject) {
	const valued = "-d --working-dir --timeout"
	o := options{}
	args := o.take(text.Texts(s.Call.Args[1:]), valued)
	if len(args) > 1 && (args[0] == "run" || args[0] == "run-script") {
		args = o.take(args[1:], valued)
	}
	for _, dir := range o.values("-d", "--working-dir") {
		s.Call.Place = s.Call.Place.In(dir)
	}
	if len(args) > 0 && indexOf(s.Call.Args, "--no-scripts") < 0 {
		followPlan(e, s.Call, func() task.Plan { return project(e.Report, s.Call).Composer(args[0], withoutDashes(args[1:])) })
	}
}

func indexOf(words []text.Word, wanted string) int {
	return slices.IndexFunc(words, func(word text.Word) bool { return word.Text == wanted })
}

// withoutDashes drops the "--" that ends a runner's own flags.
func withoutDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}
