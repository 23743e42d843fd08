package bash

import (
	"slices"
	"strconv"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
	"mvdan.cc/sh/v3/syntax"
)

// truth says whether a condition holds. Its order makes min "and", max "or" and minus "not".
type truth int

const (
	never truth = iota - 1
	perhaps
	always
)

func truthOf(holds bool) truth {
	if holds {
		return always
	}
	return never
}

// succeeds says whether a simple command does.
func (in *interpreter) succeeds(words []text.Word) truth {
	if len(in.state.variables[words[0].Text+"()"]) > 0 || slices.ContainsFunc(words, func(word text.Word) bool { return word.Glob != "" && word.Text != "[" }) {
		return perhaps
	}
	switch args := text.Texts(words[1:]); words[0].Text {
	case "true", ":":
		return always
	case "false":
		return never
	case "getopts":
		return in.status
	case "[":
		return in.tests(args[:max(len(args)-1, 0)])
	case "test":
		return in.tests(args)
	}
	return perhaps
}

// tests evaluates the arguments of test.
func (in *interpreter) tests(args []string) truth {
	or, and := slices.Index(args, "-o"), slices.Index(args, "-a")
	switch {
	case len(args) == 1:
		return in.unary("-n", args[0])
	case len(args) > 3 && slices.Contains(args, "("), len(args) == 0:
		return perhaps
	case len(args) > 3 && or > 0:
		return max(in.tests(args[:or]), in.tests(args[or+1:]))
	case len(args) > 3 && and > 0:
		return min(in.tests(args[:and]), in.tests(args[and+1:]))
	case args[0] == "!":
		return -in.tests(args[1:])
	case len(args) == 2:
		return in.unary(args[0], args[1])
	case len(args) == 3:
		return compare(args[0], args[1], wildcard.Quote(args[2]))
	}
	return perhaps
}

// unary takes a file that is missing for one that a program may yet make.
func (in *interpreter) unary(op, operand string) truth {
	file := disk.Join(in.place().Dir, operand)
	switch {
	case !text.Known(operand):
	case op == "-n", op == "-z":
		return truthOf((operand == "") == (op == "-z"))
	case op != "-e" && op != "-f" && op != "-d":
	case operand == "":
		return never
	case in.report.Remains(file) && (op == "-e" || (op == "-d") == (in.report.Disk.Kind(file) == disk.Folder)):
		return always
	}
	return perhaps
}

func compare(left, op, pattern string) truth {
	if !text.Known(left+pattern) || len(left)+len(pattern) > maxMatched {
		return perhaps
	}
	if op == "=" || op == "==" || op == "!=" {
		return truthOf(wildcard.Match(pattern, left) != (op == "!="))
	}
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(wildcard.Unquote(pattern))
	holds, listed := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[op]
	if errA != nil || errB != nil || !listed {
		return perhaps
	}
	return truthOf(holds)
}

// holds evaluates the expression of [[ ]] in a script.
func (in *interpreter) holds(expression syntax.TestExpr) truth {
	switch expression := expression.(type) {
	case *syntax.Word:
		return in.unary("-n", in.joined(expression).Text)
	case *syntax.ParenTest:
		return in.holds(expression.X)
	case *syntax.UnaryTest:
		if word, ok := expression.X.(*syntax.Word); ok && expression.Op != syntax.TsNot {
			return in.unary(expression.Op.String(), in.joined(word).Text)
		} else if expression.Op == syntax.TsNot {
			return -in.holds(expression.X)
		}
	case *syntax.BinaryTest:
		left, isWord := expression.X.(*syntax.Word)
		right, bothWords := expression.Y.(*syntax.Word)
		switch {
		case expression.Op == syntax.AndTest:
			return min(in.holds(expression.X), in.holds(expression.Y))
		case expression.Op == syntax.OrTest:
			return max(in.holds(expression.X), in.holds(expression.Y))
		case isWord && bothWords:
			return compare(in.joined(left).Text, expression.Op.String(), in.pattern(right))
		}
	}
	in.test(expression, false)
	return perhaps
}

// pattern expands a word that is matched against. One with an extended glob is unknown.
func (in *interpreter) pattern(word *syntax.Word) string {
	_, pattern := in.joinedPattern(word)
	if slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, is := part.(*syntax.ExtGlob); return is }) {
		return text.Output(0)
	}
	return pattern
}

// unlessApproximate weakens a result that rests on a value which may be wrong.
func (in *interpreter) unlessApproximate(result truth) truth {
	if in.frame.approximate || in.option("nocasematch") {
		return perhaps
	}
	return result
}
