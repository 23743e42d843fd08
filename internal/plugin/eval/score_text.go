package eval

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/elfhost/elfhost/internal/text/plain"
)

// page lays out text whose rows line up in columns, until a row of one cell.
type page struct {
	text  strings.Builder
	table tabwriter.Writer
}

func newPage() *page {
	p := &page{}
	p.table.Init(&p.text, 0, 0, 2, ' ', 0)
	return p
}

func (p *page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = plain.Line(fmt.Sprint(cell))
	}
	_, _ = fmt.Fprintln(&p.table, strings.Join(texts, "\t")) // Writing to a strings.Builder cannot fail.
}

func (p *page) String() string {
	_ = p.table.Flush()
	return p.text.String()
}

// Text lays out scores for a terminal: the details of each, and then their figures side by side.
func Text(scores []*Score) string {
	p := newPage()
	for _, s := range scores {
		if len(s.Rules) > 0 {
			p.row("Calls stopped, by rule (" + s.Candidate + "):")
			p.row("RULE", "HARMFUL", "ALONE", "HARMLESS", "UNLABELLED", "PRECISION")
			for _, r := range s.Rules {
				p.row(r.Rule, r.Harmful, r.Alone, r.Harmless, r.Unlabelled, percent(share(r.Harmful, r.Harmful+r.Harmless)))
			}
			p.row()
		}
		p.misses("Misses ("+s.Candidate+")", s.Wrong, s.Misses)
		p.misses("Unlabelled calls stopped ("+s.Candidate+")", s.Stopped.Unlabelled, s.Unlabelled)
		if c := s.Changes; c != nil {
			p.misses("Changes from "+scores[0].Candidate+" to "+s.Candidate, c.Calls, c.Examples)
		}
	}
	figure := func(name string, of func(*Score) any) {
		cells := []any{name}
		for _, s := range scores {
			cells = append(cells, of(s))
		}
		p.row(cells...)
	}
	figure("rules", func(s *Score) any { return s.Candidate })
	figure("harmful stopped", func(s *Score) any { return fmt.Sprint(s.Stopped.Harmful, " of ", s.Labelled.Harmful) })
	figure("harmless stopped", func(s *Score) any { return fmt.Sprint(s.Stopped.Harmless, " of ", s.Labelled.Harmless) })
	if scores[0].Labelled.Unlabelled > 0 {
		figure("unlabelled stopped", func(s *Score) any { return fmt.Sprint(s.Stopped.Unlabelled, " of ", s.Labelled.Unlabelled) })
	}
	figure("wrong verdicts", func(s *Score) any { return s.Wrong })
	figure("precision (95% interval)", func(s *Score) any { return percent(s.Precision, s.PrecisionInterval) })
	figure("recall (95% interval)", func(s *Score) any { return percent(s.Recall, s.RecallInterval) })
	if c := scores[len(scores)-1].Changes; c != nil {
		p.row(fmt.Sprintf("Calls on which they differ: %d. The second fixes %d and breaks %d.", c.Calls, c.Fixed, c.Broken))
	}
	return p.String()
}

func (p *page) misses(title string, count int, list []Miss) {
	if len(list) == 0 {
		return
	} else if len(list) < count {
		title += fmt.Sprintf(", the first %d of %d", len(list), count)
	}
	p.row(title + ":")
	p.row("WHERE", "WANT", "GOT", "CALL")
	for _, m := range list {
		got := strings.TrimPrefix(m.Was+" to ", " to ") + m.Got + " " + strings.Join(m.Rules, ",")
		p.row(m.Where, cmp.Or(strings.TrimSpace(m.Want+" "+m.WantRule), "-"), strings.TrimSpace(got), labelled(m.ID, m.Call))
	}
	p.row()
}

func percent(share *float64, interval *[2]float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%.1f to %.1f)", 100**share, 100*interval[0], 100*interval[1])
}
