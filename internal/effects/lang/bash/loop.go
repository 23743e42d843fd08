package bash

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"mvdan.cc/sh/v3/syntax"
)

func (in *interpreter) forLoop(clause *syntax.ForClause) {
	body := func() { in.land(byContinue, func() { in.statements(clause.Do) }) }
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		if in.arithmetic(clause.Loop); in.inScript() {
			in.iterate(nil, false, body)
		} else {
			in.repeat(body)
		}
		return
	}
	items := in.fields(loop.Items...)
	if !loop.InPos.IsValid() {
		items = text.Words(in.elements("@")...)
	}
	ends := in.inScript() && !in.state.dead
	for _, item := range items {
		if !in.report.Spend(1, 0) || ends && in.state.dead {
			return
		}
		in.assign(loop.Name.Value, value{items: []string{item.Text}, private: item.Private})
		if in.inScript() && (clause.Select || in.frame.approximate || item.Glob != "" || !text.Known(item.Text)) { // there may be no such item
			in.maybe(body)
		} else {
			body()
		}
	}
}

// repeat evaluates a loop's body once, and again if that changed anything.
func (in *interpreter) repeat(body func()) {
	mark := len(in.state.trail)
	if in.maybe(body); len(in.state.trail) > mark {
		in.maybe(body)
	}
}

func (in *interpreter) whileLoop(clause *syntax.WhileClause) {
	body := func() { in.land(byContinue, func() { in.statements(clause.Do) }) }
	if in.inScript() {
		in.iterate(clause.Cond, clause.Until, body)
		return
	}
	pass := func() {
		in.statements(clause.Cond)
		body()
	}
	input := in.frame.input
	before := len(input.Text)
	if in.maybe(pass); len(input.Text) == before {
		in.maybe(pass)
		return
	}
	for len(input.Text) < before && strings.TrimSpace(input.Text) != "" && in.report.Spend(1, 0) { // while read
		before = len(input.Text)
		in.maybe(pass)
	}
}
