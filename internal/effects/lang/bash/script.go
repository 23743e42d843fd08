package bash

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"mvdan.cc/sh/v3/syntax"
)

// origin is the text that a syntax tree was parsed from, and the file that it stands in, if any.
type origin struct {
	code, file string
	// before counts the file's lines above the code.
	before int
}

// inScript reports whether the code being evaluated comes from the disk.
func (in *interpreter) inScript() bool { return in.report.From != "" }

func (o origin) position(at syntax.Pos) string {
	return report.Position(o.file, o.before+int(at.Line()))
}

// file evaluates code from the disk in the current shell.
func (in *interpreter) file(script command.Script) {
	source := origin{strings.ReplaceAll(script.Code, "\r\n", "\n"), script.File, max(script.Line-1, 0)}
	if joined := "\\\r\n"; strings.Contains(script.Code, joined) { // Bash itself would end the command there
		in.subshell(func() { in.parsed(origin{code: strings.NewReplacer(joined, "\n", "\r", "").Replace(script.Code)}, nil) })
	}
	source.code = strings.ReplaceAll(source.code, "\r", carriageReturn)
	in.parsed(source, nil)
}

// sourceScripts evaluates the files on the disk that "source name" reads.
func (in *interpreter) sourceScripts(name string) {
	for _, file := range in.report.Scripts(in.place(), name) {
		script := in.commands.Load(command.Call{}, program.Bash, file)
		in.report.InScript(report.Position(file, 1), func() { in.file(script) })
	}
}

// scriptParameter returns the value that a script expands, and notes if that is only approximate.
func (in *interpreter) scriptParameter(part *syntax.ParamExp, v value, all bool) value {
	var op syntax.ParExpOperator
	if part.Exp != nil {
		op = part.Exp.Op
	}
	if part.Excl || part.Slice != nil || part.Repl != nil || part.Index != nil && all || v.inherited && (op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull) {
		in.frame.approximate = true
	}
	unset := len(v.items) == 0 && !all
	if unset && (op == syntax.ErrorUnset || part.Exp == nil && in.option("nounset")) || op == syntax.ErrorUnsetOrNull && strings.Join(v.items, "") == "" {
		return scalar(in.unknown("$" + part.Param.Value)) // the shell stops here, so no command sees an empty word
	}
	return v
}

// printsPath reports whether statements end in a program whose output is worked out exactly.
func printsPath(statements []*syntax.Stmt) bool {
	if len(statements) != 1 {
		return false
	}
	last := statements[0]
	if and, ok := last.Cmd.(*syntax.BinaryCmd); ok && and.Op == syntax.AndStmt {
		last = and.Y
	}
	name := nameOf(last)
	return name == "dirname" || name == "basename" || name == "pwd" || name == "realpath"
}
