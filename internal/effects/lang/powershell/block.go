package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// block is a script, a script block or a function.
type block struct {
	node   *syntax.Block
	source *source
}

// text returns what is between a block's braces.
func (b *block) text() string {
	span := b.node.Where()
	whole := b.source.code[span.Start:span.End]
	if b.node.Braced {
		return whole[1 : len(whole)-1]
	}
	return whole
}

func (in *interpreter) newBlock(node *syntax.Block) item {
	made := in.blocks[node]
	if made == nil {
		made = &block{node, in.frame.source}
		in.blocks[node], in.pending = made, append(in.pending, made)
	}
	return item{kind: code, block: made}
}

// invocation says how a block is called.
type invocation struct {
	args  []argument
	input list
	piped bool
	// dot runs it in the caller's scope. script says that it is a whole script.
	dot, script bool
	// unknownArgs says that its parameters may have any values, and harmlessArgs any harmless names.
	unknownArgs, harmlessArgs bool
}

// maxRecursion is how many calls of one block may be in progress. The last has unknown arguments, and so stands for all deeper ones.
const maxRecursion = 3

// invoke evaluates a block, and returns its output.
func (in *interpreter) invoke(b *block, how invocation) value {
	if in.runs[b.node] == maxRecursion || !in.report.Enter() {
		return one(in.hole(text.Any, "{...}"))
	}
	defer in.report.Leave()
	outer := in.frame
	in.runs[b.node]++
	if in.runs[b.node] == maxRecursion {
		how.args, how.unknownArgs = nil, true
	}
	if !how.dot {
		in.state.scopes = append(in.state.scopes, scope{})
	}
	in.frame.source, in.frame.current, in.frame.returned = b.source, b.node.Span, in.newLanding()
	if how.script {
		in.frame.script, in.frame.exited = in.innermost(), in.newLanding()
	}
	output := in.sections(b.node, how)
	if how.script {
		in.land(in.frame.exited)
	}
	if !how.dot {
		in.state.scopes = in.state.scopes[:len(in.state.scopes)-1]
	}
	in.runs[b.node]--
	in.frame = outer
	return output
}

// sections evaluates begin, process for each item of input, and end.
func (in *interpreter) sections(node *syntax.Block, how invocation) value {
	for _, attribute := range node.Attributes {
		in.evaluate(attribute)
	}
	fromPipe := in.bindParams(node.Params, how)
	if how.piped || !how.dot {
		in.put(slot{in.innermost(), "variable:input"}, value{how.input})
	}
	outputs := []value{in.section(node.Begin)}
	process := func(element value) {
		for _, param := range fromPipe {
			in.setVariable("", param.Variable.Name, in.unite(element, in.fieldsNamed(element, param.Variable.Name)))
		}
		outputs = append(outputs, in.withSubject(element, func() value { return in.section(node.Process) }))
	}
	switch {
	case node.Process == nil && fromPipe == nil:
	case len(how.input) > 0:
		in.forEach(in.elements(how.input), process)
	default:
		fromPipe = nil
		process(in.get("variable:_"))
	}
	return in.concat(append(outputs, in.section(node.End))...)
}

// fieldsNamed returns the field of that name of the tables in a value, or else the value itself.
func (in *interpreter) fieldsNamed(alternatives value, name string) value {
	return in.each(alternatives, func(items list) value {
		if len(items) == 1 && items[0].kind == table {
			return in.field(items[0].contents, list{{text: name}})
		}
		return value{items}
	})
}

// section evaluates statements that return leaves.
func (in *interpreter) section(body []syntax.Node) value {
	if body == nil {
		return null
	}
	returned := in.newLanding()
	in.frame.returned = returned
	output := in.statements(body)
	if !in.state.dead && returned.outputs != nil {
		returned.outputs = append(returned.outputs, null)
	}
	in.land(returned)
	if returned.outputs == nil {
		return output
	}
	return in.concat(output, in.unite(returned.outputs...))
}

// bindParams sets a block's parameters, $args and $PSBoundParameters. It returns the parameters that the pipeline sets.
func (in *interpreter) bindParams(params []syntax.Param, how invocation) (fromPipe []syntax.Param) {
	signature, ordered := declared(params)
	bound, _ := signature.bind(in, how.args)
	var positional list // where attributes choose the positions, any parameter may take any of these
	for _, arg := range how.args {
		if !ordered && arg.name == "" {
			positional = append(positional, arg.value...)
		}
	}
	given := newTable()
	for _, param := range params {
		name := param.Variable.Name
		items, has := bound.values[strings.ToLower(name)]
		content := value{items}
		if has {
			given.contents.define(name, content)
		}
		if fallback := in.evaluate(param.Default); !has {
			content = fallback
		}
		if !bound.named[strings.ToLower(name)] && positional != nil {
			content = in.unite(content, value{positional})
		}
		if !has && (how.unknownArgs || bound.open) {
			content = in.unite(content, one(in.hole(text.Any, "$"+name)))
		} else if how.harmlessArgs && param.Default == nil {
			content = one(in.hole(text.Name, "$"+name))
		}
		if slices.ContainsFunc(param.Types, func(t *syntax.Type) bool { return strings.HasSuffix(t.Name, "[]") || t.Name == "array" }) {
			content = in.asArray(content)
		}
		if !slices.Contains(ReadOnly, strings.ToLower(name)) {
			in.put(slot{in.innermost(), "variable:" + strings.ToLower(name)}, content)
		}
		for _, constraint := range param.Types {
			in.withSubject(content, func() value { return in.evaluate(constraint) })
			if !acceptsAnything(constraint) {
				in.fix("", name)
			}
			if how.piped && attributeHas(constraint, "valuefrompipeline") {
				fromPipe = append(fromPipe, param)
			}
		}
	}
	if how.unknownArgs {
		bound.rest = list{in.hole(text.Any, "$args")}
	} else if how.harmlessArgs {
		bound.rest = list{in.hole(text.Name, "$args")}.some()
	}
	if !how.dot || how.args != nil {
		given.contents.open = how.unknownArgs || bound.open
		in.put(slot{in.innermost(), "variable:args"}, in.asArray(value{bound.rest}))
		in.put(slot{in.innermost(), "variable:psboundparameters"}, one(given))
	}
	return fromPipe
}

// declared returns the signature of a block's parameters. ordered says that their positions follow their order.
func declared(params []syntax.Param) (s signature, ordered bool) {
	s.collects, ordered = true, true
	for _, param := range params {
		p := parameter{names: []string{param.Variable.Name}, positional: true}
		for _, constraint := range param.Types {
			if name := class(constraint.Name); name == "switch" || name == "switchparameter" {
				p.isSwitch, p.positional = true, false
			}
			for _, arg := range constraint.Args {
				if alias, ok := arg.(*syntax.Literal); ok && class(constraint.Name) == "alias" {
					p.names = append(p.names, alias.Text)
				}
			}
			ordered = ordered && !attributeHas(constraint, "position", "parametersetname", "valuefromremainingarguments")
		}
		s.params = append(s.params, p)
	}
	return s, ordered
}

// attributeHas reports whether an attribute has a named argument that starts with one of the prefixes.
func attributeHas(attribute *syntax.Type, prefixes ...string) bool {
	return slices.ContainsFunc(attribute.Args, func(arg syntax.Node) bool {
		named, ok := arg.(*syntax.Parameter)
		return ok && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(named.Name), prefix) })
	})
}

// apply evaluates a block in the current scope for each item, as ForEach-Object does.
func (in *interpreter) apply(b *block, items list) value {
	var outputs []value
	in.forEach(items, func(element value) {
		outputs = append(outputs, in.withSubject(element, func() value { return in.invoke(b, invocation{dot: true}) }))
	})
	if !items.exact() {
		return value{in.merged(in.concat(outputs...)).some()}
	}
	return in.concat(outputs...)
}

// runBlocks evaluates the script blocks among a command's or a method's arguments, which it may
// call at any time, with any arguments, and for any of the subjects.
func (in *interpreter) runBlocks(args, subjects list) {
	for _, it := range args {
		switch {
		case it.kind == code:
			if len(subjects) == 0 {
				subjects = list{in.hole(text.Any, "$_")}
			}
			for _, subject := range subjects {
				in.maybe(func() {
					in.withSubject(unpack(subject), func() value {
						return in.invoke(it.block, invocation{dot: it.block.node.Params == nil, unknownArgs: true})
					})
				})
			}
		case it.contents != nil && !it.contents.visiting && in.report.Spend(1+len(it.contents.names), 0):
			it.contents.visiting = true
			for _, name := range it.contents.names {
				in.runBlocks(in.merged(it.contents.fields[strings.ToLower(name)]), subjects)
			}
			in.runBlocks(slices.Concat(it.contents.elements...), subjects)
			it.contents.visiting = false
		}
	}
}

// evaluateUncalled judges the blocks that nothing has called, since the session may outlive the call.
func (in *interpreter) evaluateUncalled() {
	for i := 0; i < len(in.pending) && in.report.Err() == nil; i++ {
		if _, called := in.runs[in.pending[i].node]; !called {
			before := in.snapshot()
			in.state.scopes[0]["variable:_"] = one(in.hole(text.Name, "$_"))
			in.invoke(in.pending[i], invocation{script: true, harmlessArgs: true})
			in.state = before
		}
	}
}
