// Package syntax parses PowerShell 7.
//
// It is strict: it refuses what PowerShell refuses, and also a few rare forms that PowerShell
// accepts, so a tree that it returns without an error holds every command in the text.
// The suite in e2e/powershell checks that against PowerShell's own parser.
package syntax

import (
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// Limits on one text.
const (
	// MaxDepth bounds the nesting of statements and expressions.
	MaxDepth = 200
	// MaxNodes bounds the size of the tree.
	MaxNodes = 200_000
	// maxChain bounds a run of operators or members, each of which deepens the tree.
	maxChain = 1000
)

// Script is a parsed text.
type Script struct {
	Block *Block
	// HereStrings are the bodies of those. After an error they are found by their look alone.
	HereStrings []Span
}

// Error says why and where a text was refused.
type Error struct {
	Message string
	Offset  int
	// Limit says that the text is too large, and not wrong.
	Limit bool
}

// Parse parses a script. After an error, the script holds the statements that came before it.
func Parse(source string) (script *Script, failure *Error) {
	script = &Script{Block: &Block{Span: Span{0, len(source)}}}
	p := &parser{source: source, progress: &progress{script: script, enums: map[string]bool{}}}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			failure, script.HereStrings = cause, append(script.HereStrings, FindHereStrings(source)...)
		default:
			panic(cause)
		}
	}()
	if at := strings.IndexByte(source, 0); at >= 0 {
		p.at = at
		p.fail("a NUL character")
	}
	p.accept("\ufeff")
	p.usings(script.Block)
	p.blockBody(script.Block)
	if !p.done() {
		p.unexpected()
	}
	return script, nil
}

var hereString = lazy.Regexp(`(?s)@['‘-‛][^\S\r\n]*[\r\n](.*?)(?:[\r\n]['‘-‛]@|$)|@["“-„][^\S\r\n]*[\r\n](.*?)(?:[\r\n]["“-„]@|$)`)

// FindHereStrings returns what look like the bodies of here-strings, in text that could not be parsed.
func FindHereStrings(source string) (bodies []Span) {
	for _, match := range hereString().FindAllStringSubmatchIndex(source, -1) {
		bodies = append(bodies, Span{max(match[2], match[4]), max(match[3], match[5])})
	}
	return bodies
}

type parser struct {
	*progress
	source string
	at     int
	// origin, in the parser of a subexpression inside a string, maps its offsets to the whole text's.
	origin func(int) int
	// noCommas says that a comma ends an expression, as it does between a method's arguments.
	noCommas bool
	// inFinally says that no jump may leave the current block; loops counts those inside it.
	inFinally bool
	loops     int
}

// progress is shared with the parsers of subexpressions.
type progress struct {
	script       *Script
	depth, nodes int
	enums        map[string]bool
}

func (p *parser) offset(at int) int {
	if p.origin != nil {
		return p.origin(at)
	}
	return at
}

// span returns the span of a new node, which ends here.
func (p *parser) span(start int) Span {
	if p.nodes++; p.nodes > MaxNodes {
		p.exceed("has more than %d parts; split it", MaxNodes)
	}
	return Span{p.offset(start), p.offset(p.at)}
}

func (p *parser) fail(format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...), Offset: p.offset(p.at)})
}

func (p *parser) exceed(format string, limit int) {
	panic(&Error{Message: fmt.Sprintf(format, limit), Offset: p.offset(p.at), Limit: true})
}

func (p *parser) unexpected() {
	if p.done() {
		p.fail("the text ends too early")
	}
	p.fail("unexpected %q", p.peek())
}

// nest goes one level deeper, and returns the way back.
func (p *parser) nest() func() {
	if p.depth++; p.depth > MaxDepth {
		p.exceed("is nested more than %d levels deep; flatten it", MaxDepth)
	}
	return func() { p.depth-- }
}

// lengthen counts one more link in a run of operators or members.
func (p *parser) lengthen(links int) {
	if links > maxChain {
		p.exceed("has more than %d operators in a row; split it", maxChain)
	}
}

// commas sets whether a comma makes an array, and returns the way back.
func (p *parser) commas(allowed bool) func() {
	outer := p.noCommas
	p.noCommas = !allowed
	return func() { p.noCommas = outer }
}

// distinct refuses a name that is already in seen, in any letter case.
func (p *parser) distinct(seen map[string]bool, name, what string) {
	if name = strings.ToLower(name); seen[name] {
		p.fail("the same %s twice", what)
	}
	seen[name] = true
}
