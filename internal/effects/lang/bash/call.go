package bash

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// maxRecursion is how many calls of one function may be in progress.
const maxRecursion = 3

type function struct {
	body   *syntax.Stmt
	source origin
	// from is where it was defined, if that is in a script on the disk.
	from   string
	active int
	called bool
}

// call evaluates a simple command.
func (in *interpreter) call(call *syntax.CallExpr) {
	args := in.fields(call.Args...)
	if len(args) == 0 {
		for _, assignment := range call.Assigns {
			in.assignment(assignment, false)
		}
		in.status = perhaps
		return
	}
	if name, ok := strings.CutPrefix(args[0].Text, "="); ok && name != "" { // zsh's =rm is rm's full path
		args[0].Text = name
	}
	var saved []change
	for _, assignment := range call.Assigns {
		name := assignment.Name.Value
		saved = append(saved, change{name, in.state.variables[name]})
		in.assignment(assignment, true)
	}
	in.alias(args)
	in.foreign(call, args[0].Text)
	in.pin([]string{args[0].Text + "()"}, func() { in.dispatch(args) })
	if in.restore(saved); in.inScript() {
		in.status = in.unlessApproximate(in.succeeds(args))
		in.state.dead = in.state.dead || args[0].Text == "exec" && len(args) > 1 && !strings.HasPrefix(args[1].Text, "-") && text.Known(args[1].Text)
	}
}

func (in *interpreter) restore(saved []change) {
	for _, old := range slices.Backward(saved) {
		in.state.bind(old.name, old.values)
	}
}

func (in *interpreter) dispatch(args []text.Word) {
	if defined := in.get(args[0].Text + "()").function; defined != nil {
		in.invoke(defined, args)
		return
	}
	for len(args) > 1 && (args[0].Text == "builtin" || args[0].Text == "command" && !strings.HasPrefix(args[1].Text, "-")) {
		args = args[1:]
	}
	if !in.builtin(args) {
		in.follow(args)
	}
}

// foreign also reads a command of cmd's or PowerShell's as its own shell would, which keeps its backslashes.
func (in *interpreter) foreign(call *syntax.CallExpr, name string) {
	if !in.commands.Programs.WindowsOnly(strings.ToLower(name)) {
		return
	}
	script := command.Script{Call: command.Call{Place: in.place(), Elevated: in.frame.elevated}, Language: program.PowerShell, Code: in.written(call)}
	if strings.Count(script.Code, "%") > 1 {
		script.Language = program.Cmd
	} else if !strings.Contains(script.Code, `\`) && !strings.Contains(script.Code, "$env:") {
		return
	}
	in.commands.Evaluate(script)
}

// alias evaluates what an alias stands for. The command is judged without it too, since only some shells expand aliases.
func (in *interpreter) alias(args []text.Word) {
	key := args[0].Text + "="
	for _, alias := range in.state.variables[key] {
		if len(alias.items) > 0 {
			in.maybe(func() {
				in.set(key, value{})
				in.set("@", value{items: text.Texts(args[1:]), private: anyPrivate(args)})
				in.code(alias.first()+` "$@"`, nil)
				in.set(key, alias)
			})
		}
	}
}

// define stores a function. One that the call defines is judged even if it is never called, since the shell may outlive the call.
func (in *interpreter) define(declaration *syntax.FuncDecl) {
	if declaration.Name == nil {
		return
	}
	defined := &function{body: declaration.Body, source: in.frame.source, from: in.report.From}
	in.set(declaration.Name.Value+"()", value{function: defined})
	*in.frame.afterwards = append(*in.frame.afterwards, func() {
		if !defined.called && defined.from == "" {
			arg := in.report.Holes.New(text.Hole{Kind: text.Name, Source: "$1"})
			in.subshell(func() { in.invoke(defined, text.Words(declaration.Name.Value, arg, arg, arg)) })
		}
	})
}

func (in *interpreter) invoke(defined *function, args []text.Word) {
	if defined.active == maxRecursion {
		in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownProgram, Text: "the recursive function " + args[0].Text})
		return
	}
	defined.active, defined.called = defined.active+1, true
	locals := []change{{"@", in.state.variables["@"]}}
	outerLocals, outerSource := in.frame.locals, in.frame.source
	in.frame.locals, in.frame.source = &locals, defined.source
	// The deepest call stands for those after it, and so takes every branch that its arguments decide.
	in.set("@", value{items: text.Texts(args[1:]), private: anyPrivate(args), approximate: defined.active == maxRecursion})
	in.report.InScript(defined.from, func() { in.land(byReturn, func() { in.statement(defined.body) }) })
	in.restore(locals)
	in.frame.locals, in.frame.source = outerLocals, outerSource
	defined.active--
}

// follow hands a command on, with all that it inherits from the shell.
func (in *interpreter) follow(args []text.Word) {
	in.write(in.commands.Follow(command.Call{
		Args: args, Place: in.place(), Input: *in.frame.input, Env: in.environment(), Elevated: in.frame.elevated, Conditional: in.conditions > 0,
	}))
}

// environment returns the variables that the call has exported. One with several possible values is unknown.
func (in *interpreter) environment() (env []string) {
	for _, name := range in.exported {
		switch values := in.alternatives(name); {
		case len(values) > 1:
			env = append(env, name+"="+in.unknown("$"+name))
		case values[0].exported && values[0].private:
			env = append(env, name+"="+text.Digest(values[0].first()))
		case values[0].exported && len(values[0].items) > 0:
			env = append(env, name+"="+values[0].first())
		}
	}
	return env
}
