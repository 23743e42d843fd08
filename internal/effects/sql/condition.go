package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// unbounded reports whether a DELETE or UPDATE has no WHERE, or one that may hold for every row.
func unbounded(ts tokens) bool {
	return mayAlwaysHold(ts.after("where").before("returning", "order", "limit", "option", "settings", "if"))
}

// truth is what a condition is for all rows. Both are set for a constant that was not worked out,
// and neither for a condition that depends on the row.
type truth struct{ always, never bool }

func known(value bool) truth { return truth{value, !value} }

func mayAlwaysHold(condition tokens) bool { return len(condition) == 0 || evaluate(condition).always }

func evaluate(ts tokens) truth {
	if parts := ts.split("or"); len(parts) > 1 {
		return combine(parts, false)
	}
	if parts := splitAnd(ts); len(parts) > 1 {
		return combine(parts, true)
	}
	if rest := ts.skip("not", "!"); len(rest) < len(ts) {
		result := evaluate(rest)
		if (len(ts)-len(rest))%2 == 1 {
			result.always, result.never = result.never, result.always
		}
		return result
	}
	if len(ts) == 1 && ts[0].is("(") && !ts[0].inner.at(0).is("select", "with") {
		return evaluate(ts[0].inner)
	}
	result := comparison(ts)
	// In MySQL || is OR. Elsewhere it joins strings, and the first part is then a bare value.
	if parts := ts.split("||"); len(parts) > 1 && !slices.ContainsFunc(parts, func(part tokens) bool { return !part.has(comparisons...) }) {
		result.always = result.always || combine(parts, false).always
	}
	return result
}

func combine(parts []tokens, and bool) truth {
	result := known(and)
	for _, part := range parts {
		if next := evaluate(part); and {
			result = truth{result.always && next.always, result.never || next.never}
		} else {
			result = truth{result.always || next.always, result.never && next.never}
		}
	}
	return result
}

// splitAnd splits at each AND that is not part of a BETWEEN.
func splitAnd(ts tokens) (parts []tokens) {
	for len(ts) > 0 {
		size := ts.index("and", "&&")
		if ts[:size].has("between") && size < len(ts) {
			size += 1 + ts[size+1:].index("and", "&&")
		}
		parts, ts = append(parts, ts[:size]), ts.from(size+1)
	}
	return parts
}

var comparisons = []string{"=", "==", "<>", "!=", "<", ">", "<=", ">=", "like", "ilike", "is"}

func comparison(ts tokens) truth {
	at := ts.index(comparisons...)
	left, operator, right := ts[:at], ts.at(at), ts.from(at+1)
	isKey := left.at(len(left)-1).is("id", "rowid") && (len(left) == 1 || len(left) == 3 && left[1].is("."))
	switch only := ts.at(0); {
	case len(ts) == 1 && only.is("true", "false"):
		return known(only.is("true"))
	case len(ts) == 1 && only.kind == number:
		return known(strings.Trim(only.text, "0.") != "")
	case len(ts) == 1 && only.kind == word && (unknown(only.text) || strings.HasPrefix(only.text, ":")):
		return truth{true, true}
	case len(left) > 0 && same(left, right):
		return known(operator.is("=", "==", "<=", ">=", "like", "ilike", "is"))
	case operator.is("like", "ilike") && len(right) == 1 && right[0].kind == literal && right[0].text != "" && strings.Trim(right[0].text, "%") == "":
		return known(!left.at(len(left) - 1).is("not"))
	// These are the usual ways around a server that refuses a statement with no WHERE.
	case isKey && operator.is("is") && len(right) == 2 && right[0].is("not") && right[1].is("null"),
		isKey && operator.is(">", ">=", "<>", "!=") && (len(right) == 1 && right[0].text == "0" || len(right) == 2 && right[0].is("-") && right[1].kind == number):
		return known(true)
	case len(left) == 1 && len(right) == 1 && left[0].kind == number && right[0].kind == number && !operator.is("like", "ilike", "is"):
		a, _ := strconv.ParseFloat(left[0].text, 64)
		b, _ := strconv.ParseFloat(right[0].text, 64)
		holds := [...][]string{{"<", "<=", "<>", "!="}, {"=", "==", "<=", ">="}, {">", ">=", "<>", "!="}}
		return known(operator.is(holds[cmp.Compare(a, b)+1]...))
	}
	isConstant := constant(ts)
	return truth{isConstant, isConstant}
}

func same(a, b tokens) bool {
	return slices.EqualFunc(a, b, func(a, b token) bool {
		// One hole may stand for two different texts.
		return a.kind == b.kind && a.text == b.text && !unknown(a.text) && same(a.inner, b.inner)
	})
}

// constant reports whether an expression names no column.
func constant(ts tokens) bool {
	for i, t := range ts {
		isColumn := t.kind == quoted || t.kind == word && !ts.at(i+1).is("(") && !ts.at(i-1).is("::", "as") &&
			!t.is("true", "false", "null", "is", "not", "in", "like", "between", "and", "or", "select", "as", "case", "when", "then", "else", "end")
		if isColumn || !constant(t.inner) {
			return false
		}
	}
	return true
}
