package bash

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// extended expands a word as the plain globs that its first extended glob stands for, and reports
// whether it has one. They match at least what the extended glob does.
func (e *expansion) extended(parts []syntax.WordPart) bool {
	at := slices.IndexFunc(parts, func(part syntax.WordPart) bool { _, ok := part.(*syntax.ExtGlob); return ok })
	if at < 0 || !e.shell.report.Enter() {
		return false
	}
	defer e.shell.report.Leave()
	glob := parts[at].(*syntax.ExtGlob)
	if e.shell.hidesCode(glob.Pattern.Value); at == len(parts)-1 && e.qualified(parts[:at], glob) {
		return true
	}
	for _, choice := range plainChoices(glob) {
		word, err := syntax.NewParser().Parse(strings.NewReader(": ''"+choice), "")
		if err != nil || len(word.Stmts) != 1 || len(argsOf(word.Stmts[0])) != 2 {
			e.shell.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "the extended glob " + e.shell.written(glob) + " is not followed"})
			continue
		}
		e.word(slices.Concat(parts[:at], argsOf(word.Stmts[0])[1].Parts[1:], parts[at+1:]))
	}
	return true
}

func plainChoices(glob *syntax.ExtGlob) (choices []string) {
	if glob.Op == syntax.GlobExcept {
		return []string{"*"}
	}
	if glob.Op == syntax.GlobZeroOrOne || glob.Op == syntax.GlobZeroOrMore {
		choices = []string{""}
	}
	depth, start, list := 0, 0, glob.Pattern.Value+"|"
	for i, char := range list {
		switch {
		case char == '(':
			depth++
		case char == ')':
			depth--
		case char == '|' && depth == 0:
			choices = append(choices, list[start:i])
			if start = i + 1; glob.Op == syntax.GlobZeroOrMore || glob.Op == syntax.GlobOneOrMore {
				choices = append(choices, choices[len(choices)-1]+"@("+glob.Pattern.Value+")*") // twice or more
			}
		}
	}
	return choices
}

func argsOf(statement *syntax.Stmt) []*syntax.Word {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		return call.Args
	}
	return nil
}
