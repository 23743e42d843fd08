package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func (in *interpreter) assignment(node *syntax.Assign) value {
	content := in.evaluate(node.Value)
	if operator := strings.TrimSuffix(node.Operator, "="); operator != "" {
		content = in.binary(node, operator, in.evaluate(node.Target), content)
	}
	in.assign(node.Target, content)
	return content
}

func (in *interpreter) assign(target syntax.Node, content value) {
	switch target := target.(type) {
	case *syntax.Variable:
		in.setVariable(target.Drive, target.Name, content)
	case *syntax.Cast:
		in.assignTyped(target, content)
	case *syntax.Array:
		for i, each := range target.Items {
			in.assign(each, in.each(content, func(items list) value {
				if items = in.elements(items); !items.exact() {
					return value{items}
				} else if i < len(target.Items)-1 && i < len(items) {
					return unpack(items[i])
				}
				return value{items[min(i, len(items)):]}
			}))
		}
	case *syntax.Member:
		in.assignPart(target.Target, in.evaluate(target.Name), content)
	case *syntax.Index:
		in.assignPart(target.Target, in.evaluate(target.Index), content)
	}
}

// assignTyped follows [type]$name = value, which fails if the value does not fit.
func (in *interpreter) assignTyped(target *syntax.Cast, content value) {
	content = in.cast(target, content)
	inner := target.Value
	for cast, ok := inner.(*syntax.Cast); ok; cast, ok = inner.(*syntax.Cast) {
		inner = cast.Value
	}
	variable, ok := inner.(*syntax.Variable)
	if !ok || acceptsAnything(target.Type) {
		in.assign(target.Value, content)
		return
	}
	if at, kept := in.slotOf(variable.Drive, variable.Name); kept {
		if _, set := in.state.lookup(at.key, at.scope); set {
			in.fix(variable.Drive, variable.Name)
		}
	}
	in.assign(target.Value, content)
	in.fix(variable.Drive, variable.Name)
}

func acceptsAnything(name *syntax.Type) bool {
	if name.Attribute {
		return !strings.Contains(name.Name, "validate")
	}
	return slices.Contains([]string{"string", "string[]", "object", "object[]", "array"}, class(name.Name))
}

// assignPart follows an assignment to a property or an element.
func (in *interpreter) assignPart(whole syntax.Node, keys, content value) {
	wholes := in.evaluate(whole)
	in.combine([]value{wholes, keys}, func(picked []list) value {
		for _, it := range picked[0] {
			in.setField(it, picked[1], content)
		}
		return null
	})
	for _, items := range wholes {
		if len(items) == 0 || isProperty(keys) || len(items) == 1 && items[0].kind > foundCommand && !items[0].listed {
			continue
		}
		changed := in.merged(append(value{items}, content...))
		in.replaceArray(items, changed)
		if _, direct := whole.(*syntax.Variable); !direct {
			in.assign(whole, value{changed})
		}
	}
}

// replaceArray follows a change to an array, under every name that it has.
func (in *interpreter) replaceArray(old, changed list) {
	for depth, scope := range in.state.scopes {
		in.report.Spend(0, len(scope))
		for key, held := range scope {
			if strings.HasPrefix(key, "variable:") && slices.ContainsFunc(held, func(other list) bool { return slices.Equal(old, other) }) {
				in.mayPut(slot{depth, key}, value{changed})
			}
		}
	}
}

// isProperty reports whether keys name a property, and not a position in an array.
func isProperty(keys value) bool {
	known, ok := keys[0].known()
	return ok && len(keys) == 1 && strings.Trim(known, "-0123456789") != ""
}

func (in *interpreter) setField(it item, key list, content value) {
	name, known := key.known()
	switch {
	case it.kind == table:
		in.addField(it.contents, key, content)
	case it.kind == array || it.kind == collection:
		in.addElements(it.contents, content)
	case it.kind == file:
		in.access(it.text, report.Use{Op: sdk.Write, Attributes: true})
	case it.kind == object && it.text == "psdefaultparametervalues" && (!known || changesCommands(name)):
		in.checkDefaults(list{it})
	case it.kind == object && it.text == "psvariable":
		in.unreadable("a variable that is set through its object is not followed")
	case it.kind == typeName && strings.EqualFold(name, "CurrentDirectory"):
		in.moveProcess(in.merged(content))
	default:
		in.noteSecret(name, content)
	}
}

// addField gives a table's field another alternative.
func (in *interpreter) addField(to *contents, key list, content value) {
	name, known := key.known()
	if !known {
		to.open = true
		in.addElements(to, content)
		return
	}
	in.noteSecret(name, content)
	lower := strings.ToLower(name)
	old, had := to.fields[lower]
	if !had {
		to.names = append(to.names, name)
		if isText(content, "true") { // the assignment may be in a branch, so a switch may still be off
			old = null
		}
	}
	to.fields[lower] = in.grow(to.fields[lower], in.unite(old, content))
}

func (in *interpreter) addElements(to *contents, content value) {
	if to != emptyArray[0].contents { // that cannot grow
		to.elements = in.grow(to.elements, in.unite(to.elements, content))
	}
}

// grow counts a change, if there is one, and returns the new value.
func (in *interpreter) grow(old, grown value) value {
	if !slices.EqualFunc(old, grown, slices.Equal) {
		in.changes++
	}
	return grown
}

// newTable returns a table without fields.
func newTable() item { return item{kind: table, contents: &contents{fields: map[string]value{}}} }

// define gives a new table a field.
func (c *contents) define(name string, content value) {
	c.names, c.fields[strings.ToLower(name)] = append(c.names, name), content
}
