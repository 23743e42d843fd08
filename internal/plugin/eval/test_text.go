package eval

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// label says in a line what the case is about.
func (c Case) label() string {
	subject := calls.Summary(sdk.Call{Tool: c.Tool, Input: c.Input})
	if c.Text != nil {
		subject = `"` + *c.Text + `"`
	}
	return labelled(c.ID, subject)
}

func labelled(id any, subject string) string {
	if id != nil && id != "" {
		subject = fmt.Sprint(id, ": ", subject)
	}
	return plain.Line(plain.Shorten(subject, 100))
}

// position is the case's line, or "3.2" for the second call on the third.
func (c Case) position() string { return strings.TrimSuffix(fmt.Sprint(c.Line, ".", c.step), ".0") }

// Wanted is the expected verdict, with the rule if the case names one.
func (r Result) Wanted() string {
	return plain.Line(strings.TrimSpace(cmp.Or(r.Want, "any") + " " + r.Rule))
}

// Outcome is the actual verdict with its rules, or the error.
func (r Result) Outcome() string {
	if r.Err != nil {
		return plain.Line("error: " + r.Err.Error())
	}
	return plain.Line(strings.TrimSpace(r.Got + " " + strings.Join(r.Rules(), ",")))
}

// String is a table of expected against actual, then a summary.
func (r Report) String() string {
	p := newPage()
	p.row("", "LINE", "EXPECTED", "ACTUAL", "CASE")
	for _, result := range r.Results {
		mark := "ok"
		if !result.OK() {
			mark = "FAIL"
		}
		p.row(mark, result.position(), result.Wanted(), result.Outcome(), result.label())
	}
	if len(r.Unfired) > 0 {
		p.row("Declared rules that no case fired: " + strings.Join(r.Unfired, ", "))
	}
	p.row(fmt.Sprintf("%d of %d cases passed", len(r.Results)-len(r.Misses()), len(r.Results)))
	return p.String()
}
