package bash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// assign sets a variable, which stays exported if it was.
func (in *interpreter) assign(name string, v value) {
	if !syntax.ValidName(name) {
		in.hidesCode(name)
		return
	}
	in.report.Assigned(name, v.first())
	in.report.Reaches(strings.Join(v.items, ""), sdk.ToCommand)
	_, usual := in.report.Variable(name)
	v.exported = v.exported || usual || in.alternatives(name)[0].exported || in.option("allexport")
	in.set(name, v)
}

// assignment evaluates name=word, name+=word, name[i]=word and name=(words).
func (in *interpreter) assignment(assignment *syntax.Assign, export bool) {
	name := assignment.Name.Value
	var old value
	if assignment.Append || assignment.Index != nil {
		old = in.get(name)
	}
	v := value{exported: export, private: old.private, sparse: old.sparse}
	if assignment.Array != nil {
		v.items = slices.Clone(old.items)
		for _, element := range assignment.Array.Elems {
			if v.sparse = v.sparse || element.Index != nil; element.Value != nil {
				words := in.fields(element.Value)
				v.items, v.private = append(v.items, text.Texts(words)...), v.private || anyPrivate(words)
			}
		}
	} else {
		word := in.joined(assignment.Value)
		v.private = v.private || word.Private
		v.items, v.sparse = in.withElement(old, assignment, word.Text)
	}
	if in.report.Spend(len(v.items)/16, len(v.first())/16) {
		in.assign(name, v)
	}
}

func (in *interpreter) withElement(old value, assignment *syntax.Assign, content string) (items []string, sparse bool) {
	index, known := 0, true
	if assignment.Index != nil {
		index, known = in.integer(assignment.Index)
	}
	items = slices.Clone(old.items)
	if !known || old.sparse || index < 0 || index >= len(items) {
		return append(items, content), old.sparse || !known || index != len(items)
	}
	if assignment.Append {
		in.report.Spend(0, len(items[index])/16)
		content = items[index] + content
	}
	items[index] = content
	return items, false
}

// declare evaluates export, local, declare and the like.
func (in *interpreter) declare(clause *syntax.DeclClause) {
	variant, flags := clause.Variant.Value, ""
	if !slices.ContainsFunc(clause.Args, func(arg *syntax.Assign) bool {
		return arg.Name != nil || !slices.Contains([]string{"-p", "-x", "-px", "-xp"}, arg.Value.Lit())
	}) && variant != "local" {
		in.follow(text.Words(variant)) // it lists the variables
	}
	for _, arg := range clause.Args {
		if arg.Name == nil { // a flag, or a word that must be expanded first
			words := text.Texts(in.fields(arg.Value))
			in.report.Reaches(strings.Join(words, ""), sdk.ToCommand)
			letters, operands := splitFlags(words)
			flags += letters
			in.declareWords(variant, operands)
			continue
		}
		name, export := arg.Name.Value, variant == "export" || strings.Contains(flags, "x")
		if strings.Contains(flags, "f") {
			name += "()"
		}
		local := in.frame.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(flags, "g")
		if local {
			*in.frame.locals = append(*in.frame.locals, change{name, in.state.variables[name]})
		}
		switch current := in.get(name); {
		case !arg.Naked:
			in.assignment(arg, export)
			in.qualify(name, flags)
		case local:
			in.set(name, value{})
		case export && !current.inherited:
			current.exported = true
			in.set(name, current)
		}
	}
}

// qualify applies the flags of declare that change what a variable holds.
func (in *interpreter) qualify(name, flags string) {
	switch content := in.get(name).first(); {
	case strings.Contains(flags, "n"):
		in.assign(name, in.variable(content))
	case strings.Contains(flags, "l"):
		in.assign(name, scalar(strings.ToLower(content)))
	case strings.Contains(flags, "i"):
		in.hidesCode(content)
	}
}

func (in *interpreter) declareWords(variant string, args []string) {
	for _, arg := range args {
		if name, content, ok := strings.Cut(arg, "="); ok {
			in.assign(name, value{items: []string{content}, exported: variant == "export"})
		}
	}
}

// arithmetic evaluates the substitutions in an expression, and makes the variables that it assigns numbers.
func (in *interpreter) arithmetic(node syntax.Node) {
	assigned := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			in.assign(word.Lit(), scalar(in.number("$"+word.Lit())))
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
				assigned(node.X)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				assigned(node.X)
			}
		case *syntax.Word:
			content := in.joined(node).Text
			in.hidesCode(content)
			in.hidesCode(in.get(content).first())
			return false
		}
		return true
	})
}

// integer returns the value of an expression that is a plain number, or a variable holding one.
func (in *interpreter) integer(expression syntax.ArithmExpr) (int, bool) {
	in.arithmetic(expression)
	source := strings.Trim(in.written(expression), " ()${}")
	if syntax.ValidName(source) {
		source = in.get(source).first()
	}
	n, err := strconv.Atoi(source)
	return n, err == nil
}
