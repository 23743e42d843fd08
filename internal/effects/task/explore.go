package task

import (
	"maps"
	"slices"
	"strings"
)

// maxCombinations bounds the extra readings that only combine answers which were each tried before.
const maxCombinations = 32

// guesses answers, for one reading of a file, the conditions that are not known.
type guesses struct {
	// reversed holds the questions that get their less likely answer.
	reversed map[string]bool
	asked    []string
}

// guess answers a question, the same way each time.
func (g *guesses) guess(question string, likely bool) bool {
	g.asked = append(g.asked, question)
	return likely != g.reversed[question]
}

func (g *guesses) equal(a, b string) bool {
	if a == b || !isUnknown(a) && !isUnknown(b) || !mayBe(a, b) || !mayBe(b, a) {
		return a == b
	}
	return g.guess(min(a, b)+"\x00"+max(a, b), likely(a) == likely(b))
}

func (g *guesses) empty(s string) bool { return g.equal(strings.TrimSpace(s), "") }

// mayBe reports whether a partly known text may turn out to be another.
func mayBe(partial, other string) bool {
	if !isUnknown(partial) || isUnknown(other) {
		return true
	}
	if other == "" {
		return strings.TrimFunc(partial, func(char rune) bool { return isUnknownChar(char) || char == ' ' }) == ""
	}
	for _, part := range strings.FieldsFunc(partial, func(char rune) bool { return isUnknownChar(char) || char == ' ' }) {
		_, rest, found := strings.Cut(other, part)
		if other = rest; !found {
			return false
		}
	}
	return true
}

// explore reads a file with the likely answers, and then again until each condition has had both
// answers. Answers are combined while that is cheap, which covers all combinations of up to five.
func (p *planner) explore(read func(*guesses)) {
	needed, extra := []map[string]bool{{}}, []map[string]bool(nil)
	asked, queued := map[string]bool{}, map[string]bool{}
	for len(needed) > 0 || len(extra) > 0 && p.work < maxWork/8 {
		queue := &needed
		if len(needed) == 0 {
			queue = &extra
		}
		g := guesses{reversed: (*queue)[0]}
		*queue = (*queue)[1:]
		if read(&g); !p.spend(stepWork * len(g.asked)) {
			return
		}
		for _, question := range g.asked {
			if g.reversed[question] || asked[question] && (len(queued) >= maxCombinations || len(g.reversed) == 0) {
				continue
			}
			next := maps.Clone(g.reversed)
			next[question] = true
			key := strings.Join(slices.Sorted(maps.Keys(next)), "\x01")
			switch {
			case !p.spend(len(key) + stepWork*len(next)):
				return
			case !asked[question]:
				asked[question], needed = true, append(needed, next)
			case !queued[key]:
				queued[key], extra = true, append(extra, next)
			}
		}
	}
}
