package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// objects returns what a cmdlet gets from the pipeline or by -InputObject.
func (c *call) objects() list { return slices.Concat(c.input, pack(c.values["inputobject"])) }

// recordWithoutCode notes a cmdlet whose script blocks are followed here. Their commands are effects of their own.
func (in *interpreter) recordWithoutCode(c *call) {
	shown := *c
	shown.args = slices.Clone(c.args)
	for i, arg := range shown.args {
		if slices.ContainsFunc(arg.value, func(it item) bool { return it.kind == code }) {
			shown.args[i].value = list{{text: "{...}"}}
		}
	}
	in.record(&shown)
}

func (in *interpreter) forEachObject(c *call) value {
	in.recordWithoutCode(c)
	steps := in.flatten(slices.Concat(c.values["process"], c.values["membername"], c.values["parallel"], c.values["remainingscripts"], c.rest))
	if len(steps) > 0 && steps[0].kind != code {
		return in.memberOfEach(c.node, c.objects(), steps[0], slices.Concat(steps[1:], c.values["argumentlist"]))
	}
	begin, end := c.values["begin"], c.values["end"]
	if len(steps) > 1 && !c.has("begin") {
		begin, steps = steps[:1], steps[1:]
	}
	if len(steps) > 1 && !c.has("end") {
		steps, end = steps[:len(steps)-1], steps[len(steps)-1:]
	}
	run := func(blocks, subjects list) value {
		return in.eachItem(blocks, func(it item) value {
			if it.kind != code {
				in.unseen(c.node)
				return in.unknown(c.node)
			}
			return in.apply(it.block, subjects)
		})
	}
	subjects, once := c.objects(), list{in.hole(text.Name, "$_")}
	if !c.piped && len(subjects) == 0 {
		subjects = once
	}
	if c.has("parallel") { // what it sets stays in its own thread
		subjects = subjects.some()
	}
	return in.concat(run(begin, once), run(steps, subjects), run(end, once))
}

// memberOfEach follows "ForEach-Object Name", where the name is a property's or a method's.
func (in *interpreter) memberOfEach(node syntax.Node, items list, name item, args list) value {
	known, ok := list{name}.known()
	if !ok {
		in.unseen(node)
		return in.unknown(node)
	}
	m := &method{node: node, name: class(known)}
	for _, arg := range args {
		m.args = append(m.args, list{arg})
	}
	if len(args) > 0 || isMethod(m.name) {
		return in.callOn(items, m)
	}
	return in.property(node, items, known)
}

func (in *interpreter) whereObject(c *call) value {
	in.recordWithoutCode(c)
	var names []string
	test := c.values["filterscript"]
	if len(test) == 1 && test[0].kind == code && len(test[0].block.node.End) == 1 {
		names = namesPassed(test[0].block.node.End[0])
	} else if args := c.node.Args; len(args) == 3 {
		property, _ := test.known()
		if operator, ok := args[1].(*syntax.Parameter); ok {
			names = namesCompared(property, "-"+operator.Name, args[2])
		}
	}
	in.runBlocks(slices.Concat(test, c.rest), c.objects())
	return value{in.chosen(c.objects(), names...)}
}

func (in *interpreter) selectObject(c *call) value {
	in.recordWithoutCode(c)
	items := c.objects()
	properties := in.flatten(c.values["property"])
	in.runBlocks(properties, items)
	if c.has("first", "last", "skip", "skiplast", "index", "skipindex", "unique") {
		items = in.chosen(items)
	}
	if name, known := c.values["expandproperty"].known(); known {
		return in.property(c.node, items, name)
	}
	only, _ := properties.known()
	variableNames := slices.Contains([]string{"name", "key"}, strings.ToLower(only)) && len(items) == 1 && strings.HasPrefix(items[0].text, "env:")
	if variableNames || c.has("expandproperty") || slices.ContainsFunc(properties, func(it item) bool { return it.kind != plain }) {
		return in.derived(c)
	}
	return value{items}
}

func (in *interpreter) reorder(c *call) value {
	in.recordWithoutCode(c)
	in.runBlocks(c.values["property"], c.objects())
	if c.has("top", "bottom", "unique") {
		return value{in.chosen(c.objects())}
	}
	return value{c.objects().some()}
}

func (in *interpreter) outString(c *call) value {
	in.record(c)
	if len(c.objects()) == 0 {
		return null
	}
	output := in.stream(c.objects(), text.Pipe)
	if c.may("stream") {
		return value{lines(output)}
	}
	return one(item{text: output.Text[:max(len(output.Text)-1, 0)], private: output.Private})
}

func (in *interpreter) writeOutput(c *call) value {
	in.recordWithoutCode(c)
	output := slices.Concat(c.input, c.values["inputobject"], c.rest)
	if len(output) == 1 && output[0].kind == array {
		return unpack(output[0])
	}
	return value{output}
}

// writeHost prints past the pipeline.
func (in *interpreter) writeHost(c *call) value {
	in.commands.Shown("write-host", in.stream(slices.Concat(c.input, c.rest), text.Pipe).Text, in.ownCall(c).Place)
	return in.silent(c)
}

func (in *interpreter) silent(c *call) value {
	in.record(c)
	return null
}

func (in *interpreter) getDate(c *call) value {
	if in.record(c); !in.staysHarmless(c.rest) {
		return in.unknown(c.node)
	}
	return in.harmless(c.node)
}

// getRandom returns a number, or some of the values that it is given.
func (in *interpreter) getRandom(c *call) value {
	in.record(c)
	if given := in.flatten(slices.Concat(c.input, c.rest)); !in.staysHarmless(given) || len(c.input) > 0 {
		return value{in.chosen(slices.DeleteFunc(given, func(it item) bool { return it.kind == flag }))}
	}
	return in.harmless(c.node)
}

// addMember follows a new property, which with -Force may replace any other.
func (in *interpreter) addMember(c *call) value {
	in.recordWithoutCode(c)
	in.runBlocks(c.rest, nil)
	for _, it := range c.objects() {
		if it.kind == table && c.may("force") {
			it.contents.open = true
		} else if it.kind != table && c.may("force") && !it.many {
			in.unreadable("a member that Add-Member replaces is not followed")
		}
	}
	return in.passThrough(c, value{c.objects()})
}
