package bash

import (
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"mvdan.cc/sh/v3/syntax"
)

func (in *interpreter) unknown(source string) string {
	return in.report.Holes.New(text.Hole{Source: source})
}

func (in *interpreter) number(source string) string {
	return in.report.Holes.New(text.Hole{Kind: text.Name, Source: source})
}

func isPositional(name string) bool {
	return name == "@" || name == "*" || name != "0" && name != "" && strings.Trim(name, "0123456789") == ""
}

// variable returns a variable's value. One that is inherited and has no usual value is a hole.
func (in *interpreter) variable(name string) value {
	key := name
	if isPositional(name) {
		key = "@"
	}
	v := in.get(key)
	if v.private {
		in.private++
	}
	in.frame.approximate = in.frame.approximate || v.approximate
	if args := in.get("@"); name == "#" && in.inScript() && !args.inherited && !args.approximate && len(in.alternatives("@")) == 1 {
		return scalar(strconv.Itoa(len(args.items)))
	}
	if n, err := strconv.Atoi(name); key == "@" && err == nil && !v.inherited {
		v.items = v.items[min(max(n-1, 0), len(v.items)):min(n, len(v.items))]
	}
	if !v.inherited && (name != "IFS" || len(v.items) > 0) {
		return v
	}
	switch name {
	case "PWD":
		return scalar(in.place().Dir)
	case "IFS":
		return scalar(" \t\n")
	case "0":
		return scalar("bash")
	case "BASH_SOURCE":
		if in.frame.source.file != "" {
			return scalar(in.frame.source.file)
		}
		return in.variable("0")
	case "$", "!", "?", "#", "RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "BASHPID", "PPID", "UID", "EUID", "LINENO":
		return scalar(in.number("$" + name))
	case "env": // PowerShell's $env:NAME, inside double quotes
		return scalar("$env")
	}
	if usual, ok := in.report.Variable(name); ok {
		in.frame.approximate = in.frame.approximate || name != "HOME"
		return scalar(usual)
	}
	return value{items: []string{in.unknown("$" + name)}, inherited: true}
}

func (in *interpreter) elements(name string) []string { return in.variable(name).items }

// parameter expands $name and ${...}.
func (e *expansion) parameter(part *syntax.ParamExp, quoted bool) {
	if part.Param == nil || part.Names != 0 || !e.shell.report.Enter() {
		e.add(e.shell.unknown(e.shell.written(part)))
		return
	}
	defer e.shell.report.Leave()
	v, all := e.shell.selected(part)
	if e.shell.inScript() {
		v = e.shell.scriptParameter(part, v, all)
	}
	if part.Exp != nil && e.fallback(part, v, quoted) {
		return
	}
	items := e.shell.transformed(part, v.items, all)
	switch {
	case len(items) == 0 && !all:
		e.addValue("", quoted)
	case all && (e.single || quoted && (part.Param.Value == "*" || part.Index != nil && e.shell.written(part.Index) == "*")):
		e.addValue(strings.Join(items, " "), quoted)
	default:
		for i, item := range items {
			if i > 0 {
				e.endField()
			}
			e.addValue(item, quoted)
		}
	}
}

// selected returns the elements that an expansion names, and whether it names them all.
// An index that is not known may be any, and so selects them all.
func (in *interpreter) selected(part *syntax.ParamExp) (v value, all bool) {
	name := part.Param.Value
	v = in.variable(name)
	if part.Excl && part.Index != nil {
		return scalar(in.number(in.written(part))), false
	}
	if part.Excl {
		if in.hidesCode(v.first()); !text.Known(v.first()) {
			return v, false
		}
		name = v.first()
		v = in.variable(name)
	}
	if part.Index == nil {
		if name == "@" || name == "*" || len(v.items) > 1 && in.inZsh() {
			return v, true
		}
		v.items = v.items[:min(1, len(v.items))]
		return v, false
	}
	index, known := in.integer(part.Index)
	if index < 0 {
		index += len(v.items)
	} else if known && index > 0 && len(v.items) > 0 && in.inZsh() {
		index-- // zsh counts from 1
	}
	if !known || v.sparse || v.inherited || len(v.items) == 1 && !text.Known(v.first()) {
		return v, true
	}
	v.items = v.items[min(max(index, 0), len(v.items)):min(max(index+1, 0), len(v.items))]
	return v, false
}

// fallback handles ${x:-word} and its kin, and reports whether that settled the expansion.
// A variable from the environment is taken to be unset, so that its default is judged.
func (e *expansion) fallback(part *syntax.ParamExp, v value, quoted bool) bool {
	op, word := part.Exp.Op, part.Exp.Word
	unset := v.inherited || len(v.items) == 0
	if op == syntax.AlternateUnsetOrNull || op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnsetOrNull || op == syntax.ErrorUnsetOrNull {
		unset = unset || len(v.items) == 1 && v.first() == ""
	}
	switch op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if unset && !v.inherited {
			e.shell.joined(word)
			word = nil
		}
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if !unset || v.inherited && (word == nil || e.shell.commands.IsSecret(part.Param.Value)) { // ${x:-} only satisfies set -u, and says nothing about x
			e.shell.joined(word)
			return false
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		content := e.shell.joined(word)
		if unset {
			e.shell.assign(part.Param.Value, value{items: []string{content.Text}, private: content.Private})
			e.addValue(content.Text, quoted)
		}
		return unset
	default:
		return false
	}
	switch e.addValue("", quoted); {
	case word != nil && quoted:
		e.quoted(word.Parts, "$`\\\"}")
	case word != nil:
		e.unquoted(word.Parts, true)
	}
	return true
}
