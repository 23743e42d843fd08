package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
)

// call is one run of a command, with one alternative for each of its arguments.
type call struct {
	node *syntax.Command
	// name is as written, and cmdlet is what it stands for, if that is listed.
	name   item
	cmdlet *cmdlet
	invocation
	binding
}

// command evaluates a command with each combination of its arguments' alternatives.
func (in *interpreter) command(node *syntax.Command, input value, piped bool) value {
	values := []value{in.evaluate(node.Name), input}
	var shapes []argument
	for _, arg := range node.Args {
		moreShapes, moreValues := in.arguments(arg)
		shapes, values = append(shapes, moreShapes...), append(values, moreValues...)
	}
	var calls []*call
	in.combine(values, func(picked []list) value {
		c := &call{node: node, name: in.join(picked[0], " ")}
		c.dot, c.piped, c.input = node.Dot, piped, in.elements(picked[1])
		if len(picked[0]) == 1 {
			c.name = picked[0][0]
		}
		for i, arg := range shapes {
			if arg.value = picked[2+i]; arg.name != "" || arg.hasValue {
				c.args = append(c.args, arg)
			} else {
				c.args = append(c.args, in.spread(arg.value)...)
			}
		}
		calls = append(calls, c)
		return null
	})
	return in.either(len(calls), func(i int) value { return in.dispatch(calls[i]) })
}

// arguments evaluates one of a command's elements. A splatted list has neither a name nor hasValue.
func (in *interpreter) arguments(node syntax.Node) (shapes []argument, values []value) {
	switch node := node.(type) {
	case *syntax.Parameter:
		return []argument{{name: node.Name, hasValue: node.Value != nil}}, []value{in.evaluate(node.Value)}
	case *syntax.Literal:
		if node.Form == syntax.Verbatim {
			return []argument{{}}, []value{in.verbatim(node.Text)}
		}
		if node.Form == syntax.Bare && node.Text == "--" {
			return []argument{{hasValue: true}}, []value{one(item{kind: flag, text: "--"})}
		}
	case *syntax.Variable:
		if node.Splat {
			return in.splat(in.variable(node))
		}
	}
	return []argument{{hasValue: true}}, []value{in.evaluate(node)}
}

// splat returns the arguments that @name stands for.
func (in *interpreter) splat(alternatives value) (shapes []argument, values []value) {
	var lists value
	fields := newTable().contents
	for _, items := range alternatives {
		if len(items) != 1 || items[0].kind != table {
			lists = append(lists, items)
			continue
		}
		for _, name := range items[0].contents.names {
			content := items[0].contents.fields[strings.ToLower(name)]
			if len(alternatives) > 1 && isText(content, "true") { // another table may lack the switch
				content = in.unite(content, null)
			}
			if old, had := fields.fields[strings.ToLower(name)]; had {
				fields.fields[strings.ToLower(name)] = in.unite(old, content)
			} else {
				fields.define(name, content)
			}
		}
		if items[0].contents.open {
			lists = append(lists, list{in.hole(text.Any, "@{...}")})
		}
	}
	for _, name := range fields.names {
		shapes, values = append(shapes, argument{name: strings.TrimPrefix(name, "-"), hasValue: true}), append(values, fields.fields[strings.ToLower(name)])
	}
	return append(shapes, argument{}), append(values, in.unite(lists))
}

// spread returns an argument for each element of a splatted list.
func (in *interpreter) spread(items list) (args []argument) {
	for _, it := range in.elements(items) {
		arg := itemArgument(it)
		if arg.unknown = it.merged || it.many && it.kind == plain && text.Index(it.text) == 0 && !in.isHarmless(it); it.merged {
			arg.value = list{it}
		}
		args = append(args, arg)
	}
	return args
}

var percentVariable = lazy.Regexp(`%[\w()]+%`)

// verbatim returns the words after --%, in which only %NAME% is expanded.
func (in *interpreter) verbatim(line string) value {
	var words list
	for _, word := range windows.Split(line) {
		words = append(words, item{text: in.expandPercents(word)})
	}
	return value{words}
}

func (in *interpreter) expandPercents(s string) string {
	return percentVariable().ReplaceAllStringFunc(s, func(name string) string {
		return in.join(in.merged(in.get("env:"+strings.ToUpper(strings.Trim(name, "%")))), " ").text
	})
}

// dispatch finds what a name stands for: an alias, a function, a cmdlet or a program, in that order.
func (in *interpreter) dispatch(c *call) value {
	if c.name.kind == code {
		return in.invoke(c.name.block, c.invocation)
	}
	if !in.report.Enter() { // aliases may lead to each other
		return null
	}
	defer in.report.Leave()
	name := strings.ToLower(in.show(c.name))
	aliases := in.get("alias:" + name)
	return in.either(len(aliases), func(i int) value {
		if len(aliases[i]) == 0 {
			return in.functionOrCommand(c, name)
		}
		in.record(c)
		renamed := *c
		renamed.name = in.join(aliases[i], " ")
		return in.dispatch(&renamed)
	})
}

func (in *interpreter) functionOrCommand(c *call, name string) value {
	// A module's name before a cmdlet's passes over functions.
	if module, rest, _ := strings.Cut(name, `\`); isCmdlet(rest) && !strings.ContainsAny(module, `/:`) && strings.Trim(module, ".~") != "" {
		c.name.text = c.name.text[strings.IndexByte(c.name.text, '\\')+1:]
		return in.builtIn(c, rest)
	}
	functions := in.get("function:" + name)
	if listed := cmdlets()[name]; listed != nil && listed.key() != name { // a built-in alias outranks a function, where there is one
		functions = in.unite(functions, in.get("function:"+listed.key()))
	} else if in.get("function:get-" + name)[0] != nil {
		functions = in.unite(functions, in.get("function:get-"+name))
	}
	return in.either(len(functions), func(i int) value {
		if len(functions[i]) == 0 {
			return in.builtIn(c, name)
		}
		return in.eachItem(functions[i], func(body item) value {
			if body.kind != code { // $function:name = 'text'
				body.block, _ = in.parse(body.text, "")
			}
			return in.invoke(body.block, c.invocation)
		})
	})
}

// builtIn evaluates a cmdlet or a program.
func (in *interpreter) builtIn(original *call, name string) value {
	c := new(*original)
	if c.cmdlet = cmdlets()[name]; c.cmdlet == nil {
		if c.cmdlet = cmdlets()["get-"+name]; c.cmdlet != nil && slices.Contains(implied, name) {
			in.record(c)
			c.name.text = c.cmdlet.name()
		} else {
			return in.program(c, c.name.text)
		}
	}
	var fits bool
	args := slices.DeleteFunc(slices.Clone(c.args), func(arg argument) bool { return len(arg.value) == 1 && arg.value[0] == item{kind: flag, text: "--"} })
	c.binding, fits = c.cmdlet.signature.bind(in, args)
	fits = fits && (c.cmdlet.signature.collects || !slices.ContainsFunc(c.args, isCmdFlag))
	output := null
	if slices.Contains(alsoPrograms, name) && (!fits && !slices.ContainsFunc(c.args, isCmdFlag) || slices.ContainsFunc(c.args, isUnixFlag) || name == "sc") {
		if output = in.program(c, "/usr/bin/"+name); !fits {
			return output
		}
	}
	if !fits {
		if _, listed := in.commands.Programs.Lookup(name, true); !listed || c.cmdlet.changesState {
			in.unreadable(c.cmdlet.name() + " has no parameter for one of its arguments")
		}
		c.args = slices.DeleteFunc(slices.Clone(c.args), func(arg argument) bool { // it may not be the switch that it looks like
			word, _ := arg.value.known()
			return strings.EqualFold(arg.name, "WhatIf") || strings.HasPrefix(strings.ToLower(word), "-whatif")
		})
		return in.program(c, c.name.text) // another version may take these, and so may cmd
	}
	output = in.unite(slices.DeleteFunc([]value{output, c.cmdlet.run(in, c)}, func(v value) bool { return len(v) == 1 && len(v[0]) == 0 })...)
	in.setCommonVariables(c.args, output)
	return output
}

var (
	cmdFlag  = lazy.Regexp(`^(/[a-zA-Z])+(:\S*)?$`)
	unixFlag = lazy.Regexp(`^[a-zA-Z]{1,2}$`)
)

func isCmdFlag(arg argument) bool {
	word, _ := arg.value.known()
	return arg.name == "" && cmdFlag().MatchString(word)
}

func isUnixFlag(arg argument) bool {
	word, _ := arg.value.known()
	return unixFlag().MatchString(arg.name) || arg.name == "" && strings.HasPrefix(word, "-")
}

var commonVariable = lazy.Regexp(`(?i)^(ov|pv|ev|wv|iv|(out|pipeline|error|warning|information)v[a-z]*)$`)

// setCommonVariables follows -OutVariable and the like, which any cmdlet takes.
func (in *interpreter) setCommonVariables(args []argument, output value) {
	for i, arg := range args {
		if !commonVariable().MatchString(arg.name) {
			continue
		}
		if !arg.hasValue && i+1 < len(args) {
			arg = args[i+1]
		}
		for _, name := range arg.value {
			name.text = strings.TrimPrefix(name.text, "+")
			in.maySet("variable", name, in.unite(output, one(in.hole(text.Any, "$"+name.text))))
		}
	}
}
