// Package search tells whether grep, ripgrep or Select-String would print anything from a file.
//
// The answer errs one way only: it may be yes for a search that prints nothing, but is never no
// for one that prints. What Go's regexp cannot express is widened, and so is what depends on the
// locale or on the version of the program.
package search

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Syntax is a language of patterns.
type Syntax uint8

// The syntaxes.
const (
	Basic    Syntax = iota // grep
	Extended               // grep -E
	Fixed                  // grep -F, rg -F, Select-String -SimpleMatch
	Perl                   // grep -P, rg -P
	Rust                   // rg
	DotNet                 // Select-String, which ignores case by default
)

// Query is a search. A line is selected if any of the patterns matches it.
type Query struct {
	Patterns   []string
	Syntax     Syntax
	IgnoreCase bool
	// SmartCase ignores case unless a pattern has a capital letter.
	SmartCase bool
	WholeWord bool
	WholeLine bool
	Invert    bool
	// Multiline lets a match, and a dot, span lines.
	Multiline bool
	// NullData ends lines at NUL bytes.
	NullData bool
	// OnlyMatching prints nothing for an empty match. Leave it off if context lines are printed.
	OnlyMatching bool
}

const (
	// maxPatterns bounds the bytes of all patterns together.
	maxPatterns = 32 << 10
	// maxProgram bounds the instructions that they compile to.
	maxProgram = 100_000
	// maxWork bounds instructions times bytes of content, which is what matching costs at worst.
	maxWork = 1 << 26
)

var errTooLarge = errors.New("the pattern is too large")

// Matcher is a compiled Query, safe for concurrent use. The zero value matches everything.
type Matcher struct {
	query Query
	// ascii is for lines of ASCII. other is for the rest, and leaves out word boundaries, since
	// the locale says which other characters are letters.
	ascii, other *regexp.Regexp
	// widened is set if ascii may match lines that the real search does not.
	widened bool
	size    int
	err     error
}

// Compile translates q. If it cannot, the Matcher matches everything, and its Err says why.
func Compile(q Query) Matcher {
	ascii, widened, err := translate(q, true)
	if err != nil {
		return Matcher{err: err}
	}
	other, _, _ := translate(q, false)
	m := Matcher{query: q, widened: widened}
	m.ascii, m.size, m.err = compile(ascii)
	if m.other = m.ascii; m.err == nil && other != ascii {
		m.other, _, m.err = compile(other)
	}
	return m
}

func compile(expression string) (*regexp.Regexp, int, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, 0, errTooLarge // a translation is well formed, so this is one of Go's limits
	}
	size := instructions(tree)
	if size > maxProgram {
		return nil, 0, errTooLarge
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, 0, errTooLarge
	}
	compiled.Longest() // so that an empty match never hides a longer one
	return compiled, size, nil
}

// instructions estimates the size of the program without building it.
func instructions(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(tree.Min, tree.Max, 1)
	}
	return min(size, maxProgram+1)
}

// Err says why the query could not be translated, or is nil. It never quotes the pattern.
func (m Matcher) Err() error { return m.err }

// Prints reports whether the search may print any part of content, the bytes of one file.
// Content that would take too long to search counts as printed.
func (m Matcher) Prints(content string) bool {
	if content == "" {
		return false
	}
	if m.ascii == nil || m.err != nil || len(content) > maxWork/m.size {
		return true
	}
	// grep searches the bytes. ripgrep and PowerShell follow a byte order mark, and may take
	// a carriage return for part of a line's end.
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), content)
	unix := strings.ReplaceAll(decoded, "\r\n", "\n")
	if m.query.Syntax == DotNet || m.query.Syntax == Fixed {
		unix = strings.ReplaceAll(unix, "\r", "\n")
	}
	return err != nil || m.printsAnyLine(content) ||
		decoded != content && m.printsAnyLine(decoded) || unix != decoded && m.printsAnyLine(unix)
}

func (m Matcher) printsAnyLine(content string) bool {
	if m.query.Multiline {
		return m.printsLine(content, len(content))
	}
	end := "\n"
	if m.query.NullData {
		end = "\x00"
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(content, end), end) {
		if m.printsLine(line, len(content)) {
			return true
		}
	}
	return false
}

func (m Matcher) printsLine(line string, total int) bool {
	pattern, widened := m.ascii, m.widened
	if strings.ContainsFunc(line, func(char rune) bool { return char >= utf8.RuneSelf }) {
		pattern, widened, line = m.other, true, bytesAsRunes(line)
	}
	switch {
	case m.query.Invert:
		return widened || !pattern.MatchString(line)
	case !pattern.MatchString(line):
		return false
	case !m.query.OnlyMatching:
		return true
	case len(line) > maxWork/m.size/total:
		return true // finding every match may read the line once for each of its bytes
	}
	for _, match := range pattern.FindAllStringIndex(line, -1) {
		if match[0] < match[1] {
			return true
		}
	}
	return false
}

// bytesAsRunes makes each byte a character, so that one expression can match as the C locale
// does, by bytes, and as a UTF-8 locale does, by sequences of them.
func bytesAsRunes(s string) string {
	var runes strings.Builder
	for i := range len(s) {
		runes.WriteRune(rune(s[i]))
	}
	return runes.String()
}
