package bash

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// maxMatched bounds a value that ${x#pattern} and the like search. A longer one becomes unknown.
const maxMatched = 1024

// transformed applies the operators that change a value.
func (in *interpreter) transformed(part *syntax.ParamExp, items []string, all bool) []string {
	var change func(string) (string, bool)
	switch {
	case part.Length:
		return []string{in.number(in.written(part))}
	case part.Slice != nil && all:
		if part.Param.Value == "@" || part.Param.Value == "*" {
			items = append([]string{in.variable("0").first()}, items...)
		}
		if start, end, ok := in.bounds(part.Slice, len(items)); ok {
			return items[start:end]
		}
		return items
	case part.Slice != nil:
		change = func(s string) (string, bool) {
			chars := []rune(s)
			start, end, ok := in.bounds(part.Slice, len(chars))
			return string(chars[start:end]), ok && text.Known(s)
		}
	case part.Repl != nil:
		_, pattern := in.joinedPattern(part.Repl.Orig)
		with := in.joined(part.Repl.With).Text
		change = func(s string) (string, bool) { return in.replace(s, pattern, with, part.Repl.All) }
	case part.Exp != nil && part.Exp.Op > syntax.AssignUnsetOrNull, part.Exp != nil && part.Exp.Op >= syntax.ErrorUnset && part.Exp.Op <= syntax.ErrorUnsetOrNull:
		_, pattern := in.joinedPattern(part.Exp.Word)
		change = func(s string) (string, bool) { return in.operate(part.Exp.Op, s, pattern) }
	default:
		return items
	}
	changed := make([]string, len(items))
	for i, item := range items {
		ok := len(item) <= maxMatched && in.report.Spend(1, len(item)*len(item)/4)
		if ok {
			changed[i], ok = change(item)
		}
		if !ok {
			changed[i] = in.report.Holes.New(text.Hole{Source: in.written(part), Feeds: in.report.Holes.Feeds(item), Origin: append(in.report.Holes.Origins(item), 0)[0]})
		}
	}
	return changed
}

func (in *interpreter) bounds(slice *syntax.Slice, length int) (start, end int, ok bool) {
	if end, ok = length, true; slice.Offset != nil {
		if start, ok = in.integer(slice.Offset); start < 0 {
			start += length
		}
	}
	if start < 0 || start > length {
		start = length
	}
	if slice.Length != nil {
		count, known := in.integer(slice.Length)
		if end, ok = start+min(count, length), ok && known; count < 0 {
			end = length + count
		}
	}
	return start, min(max(end, start), length), ok
}

func (in *interpreter) operate(op syntax.ParExpOperator, s, pattern string) (string, bool) {
	_, size := utf8.DecodeRuneInString(s)
	switch op {
	case syntax.UpperAll:
		return strings.ToUpper(s), true
	case syntax.LowerAll:
		return strings.ToLower(s), true
	case syntax.UpperFirst:
		return strings.Map(unicode.ToUpper, s[:size]) + s[size:], true
	case syntax.LowerFirst:
		return strings.Map(unicode.ToLower, s[:size]) + s[size:], true
	case syntax.OtherParamOps:
		if pattern == "P" {
			in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "${...@P} runs the commands in a variable"})
		}
		return "", false
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		suffix := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix
		if suffix && len(s) >= text.HoleSize && !text.Known(s[len(s)-text.HoleSize:]) {
			return s, true // what is removed comes off the unknown end
		}
		return trim(s, pattern, suffix, op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix), text.Known(pattern)
	}
	return s, true
}

func trim(s, pattern string, suffix, longest bool) string {
	for step := range len(s) + 1 {
		cut := step
		if suffix != longest {
			cut = len(s) - step
		}
		switch {
		case cut < len(s) && !utf8.RuneStart(s[cut]):
		case suffix && wildcard.Match(pattern, s[cut:]):
			return s[:cut]
		case !suffix && wildcard.Match(pattern, s[:cut]):
			return s[cut:]
		}
	}
	return s
}

// replace follows ${s/pattern/with} where the pattern is plain text.
func (in *interpreter) replace(s, pattern, with string, all bool) (string, bool) {
	if !text.Known(pattern) || wildcard.Index(pattern) >= 0 || !in.report.Spend(0, len(with)*len(s)) {
		return "", false
	}
	switch old := wildcard.Unquote(pattern); {
	case old == "":
	case all:
		return strings.ReplaceAll(s, old, with), true
	case pattern[0] == '#':
		if rest, ok := strings.CutPrefix(s, old[1:]); ok {
			return with + rest, true
		}
	case pattern[0] == '%':
		if rest, ok := strings.CutSuffix(s, old[1:]); ok {
			return rest + with, true
		}
	default:
		return strings.Replace(s, old, with, 1), true
	}
	return s, true
}
