package search

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxDepth bounds nested groups and stacked repeats.
	maxDepth = 100
	empty    = `(?:)`
	anyText  = `(?:.*)`
)

// translate returns q in Go's syntax, for text that went through bytesAsRunes.
func translate(q Query, boundaries bool) (expression string, widened bool, err error) {
	patterns, err := splitPatterns(q)
	if err != nil {
		return "", false, err
	}
	t := translator{Query: q, boundaries: boundaries, several: len(patterns) > 1}
	var choices []string
	add := func(fold bool) {
		for _, pattern := range patterns {
			t.rest, t.fold = pattern, fold
			choices = append(choices, t.alternatives())
		}
	}
	// Ignoring case narrows [^a], so smart case tries both ways.
	if add(q.IgnoreCase); q.SmartCase && !t.capital {
		add(!q.IgnoreCase)
	}
	expression = "(?:" + strings.Join(choices, "|") + ")"
	if q.WholeLine && q.WholeWord { // programs differ on which wins
		q.WholeLine = false
	}
	if q.WholeLine {
		expression = "^" + expression + "$"
	} else if q.WholeWord {
		expression = `(?:^|\W)` + expression + `(?:\W|$)`
	}
	return "(?ms)" + expression, t.widened || q.SmartCase || q.WholeWord || q.Multiline || q.NullData, t.err
}

// splitPatterns checks the patterns, and makes each line of one a pattern where grep does.
func splitPatterns(q Query) ([]string, error) {
	all := strings.Join(q.Patterns, "\n")
	switch {
	case len(q.Patterns) == 0 || q.Syntax > DotNet:
		return nil, errors.New("the pattern is not known")
	case len(all) > maxPatterns:
		return nil, errTooLarge
	case strings.ContainsFunc(all, func(char rune) bool { return 0xD0000 <= char && char <= 0xDFFFD }):
		return nil, errors.New("part of the pattern is only known at run time")
	case !utf8.ValidString(all):
		return nil, errors.New("the pattern is not UTF-8")
	case q.Multiline || q.Syntax == Rust || q.Syntax == DotNet:
		return q.Patterns, nil
	}
	lines := strings.Split(all, "\n")
	if q.Syntax == Perl && len(lines) > len(q.Patterns) {
		return nil, errors.New("the pattern has several lines")
	}
	return lines, nil
}

// translator reads patterns. Each part that it returns is a unit that a repeat can follow.
type translator struct {
	Query
	boundaries bool // whether word boundaries are kept
	several    bool // whether there is more than one pattern

	rest    string
	depth   int
	fold    bool // whether case is ignored here
	quoting bool // between \Q and \E

	capital bool // a capital letter was seen
	widened bool
	err     error
}

// fail gives up on the pattern, which ends every loop.
func (t *translator) fail(what string) string {
	if t.err == nil {
		t.err = errors.New("the pattern has " + what)
	}
	t.rest = ""
	return empty
}

func (t *translator) widen(part string) string {
	t.widened = true
	return part
}

func (t *translator) posix() bool { return t.Syntax == Basic || t.Syntax == Extended }

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	char, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		t.fail("an unfinished escape or bracket")
	}
	t.rest = t.rest[size:]
	return char
}

// at reports whether an operator comes next. Basic syntax puts a backslash before most.
func (t *translator) at(operator string) bool {
	return t.Syntax != Fixed && !t.quoting && strings.HasPrefix(t.rest, t.spell(operator))
}

func (t *translator) takeOperator(operator string) bool {
	return t.at(operator) && t.take(t.spell(operator))
}

func (t *translator) spell(operator string) string {
	if t.Syntax == Basic && operator != "*" {
		return `\` + operator
	}
	return operator
}

func (t *translator) atBranchEnd() bool { return t.rest == "" || t.at("|") || t.depth > 0 && t.at(")") }

func (t *translator) alternatives() string {
	t.quoting = false
	branches := []string{t.branch()}
	for t.takeOperator("|") {
		branches = append(branches, t.branch())
	}
	return strings.Join(branches, "|")
}

func (t *translator) branch() string {
	var parts strings.Builder
	if t.Syntax == Basic && t.take("^") { // elsewhere it is a plain character
		parts.WriteString("^")
	}
	for first := true; !t.atBranchEnd(); first = false {
		parts.WriteString(t.repeats(t.atom(first)))
	}
	return parts.String()
}

func (t *translator) atom(first bool) string {
	switch {
	case t.quoting:
		return t.quoted()
	case t.Syntax == Fixed:
		return t.plain()
	case t.takeOperator("("):
		return t.group(first)
	case t.at(")") && (t.Syntax != Extended || t.WholeWord || t.WholeLine):
		return t.fail("an unmatched parenthesis")
	case t.at("*") || t.at("+") || t.at("?"):
		return t.strayRepeat()
	case t.at("{") && (t.Syntax == Basic || t.looksLikeInterval()):
		return t.fail("a count that repeats nothing")
	case t.Syntax == Extended && first && t.take("{"):
		return t.widen(`(?:\{?)`) // one of GNU grep's two matchers skips it
	case t.take("."):
		return everything().expression()
	case t.take("["):
		return t.bracket()
	case t.take(`\`):
		return t.escape()
	case t.Syntax != Basic && t.take("^"):
		return t.anchor("^")
	case t.take("$"):
		if t.Syntax != Basic || t.atBranchEnd() {
			return t.anchor("$")
		}
		if t.rest[0] == ')' || t.rest[0] == '|' {
			return t.widen(`(?:\$|$)`) // GNU grep's two matchers differ
		}
		return `\$`
	}
	return t.plain()
}

func (t *translator) plain() string {
	char := t.next()
	t.capital = t.capital || 'A' <= char && char <= 'Z'
	if char >= utf8.RuneSelf && t.atRepeat() {
		return set{other: true}.or(t.literal(char)) // the C locale repeats only its last byte
	}
	return t.literal(char)
}

func (t *translator) quoted() string {
	if t.quoting = !t.take(`\E`); !t.quoting || t.rest == "" {
		return t.anchor(empty)
	}
	char := t.next()
	t.quoting = !t.take(`\E`)
	return t.literal(char)
}

// literal matches one character, in each of its cases if case is ignored.
func (t *translator) literal(char rune) string {
	cases := []rune{char}
	if t.fold {
		for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		if strings.ContainsRune("iIİı", char) { // Unicode's folding keeps these apart, but locales do not
			cases = append(cases, []rune("iIİı")...)
		}
		t.widened = t.widened || char >= utf8.RuneSelf
	}
	slices.Sort(cases)
	var choices []string
	for _, one := range slices.Compact(cases) {
		choices = append(choices, quoteBytes(string(one)))
	}
	return "(?:" + strings.Join(choices, "|") + ")"
}

// anchor returns a part that matches no text. Programs differ on what repeating one means.
func (t *translator) anchor(part string) string {
	if t.atRepeat() {
		return t.fail("a repeated anchor")
	}
	return part
}

// group reads what follows an opening parenthesis.
func (t *translator) group(first bool) string {
	if t.depth == maxDepth {
		return t.fail("too many nested groups")
	}
	outerFold, kind := t.fold, ":"
	if !t.posix() && t.take("?") {
		if kind = t.groupKind(); kind == ")" {
			if t.several && t.depth == 0 {
				return t.fail("a flag that may reach the next pattern")
			}
			return t.anchor(empty)
		}
	}
	t.depth++
	inner := "(?:" + t.alternatives() + ")"
	if !t.takeOperator(")") {
		return t.fail("an unmatched parenthesis")
	}
	t.depth--
	t.fold = outerFold
	// What a pattern looks for just outside its own ends may as well be part of the match.
	atEdge := t.depth == 0 && !t.WholeLine && !t.WholeWord && (kind == "<=" && first || kind == "=" && t.atBranchEnd())
	switch {
	case kind == ":":
		return inner
	case kind == ">" || atEdge:
		return t.widen(inner)
	}
	return t.widen(empty)
}

// groupKind reads what follows "(?". It returns ":" for a plain group and ")" for flags alone.
func (t *translator) groupKind() string {
	for _, kind := range []string{"=", "!", "<=", "<!", ">"} {
		if t.take(kind) {
			return kind
		}
	}
	if t.take("P<") || t.take("<") || t.take("'") {
		t.rest = strings.TrimLeftFunc(t.rest, func(char rune) bool { return char == '_' || unicode.In(char, unicode.L, unicode.N) })
		if !t.take(">") && !t.take("'") {
			t.fail("a group name that is not understood")
		}
		return ":"
	}
	for on := true; t.err == nil; {
		switch flag := t.next(); flag {
		case ':', ')':
			return string(flag)
		case '-':
			on = false
		case 'i':
			t.fold = on
		case 'm', 's', 'n', 'u', 'U': // the translation is already the wider reading of each
		default:
			t.fail("a kind of group that is not understood")
		}
	}
	return ":"
}
