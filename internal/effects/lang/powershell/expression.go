package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// evaluate returns the value of an expression or a statement, which may be nil.
func (in *interpreter) evaluate(node syntax.Node) value {
	if node == nil || !in.report.Spend(0, smallCost) {
		return null
	}
	result := in.expression(node)
	for _, items := range result { // whatever uses it looks through it
		for _, it := range items {
			in.report.Spend(0, 1+len(it.text)/smallCost)
		}
	}
	return result
}

func (in *interpreter) expression(node syntax.Node) value {
	switch node := node.(type) {
	case *syntax.Literal:
		return one(in.literal(node))
	case *syntax.Interpolation:
		return in.interpolate(node)
	case *syntax.Variable:
		return in.variable(node)
	case *syntax.Parameter: // of an attribute
		return in.evaluate(node.Value)
	case *syntax.Array:
		values := in.evaluateAll(node.Items)
		for i := range values {
			values[i] = in.each(values[i], func(items list) value { return value{pack(items)} })
		}
		return in.asArray(in.concat(values...))
	case *syntax.Group:
		if node.Opener == '(' {
			return in.evaluate(node.Body[0])
		}
		if node.Opener == '@' {
			return in.asArray(in.statements(node.Body))
		}
		return in.statements(node.Body)
	case *syntax.Table:
		return in.table(node)
	case *syntax.Block:
		return one(in.newBlock(node))
	case *syntax.Type:
		in.runBlocks(in.merged(in.concat(in.evaluateAll(node.Args)...)), in.merged(in.get("variable:_")))
		return one(item{kind: typeName, text: class(node.Name)})
	case *syntax.Cast:
		return in.cast(node, in.evaluate(node.Value))
	case *syntax.Member:
		return in.member(node)
	case *syntax.Index:
		return in.combine(in.evaluateAll([]syntax.Node{node.Target, node.Index}), func(picked []list) value { return in.index(node, picked[0], picked[1]) })
	case *syntax.Operation:
		return in.operation(node)
	}
	return in.statement(node)
}

func (in *interpreter) evaluateAll(nodes []syntax.Node) []value {
	values := make([]value, len(nodes))
	for i, node := range nodes {
		values[i] = in.evaluate(node)
	}
	return values
}

// unknown returns the value of a node that is only known at run time.
func (in *interpreter) unknown(node syntax.Node, from ...list) value {
	return one(in.hole(text.Any, in.written(node), from...))
}

// harmless returns the value of a node that is an unknown number, date or truth value.
func (in *interpreter) harmless(node syntax.Node) value {
	return one(in.hole(text.Name, in.written(node)))
}

func (in *interpreter) literal(node *syntax.Literal) item {
	if node.Form == syntax.Number {
		return item{kind: number, text: node.Text}
	}
	if spelled := in.written(node); node.Form != syntax.HereString && spelled != "" && len(node.Text) < maxShown && !strings.Contains(spelled, node.Text) {
		in.spellings[node.Text] = spelled
	}
	return item{text: node.Text, private: node.Form == syntax.HereString}
}

func (in *interpreter) interpolate(node *syntax.Interpolation) value {
	return in.combine(append(in.evaluateAll(node.Parts), in.get("variable:ofs")), func(picked []list) value {
		separator := in.join(picked[len(picked)-1], "").text
		parts := make(list, len(picked)-1)
		for i := range parts {
			parts[i] = in.join(picked[i], separator)
		}
		whole := in.join(parts, "")
		whole.private = whole.private || node.Form == syntax.HereString
		return one(whole)
	})
}

func (in *interpreter) table(node *syntax.Table) value {
	made := newTable()
	for i, key := range node.Keys {
		keys, content := in.merged(in.evaluate(key)), in.evaluate(node.Values[i])
		if name, known := keys.known(); known {
			made.contents.define(name, content)
			in.noteSecret(name, content)
		} else {
			made.contents.open, made.contents.elements = true, in.unite(made.contents.elements, content)
		}
	}
	return one(made)
}

// field returns a table's field, or any of them if the key is unknown.
func (in *interpreter) field(of *contents, key list) value {
	var found []value
	if name, known := key.known(); known {
		found = append(found, of.fields[strings.ToLower(name)])
	} else {
		for _, name := range of.names {
			found = append(found, of.fields[strings.ToLower(name)])
		}
	}
	if of.open {
		found = append(found, of.elements, one(in.hole(text.Any, "@{...}")))
	}
	return in.unite(found...)
}

// integer returns the whole number that a list holds.
func integer(items list) (int, bool) {
	digits, _ := items.known()
	base := 10
	if rest, ok := strings.CutPrefix(strings.ToLower(digits), "0x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseInt(digits, base, 32)
	return int(n), err == nil
}

func whole(n int) value { return one(item{kind: number, text: strconv.Itoa(n)}) }

func (in *interpreter) index(node syntax.Node, target, keys list) value {
	if len(target) == 1 && target[0].kind == table {
		return in.field(target[0].contents, keys)
	}
	if len(target) == 1 && target[0].kind == array { // as ,(1, 2) is, or an element that was picked from a list of arrays
		return in.unite(target[0].contents.elements, in.each(target[0].contents.elements, func(inner list) value { return in.index(node, inner, keys) }))
	}
	target = in.elements(target)
	n, known := integer(keys)
	if n < 0 {
		n += len(target)
	}
	switch {
	case len(target) == 1 && target[0].kind == plain && !target[0].many && !target[0].listed:
		return in.unknown(node, target) // characters of a text
	case len(keys) > 1:
		return value{target.some()}
	case !known || !target.exact():
		choices := make([]value, len(target))
		for i, it := range target {
			choices[i] = unpack(it)
		}
		return in.unite(choices...)
	case n < 0 || n >= len(target):
		return null
	}
	return unpack(target[n])
}

// class returns the last part of a type's name.
func class(name string) string { return strings.ToLower(name[strings.LastIndexAny(name, ".+")+1:]) }

var numberClasses = []string{
	"int", "long", "short", "byte", "int16", "int32", "int64", "uint16", "uint32", "uint64", "double", "single", "float", "decimal", "datetime", "timespan", "version", "guid",
}

func (in *interpreter) cast(node *syntax.Cast, content value) value {
	if node.Type.Attribute {
		in.withSubject(content, func() value { return in.evaluate(node.Type) })
		return content
	}
	if variable, ok := node.Value.(*syntax.Variable); ok && node.Type.Name == "ref" { // whoever gets it may set it
		in.maySet("variable", item{text: variable.Name}, in.unknown(variable))
	}
	return in.each(content, func(items list) value { return in.convert(node, class(node.Type.Name), items) })
}

func (in *interpreter) convert(node syntax.Node, to string, items list) value {
	n, isInteger := integer(items)
	switch {
	case to == "void":
		return null
	case to == "string":
		return in.each(in.get("variable:ofs"), func(separator list) value { return one(in.join(items, in.join(separator, "").text)) })
	case to == "char" && isInteger && items[0].kind == number && 0 < n && n <= 0xFFFF:
		return str(string(rune(n)))
	case to == "char[]" && len(items) > 1:
		return in.eachItem(items, func(it item) value { return in.convert(node, "char", list{it}) })
	case to == "char" || to == "char[]":
		return in.unknown(node, items)
	case slices.Contains(numberClasses, to) && isInteger:
		return whole(n)
	case slices.Contains(numberClasses, to), (to == "bool" || to == "boolean") && (len(items) != 1 || items[0].kind != boolean):
		return in.harmless(node)
	case to == "array" || strings.HasSuffix(to, "[]"):
		return in.asArray(value{items})
	case to == "type":
		if name, ok := items.known(); ok {
			return one(item{kind: typeName, text: class(name)})
		}
		return in.unknown(node)
	case slices.Contains(collectionClasses, to):
		return one(item{kind: collection, contents: &contents{elements: value{in.elements(items)}}})
	case methods()[to+"::new"] != nil || slices.Contains(opaqueClasses, to): // a cast calls the constructor
		return in.static(&method{node: node, class: to, name: "new", args: []list{items}})
	}
	return value{items}
}
