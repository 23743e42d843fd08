package replay

import (
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/internal/text/plain"
)

// String lays the report out for a terminal.
func (r *Report) String() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(plain.Line(fmt.Sprintf(format, args...)) + "\n") }
	examples := func(sample Sample) {
		for _, example := range sample.Examples {
			line("      %s", strings.TrimSuffix(example.Where+": "+example.Call, ": "))
			if example.Reason != "" {
				line("        %s", example.Reason)
			}
		}
	}
	line("%s", strings.TrimSpace(strings.Join([]string{r.Plugin, r.Version, r.Digest, r.Config}, " ")))
	line("calls judged: %d, objected to: %d", r.Calls, r.Objections)
	if r.Calls == 0 {
		line("no difference, but there were no calls to judge")
	} else if r.Changed() == 0 {
		line("no difference")
	}
	for _, part := range []struct {
		kind  Kind
		count int
	}{{NewlyStopped, r.NewlyStopped}, {NewlyPassed, r.NewlyPassed}, {Regraded, r.Regraded}} {
		if part.count > 0 {
			line("%s: %d", strings.ReplaceAll(string(part.kind), "_", " "), part.count)
		}
		for _, change := range r.Changes {
			if change.Kind == part.kind {
				line("  %d  %s (%s to %s)", change.Count, change.Rule, change.From, change.To)
				examples(change.Sample)
			}
		}
	}
	if len(r.Caveats) > 0 {
		line("not judged exactly: %d, not judged at all: %d", r.Inexact, r.Skipped)
	}
	for _, caveat := range r.Caveats {
		line("  %d  %s", caveat.Count, caveat.Cause)
		examples(caveat.Sample)
	}
	return out.String()
}
