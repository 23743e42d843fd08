package search

import (
	"strconv"
	"strings"
)

// maxCount is the largest count that is kept. A larger one is widened to "at least".
const maxCount = 500

func (t *translator) atRepeat() bool {
	return t.at("*") || t.at("+") || t.at("?") || t.at("{") && (t.Syntax == Basic || t.looksLikeInterval())
}

// looksLikeInterval reports whether some program takes the brace that comes next for a count.
func (t *translator) looksLikeInterval() bool {
	rest := strings.TrimLeft(t.rest[1:], "0123456789, \t")
	return strings.HasPrefix(rest, "}") && strings.TrimSpace(t.rest[1:len(t.rest)-len(rest)]) != ""
}

// repeats applies to part each repeat that follows it.
func (t *translator) repeats(part string) string {
	for stacked := 0; t.atRepeat(); stacked++ {
		if stacked == maxDepth {
			return t.fail("too many repeats in a row")
		}
		t.take(`\`)
		repeat := string(t.next())
		if repeat == "{" {
			repeat = t.interval()
		}
		part = "(?:" + part + repeat + ")"
		// Laziness does not change whether a line matches. Possessiveness only narrows it.
		if !t.posix() && !t.take("?") && t.Syntax == Perl && t.take("+") {
			t.widened = true
		}
	}
	return part
}

// interval reads what follows an opening brace.
func (t *translator) interval() string {
	counts, rest, closed := strings.Cut(t.rest, t.spell("}"))
	t.rest = rest
	from, to, ranged := strings.Cut(counts, ",")
	if !ranged {
		to = from
	} else if from == "" && t.posix() {
		from = "0"
	}
	least, badFrom := strconv.ParseUint(from, 10, 31)
	most, badTo := strconv.ParseUint(to, 10, 31)
	switch {
	case !closed || badFrom != nil || to != "" && (badTo != nil || most < least):
		t.fail("a count that is not understood")
		return ""
	case to == "" || most > maxCount:
		t.widened = t.widened || max(least, most) > maxCount
		return "{" + strconv.FormatUint(min(least, maxCount), 10) + ",}"
	}
	return "{" + strconv.FormatUint(least, 10) + "," + strconv.FormatUint(most, 10) + "}"
}

// strayRepeat reads a repeat with nothing before it, as in "*.js".
func (t *translator) strayRepeat() string {
	t.take(`\`)
	char := t.literal(t.next())
	switch {
	case t.Syntax == Basic:
		return char
	case t.Syntax == Extended && !t.atRepeat() && !t.at(")"):
		return t.widen("(?:" + char + "?)") // ignored, or a plain character
	}
	return t.fail("a repeat of nothing")
}
