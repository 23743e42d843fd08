package plugintest

import (
	"fmt"
	"strings"
	"text/tabwriter"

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
	return plain.Line(plain.Shorten(strings.TrimPrefix(c.ID+": "+subject, ": "), 100))
}

// Wanted is the expected verdict, with the rule if the case names one.
func (r Result) Wanted() string { return plain.Line(strings.TrimSpace(r.Want + " " + r.Rule)) }

// Outcome is the actual verdict with its rules, or the error.
func (r Result) Outcome() string {
	if r.Err != nil {
		return plain.Line("error: " + r.Err.Error())
	}
	return plain.Line(strings.TrimSpace(r.Got + " " + strings.Join(r.Rules(), ",")))
}

// String is a table of expected against actual, then a summary.
func (r Report) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	// Writing to a strings.Builder cannot fail.
	_, _ = fmt.Fprintln(table, "\tLINE\tEXPECTED\tACTUAL\tCASE")
	for _, result := range r.Results {
		mark := "ok"
		if !result.OK() {
			mark = "FAIL"
		}
		_, _ = fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", mark, result.Line, result.Wanted(), result.Outcome(), result.label())
	}
	_ = table.Flush()
	if len(r.Unfired) > 0 {
		fmt.Fprintf(&out, "Declared rules that no case fired: %s\n", plain.Line(strings.Join(r.Unfired, ", ")))
	}
	fmt.Fprintf(&out, "%d of %d cases passed\n", len(r.Results)-len(r.Misses()), len(r.Results))
	return out.String()
}
