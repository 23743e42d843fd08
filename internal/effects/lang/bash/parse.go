package bash

import (
	"fmt"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// carriageReturn stands in for that character, which the parser reads differently from Bash.
const carriageReturn = "\x1f"

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parse returns the statements before any syntax error, which Bash would run before it noticed.
func (in *interpreter) parse(source string) (statements []*syntax.Stmt, failure error) {
	if tooLong(source) {
		in.report.Fail(fmt.Errorf("the command is longer than %d KiB, not counting here-documents with a quoted delimiter; put it in a file", MaxCode>>10))
	}
	if !in.report.Spend(1, len(source)) {
		return nil, nil
	}
	parser := parsers.Get().(*syntax.Parser)
	for statement, err := range parser.StmtsSeq(strings.NewReader(strings.ReplaceAll(source, "\x00", ""))) {
		if failure = err; err != nil {
			break
		}
		statements = append(statements, statement)
	}
	parsers.Put(parser)
	return statements, failure
}

// findDocuments returns where the bodies of here-documents are: those that the parser saw, those
// inside quoted words, and those after a syntax error.
func findDocuments(source string, statements []*syntax.Stmt, complete bool) (bodies []text.Span) {
	if !strings.Contains(source, "<<") {
		return nil
	}
	span := func(node syntax.Node) text.Span {
		end := min(int(node.End().Offset()), len(source))
		return text.Span{Start: min(int(node.Pos().Offset()), end), End: end}
	}
	searched := 0
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Hdoc != nil {
				body := span(node.Hdoc)
				if node.ClosePos.IsValid() {
					body.End = max(body.Start, min(int(node.ClosePos.Offset())-1, len(source)))
				}
				bodies = append(bodies, body)
				return false
			}
		case *syntax.Word:
			if word := span(node); word.Start >= searched {
				bodies, searched = append(bodies, text.FindDocuments(source, word, false)...), word.End
			}
		}
		return true
	}
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
	if !complete {
		bodies = append(bodies, text.FindDocuments(source, text.Span{End: len(source)}, true)...)
	}
	return bodies
}

// hidesCode flags text that Bash would search for substitutions where the parser sees none:
// an array's subscript in a string, or an extended glob.
func (in *interpreter) hidesCode(s string) {
	if strings.Contains(s, "$(") || strings.Contains(s, "`") || strings.Contains(s, "<(") {
		in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "Bash may run a command hidden in " + text.Clip(s, 80)})
	}
}
