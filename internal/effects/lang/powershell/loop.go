package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// loop is where break and continue lead.
type loop struct{ broke, continued *landing }

// inLoop evaluates a loop. It gives run the way to evaluate one round, and returns the output of all rounds.
func (in *interpreter) inLoop(run func(round func(body func() value))) value {
	current, outer := &loop{in.newLanding(), in.newLanding()}, in.frame.loops
	in.frame.loops = append(slices.Clip(outer), current)
	var outputs []value
	run(func(body func() value) {
		outputs = append(outputs, body())
		in.land(current.continued)
	})
	in.frame.loops = outer
	in.land(current.broke)
	return in.concat(outputs...)
}

func (in *interpreter) loop(node *syntax.Loop) value {
	body := func() value { return in.statements(node.Body) }
	in.evaluate(node.Init)
	output := in.inLoop(func(round func(func() value)) {
		if node.BodyFirst {
			round(body)
		}
		in.evaluate(node.Condition)
		in.repeat(func() {
			round(body)
			in.evaluate(node.Step)
			in.evaluate(node.Condition)
		})
	})
	return value{in.merged(output).some()}
}

// iterate evaluates a loop over the elements of a value.
func (in *interpreter) iterate(over value, body func(element value) value) value {
	items := in.elements(in.merged(in.each(over, func(items list) value { return value{in.elements(items)} })))
	return in.inLoop(func(round func(func() value)) {
		if len(items) == 0 { // the body is judged all the same
			in.maybe(func() { round(func() value { body(one(in.hole(text.Name, "$_"))); return null }) })
		}
		in.forEach(items, func(element value) {
			round(func() value {
				output := body(element)
				if !items.exact() {
					output = value{in.merged(output).some()}
				}
				return output
			})
		})
	})
}

// forEach calls body with each item or, if their number is unknown, any number of times with any of them.
func (in *interpreter) forEach(items list, body func(element value)) {
	if items.exact() {
		for i := 0; i < len(items) && in.report.Spend(1, 0); i++ {
			body(unpack(items[i]))
		}
		return
	}
	in.repeat(func() {
		for i := 0; i < len(items) && in.report.Spend(1, 0); i++ {
			in.maybe(func() { body(unpack(items[i])) })
		}
	})
}

// withSubject evaluates something with $_ set.
func (in *interpreter) withSubject(subject value, evaluate func() value) value {
	at := slot{in.innermost(), "variable:_"}
	outer := in.getIn(&in.state, at)
	in.state.scopes[at.scope][at.key] = subject
	result := evaluate()
	in.state.scopes[at.scope][at.key] = outer
	return result
}

func (in *interpreter) switchStatement(node *syntax.Switch) value {
	subject := in.evaluate(node.Subject)
	if node.File {
		subject = in.each(subject, func(name list) value { return in.readFile(in.join(name, " ").text) })
	}
	outer := in.get("variable:_")
	defer func() { in.state.scopes[in.innermost()]["variable:_"] = outer }() // a break skips withSubject's end
	return in.iterate(subject, func(element value) value {
		return in.withSubject(element, func() value { return in.clauses(node.Clauses, element) })
	})
}

// clauses evaluates the branches of a switch, of which any number may match.
func (in *interpreter) clauses(clauses []syntax.Clause, subject value) value {
	var outputs []value
	matched, fallback := in.newLanding(), []syntax.Node(nil)
	for _, clause := range clauses {
		if word, ok := clause.Condition.(*syntax.Literal); ok && word.Form == syntax.Bare && strings.EqualFold(word.Text, "default") {
			fallback = clause.Body
			continue
		}
		in.runBlocks(in.merged(in.evaluate(clause.Condition)), in.merged(subject))
		unmatched := in.snapshot()
		if matched.paths != nil {
			in.meet(in.copy(*matched.paths))
		}
		outputs = append(outputs, in.statements(clause.Body))
		in.reach(matched)
		in.state = unmatched
	}
	outputs = append(outputs, in.statements(fallback))
	in.land(matched)
	return in.unite(outputs...)
}
