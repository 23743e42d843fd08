package bash

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expansion builds the fields of one word. The parser's own expander is not used for this,
// since it has no notion of text that is unknown.
type expansion struct {
	shell *interpreter
	// single says that the word is neither split nor globbed, as in an assignment.
	single bool
	// dots says that a glob's qualifier has it match hidden files.
	dots bool
	done []text.Word

	// The field being built, as text and as a pattern.
	text, pattern    strings.Builder
	started, globbed bool
}

// fields expands words as a command's arguments.
func (in *interpreter) fields(words ...*syntax.Word) []text.Word {
	done := make([]text.Word, 0, len(words))
	for _, word := range words {
		if plain, ok := plainText(word); ok {
			done = append(done, text.Word{Text: plain})
			continue
		}
		e := expansion{shell: in, done: done}
		private := in.private
		e.braces(word)
		for i := len(done); i < len(e.done); i++ {
			e.done[i].Private = in.private != private
		}
		done = e.done
	}
	if !in.report.Spend(len(done), 0) {
		return nil
	}
	return done
}

// plainText returns the text of a word that needs no expansion, as most do not.
func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) == 1 {
		switch part := word.Parts[0].(type) {
		case *syntax.Lit:
			return part.Value, !strings.ContainsAny(part.Value, `\*?[{~`+carriageReturn)
		case *syntax.SglQuoted:
			return part.Value, !part.Dollar
		}
	}
	return "", false
}

// joined expands a word into one piece of text.
func (in *interpreter) joined(word *syntax.Word) text.Word {
	joined, _ := in.joinedPattern(word)
	return joined
}

func (in *interpreter) joinedPattern(word *syntax.Word) (text.Word, string) {
	if word == nil {
		return text.Word{}, ""
	}
	e, private := expansion{shell: in, single: true}, in.private
	e.unquoted(word.Parts, false)
	return text.Word{Text: e.text.String(), Private: in.private != private}, e.pattern.String()
}

func (e *expansion) braces(word *syntax.Word) {
	split := syntax.Word{Parts: word.Parts}
	if !syntax.SplitBraces(&split) {
		e.word(word.Parts)
		return
	}
	for word, err := range expand.BracesSeq(nil, &split) {
		if err != nil {
			e.shell.report.Fail(fmt.Errorf("%w; use smaller braces", err))
		}
		if !e.shell.report.Spend(1, 0) {
			return
		}
		e.word(word.Parts)
	}
}

// word expands a word whose braces are done.
func (e *expansion) word(parts []syntax.WordPart) {
	if e.shell.report.Spend(1, 0) && !e.extended(parts) {
		e.unquoted(mergeLiterals(parts), false)
		e.endField()
	}
}

// mergeLiterals joins the pieces that brace expansion leaves, so that {~,x}/a starts with "~/".
func mergeLiterals(parts []syntax.WordPart) (merged []syntax.WordPart) {
	for _, part := range parts {
		if next, ok := part.(*syntax.Lit); ok && len(merged) > 0 {
			if last, ok := merged[len(merged)-1].(*syntax.Lit); ok {
				merged[len(merged)-1] = &syntax.Lit{Value: last.Value + next.Value}
				continue
			}
		}
		merged = append(merged, part)
	}
	return merged
}

// unquoted expands parts outside quotes. Inside ${x:-...} their literal text is split too.
func (e *expansion) unquoted(parts []syntax.WordPart, splitLiterals bool) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			rest := part.Value
			if i == 0 {
				rest = e.tilde(rest, len(parts) == 1)
			}
			if splitLiterals {
				e.addSplit(rest)
			} else {
				e.literal(rest)
			}
		case *syntax.SglQuoted:
			content := part.Value
			if part.Dollar {
				content, _ = expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
				e.shell.report.Unescaped(part.Value, content)
			}
			e.add(content)
		case *syntax.DblQuoted:
			e.started = e.started || len(part.Parts) == 0
			e.quoted(part.Parts, "$`\\\"")
		case *syntax.ExtGlob:
			e.shell.hidesCode(part.Pattern.Value)
			e.addPattern("*") // it matches no more than this
		default:
			e.substitute(part, false)
		}
	}
}

// quoted expands parts inside double quotes or a here-document, where a backslash only escapes some characters.
func (e *expansion) quoted(parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for rest := part.Value; rest != ""; {
				before, after, found := strings.Cut(rest, `\`)
				e.add(before)
				if rest = after; found && after != "" && strings.IndexByte(escaped, after[0]) >= 0 {
					e.add(after[:1])
					rest = after[1:]
				} else if found {
					e.add(`\`)
				}
			}
		case *syntax.DblQuoted:
			e.quoted(part.Parts, escaped)
		case *syntax.SglQuoted:
			e.add("'" + part.Value + "'")
		default:
			e.substitute(part, true)
		}
	}
}

func (e *expansion) substitute(part syntax.WordPart, quoted bool) {
	switch part := part.(type) {
	case *syntax.ParamExp:
		e.parameter(part, quoted)
	case *syntax.CmdSubst:
		e.addValue(e.shell.substitution(part), quoted)
	case *syntax.ArithmExp:
		e.shell.arithmetic(part)
		e.add(e.shell.number(e.shell.written(part)))
	case *syntax.ProcSubst:
		e.add(e.shell.process(part))
	default:
		e.shell.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "this kind of expansion is not followed"})
	}
}

// substitution returns the output of $(...).
func (in *interpreter) substitution(part *syntax.CmdSubst) string {
	output := in.capture(func() { in.subshell(func() { in.statements(part.Stmts) }) })
	if output.Private {
		in.private++
	}
	in.frame.approximate = in.frame.approximate || !printsPath(part.Stmts)
	content := strings.TrimRight(strings.ReplaceAll(output.Text, "\x00", ""), "\n")
	if len(content) == text.HoleSize && !text.Known(content) && in.report.Holes.At(content).Kind == text.Any {
		hole := in.report.Holes.At(content)
		return in.report.Holes.New(text.Hole{Source: in.written(part), Feeds: hole.Feeds, Origin: hole.Origin})
	}
	return content
}

// process evaluates <(...) or >(...), and returns the name that stands for it.
func (in *interpreter) process(part *syntax.ProcSubst) string {
	name := "/dev/fd/" + strconv.Itoa(63+in.descriptors)
	in.descriptors++
	output := in.capture(func() {
		in.subshell(func() {
			if part.Op == syntax.CmdOut {
				in.frame.input = &text.Stream{Text: text.Output(in.report.Holes.Feeds(in.frame.input.Text)), From: text.Pipe}
			}
			in.statements(part.Stmts)
		})
	})
	in.report.Wrote(in.place(), name, output, false)
	return name
}
