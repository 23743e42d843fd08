package powershell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
)

func (in *interpreter) operation(node *syntax.Operation) value {
	first := in.evaluate(node.Operands[0])
	switch operator := node.Operator; {
	case operator == "?":
		return in.either(2, func(i int) value { return in.evaluate(node.Operands[1+i]) })
	case len(node.Operands) == 1:
		return in.unary(node, first)
	case operator == "-and" || operator == "-or" || operator == "??":
		var second value
		in.maybe(func() { second = in.evaluate(node.Operands[1]) })
		return in.binary(node, operator, first, second)
	}
	return in.binary(node, node.Operator, first, in.evaluate(node.Operands[1]))
}

func (in *interpreter) unary(node *syntax.Operation, operand value) value {
	if node.Operator == "++" || node.Operator == "--" {
		in.assign(node.Operands[0], one(in.hole(text.Name, in.written(node.Operands[0]))))
	}
	return in.each(operand, func(items list) value {
		switch n, known := integer(items); {
		case node.Operator == "-" && known:
			return whole(-n)
		case node.Operator == "-join":
			return one(in.joinExactly(node, items, ""))
		case strings.HasSuffix(node.Operator, "split"):
			return in.split(node, items, list{{text: `\s+`}}, false)
		}
		return in.harmless(node)
	})
}

// joinExactly joins items, unless their order is unknown.
func (in *interpreter) joinExactly(node syntax.Node, items list, separator string) item {
	joined := in.join(items, separator)
	if flat := in.flatten(in.elements(items)); len(flat) > 1 && !in.elements(items).exact() && strings.TrimSpace(separator) == separator {
		private := joined.private
		joined = in.hole(text.Any, in.written(node), flat)
		joined.private = private
	}
	return joined
}

// maxRange is the longest range whose numbers are followed one by one.
const maxRange = 16

func (in *interpreter) binary(node syntax.Node, operator string, left, right value) value {
	sensitive := strings.HasPrefix(operator, "-c") && operator != "-contains"
	if name := strings.TrimLeft(operator, "-ci"); name == "replace" || name == "split" {
		operator = name
	}
	return in.combine([]value{left, right}, func(picked []list) value {
		a, b := picked[0], picked[1]
		switch operator {
		case "??":
			return in.coalesce(a, b)
		case "+":
			return in.add(node, a, b)
		case "*":
			if len(a) != 1 || a[0].kind != number && !in.isHarmless(a[0]) {
				return in.unknown(node, a)
			}
		case "..":
			return in.count(node, a, b)
		case "-f":
			return in.format(node, a, b)
		case "-join":
			return one(in.joinExactly(node, a, in.join(b, " ").text))
		case "replace":
			return in.replace(node, a, b, sensitive)
		case "split":
			return in.split(node, a, b, sensitive)
		case "-as":
			if name, ok := b.known(); ok {
				return in.convert(node, class(name), a)
			}
			in.unseen(node)
			return in.unknown(node, a)
		}
		if elements := in.elements(a); filters().MatchString(operator) && (len(elements) > 1 || len(elements) == 1 && (elements[0].many || elements[0].listed)) {
			return value{in.chosen(elements)}
		}
		if same, ok := sameWord(a, b); ok && in.frame.source.onDisk && (operator == "-eq" || operator == "-ne") {
			return truth(same == (operator == "-eq"))
		}
		return in.harmless(node)
	})
}

// sameWord compares two values, if each is a known word of letters, which PowerShell would not convert.
func sameWord(a, b list) (same, ok bool) {
	isWord := func(l list) bool {
		return len(l) == 1 && l[0].kind == plain && l.exact() && strings.Trim(strings.ToLower(l[0].text), "abcdefghijklmnopqrstuvwxyz-") == ""
	}
	ok = isWord(a) && isWord(b)
	return ok && strings.EqualFold(a[0].text, b[0].text), ok
}

// filters matches the comparisons that, given an array, return the elements that pass.
var filters = lazy.Regexp(`^-[ci]?(eq|ne|[gl][te]|(not)?(like|match))$`)

// isHarmless reports whether an item is an unknown number, date or the like, and nothing else.
func (in *interpreter) isHarmless(it item) bool {
	return len(it.text) == text.HoleSize && !text.Known(it.text) && in.report.Holes.At(it.text).Kind == text.Name
}

// staysHarmless reports whether a date or a number that is formatted or padded with args is still a harmless name.
func (in *interpreter) staysHarmless(args list) bool {
	return !slices.ContainsFunc(in.flatten(args), func(it item) bool {
		known, ok := list{it}.known()
		return !in.isHarmless(it) && (!ok || strings.ContainsAny(known, `/\~*`) || strings.Contains(known, "..") || strings.HasPrefix(known, "."))
	})
}

func (in *interpreter) coalesce(a, b list) value {
	switch {
	case len(a) == 0:
		return value{b}
	case a.exact():
		return value{a}
	}
	return in.unite(value{a}, value{b})
}

// add follows +, which adds numbers, joins texts, and extends arrays and tables.
func (in *interpreter) add(node syntax.Node, a, b list) value {
	if len(a) != 1 || a[0].listed || a[0].kind > object {
		if len(a) == 1 && len(b) == 1 && a[0].kind == table && b[0].kind == table && !a[0].listed {
			return one(in.addTables(a[0].contents, b[0].contents))
		}
		if len(a) == 0 {
			return value{b}
		}
		return in.asArray(in.concat(value{in.elements(a)}, value{in.elements(b)}))
	}
	x, isInteger := integer(a)
	if y, alsoInteger := integer(b); a[0].kind == number && isInteger && alsoInteger {
		return whole(x + y)
	} else if a[0].kind == number || in.isHarmless(a[0]) && len(b) == 1 && b[0].kind == number {
		return in.harmless(node)
	}
	joined := one(in.join(list{a[0], in.join(b, " ")}, ""))
	if a[0].many && (len(b) != 1 || b[0].many || b[0].kind != plain || !strings.ContainsAny(b[0].text[:min(1, len(b[0].text))], `/\.`)) {
		return in.unite(joined, in.concat(value{a}, value{b})) // what is unknown may be an array
	}
	return joined
}

func (in *interpreter) addTables(tables ...*contents) item {
	sum := newTable()
	for _, part := range tables {
		for _, name := range part.names {
			sum.contents.define(name, part.fields[strings.ToLower(name)])
		}
		sum.contents.open = sum.contents.open || part.open
		in.report.Spend(len(part.names), 0)
	}
	return sum
}

// count follows "..".
func (in *interpreter) count(node syntax.Node, from, to list) value {
	first, known := integer(from)
	last, alsoKnown := integer(to)
	switch {
	case len(from) == 1 && from[0].kind == plain && text.Known(from[0].text): // letters
		return in.unknown(node)
	case !known || !alsoKnown || last < first || last-first >= maxRange:
		return value{in.harmless(node)[0].some()}
	}
	var numbers list
	for n := first; n <= last; n++ {
		numbers = append(numbers, whole(n)[0]...)
	}
	return value{numbers}
}

var placeholder = lazy.Regexp(`\{\{|\}\}|\{(\d+)([,:][^{}]*)?\}`)

// format follows -f.
func (in *interpreter) format(node syntax.Node, template, args list) value {
	result := in.join(template, " ")
	result.text = placeholder().ReplaceAllStringFunc(result.text, func(match string) string {
		parts := placeholder().FindStringSubmatch(match)
		n, err := strconv.Atoi(parts[1])
		switch {
		case parts[1] == "":
			return match[:1]
		case err != nil || n >= len(args) || len(args) > 1 && args[0].merged:
			return in.hole(text.Any, in.written(node), args).text
		case parts[2] != "" && (args[n].kind == number || in.isHarmless(args[n])) && !strings.ContainsAny(parts[2], `/\`):
			return in.harmless(node)[0][0].text
		}
		arg := in.join(args[n:n+1], " ")
		result.private = result.private || arg.private
		return arg.text
	})
	return one(result)
}

// maxPattern bounds a regular expression that is tried, and maxSubject the text that it is tried on.
const (
	maxPattern = 256
	maxSubject = 8 << 10
)

// pattern compiles a regular expression, if it is known and means the same in Go.
func (in *interpreter) pattern(items list, sensitive bool) *regexp.Regexp {
	source, known := items.known()
	if !known || len(source) > maxPattern || strings.Contains(source, "{") || !in.report.Spend(10, 0) {
		return nil
	}
	if !sensitive {
		source = "(?i)" + source
	}
	compiled, _ := regexp.Compile(source)
	return compiled
}

// transform returns what change makes of each item that is known text. Any other becomes unknown.
func (in *interpreter) transform(node syntax.Node, items list, change func(string) ([]string, bool)) value {
	return in.eachItem(in.flatten(items), func(it item) value {
		if old, known := (list{it}).known(); known && len(old) <= maxSubject && in.report.Spend(0, len(old)*smallCost) {
			if texts, ok := change(old); ok && in.report.Spend(0, len(texts)*smallCost) {
				changed := make(list, len(texts))
				for i, piece := range texts {
					in.report.Spend(0, len(piece))
					changed[i] = item{text: piece, private: it.private}
				}
				return value{changed}
			}
		}
		return in.unknown(node, list{it})
	})
}

func (in *interpreter) replace(node syntax.Node, items, args list, sensitive bool) value {
	in.runBlocks(args, nil)
	compiled := in.pattern(args[:min(1, len(args))], sensitive)
	with, known := append(slices.Clip(args), item{}, item{})[1:2].known()
	return in.transform(node, items, func(old string) ([]string, bool) {
		if compiled == nil || !known || strings.Contains(with, "$") || len(with) > maxPattern {
			return nil, false
		}
		return []string{compiled.ReplaceAllLiteralString(old, with)}, true
	})
}

func (in *interpreter) split(node syntax.Node, items, args list, sensitive bool) value {
	in.runBlocks(args, nil)
	compiled := in.pattern(args, sensitive)
	return in.transform(node, items, func(old string) ([]string, bool) {
		if compiled == nil || compiled.NumSubexp() > 0 {
			return nil, false
		}
		return compiled.Split(old, -1), true
	})
}
