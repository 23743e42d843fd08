package powershell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// method is one call of a method. class and name are in lower case.
type method struct {
	node        syntax.Node
	class, name string
	args        []list
}

// arg returns an argument, or $null.
func (m *method) arg(i int) list {
	if i < len(m.args) {
		return m.args[i]
	}
	return nil
}

func (in *interpreter) member(node *syntax.Member) value {
	values := in.evaluateAll(append([]syntax.Node{node.Target, node.Name}, node.Args...))
	var ways [][]list
	in.combine(values, func(picked []list) value {
		ways = append(ways, picked)
		return null
	})
	pick := func(i int) value {
		target := ways[i][0]
		name, known := ways[i][1].known()
		isType := len(target) == 1 && target[0].kind == typeName
		m := &method{node: node, name: strings.ToLower(name), args: ways[i][2:]}
		switch {
		case !node.Call && len(target) == 1 && target[0].kind == table && !known:
			return in.field(target[0].contents, nil)
		case !node.Call && !known:
			return in.unknown(node, target)
		case !node.Call && node.Static:
			return in.staticProperty(node, target, m.name)
		case !node.Call:
			return in.property(node, target, name)
		case !known || node.Static && !isType || isType && !node.Static && !slices.Contains(textMethods, m.name):
			in.unseen(node)
			return in.unknown(node, target)
		case node.Static:
			m.class = target[0].text
			return in.static(m)
		}
		return in.callOn(target, m)
	}
	if node.Call {
		return in.either(len(ways), pick)
	}
	results := make([]value, len(ways))
	for i := range ways {
		results[i] = pick(i)
	}
	return in.unite(results...)
}

// counts are the properties that hold a number or a date, whatever they belong to.
var counts = []string{"count", "length", "id", "exitcode", "linenumber", "lastwritetime", "creationtime", "lastaccesstime", "ticks", "major", "minor"}

// property returns a property of each item.
func (in *interpreter) property(node syntax.Node, items list, name string) value {
	lower := strings.ToLower(name)
	if slices.Contains(counts, lower) && !slices.ContainsFunc(items, func(it item) bool { return it.kind == table && it.contents.fields[lower] != nil }) {
		return in.harmless(node)
	}
	return in.eachItem(in.flatten(items), func(it item) value {
		switch {
		case it.kind == table:
			return in.tableProperty(node, it.contents, name)
		case it.kind == file:
			return in.fileProperty(node, it, lower)
		case it.kind == foundCommand && slices.Contains([]string{"source", "path", "name", "definition"}, lower):
			return str(it.text)
		case it.kind == object && it.text == "executioncontext", in.isHarmless(it):
			return one(it)
		}
		return in.unknown(node, list{it})
	})
}

func (in *interpreter) tableProperty(node syntax.Node, of *contents, name string) value {
	switch lower := strings.ToLower(name); {
	case of.fields[lower] != nil:
	case lower == "psobject" || lower == "psbase": // its fields can be set through these
		of.open = true
		return in.unknown(node)
	case lower == "values":
		return value{in.merged(in.field(of, nil)).some()}
	case lower == "keys" && !of.open:
		var keys list
		for _, key := range of.names {
			keys = append(keys, item{text: key, many: true})
		}
		return value{keys}
	default: // Add-Member may have added it
		return in.unite(in.field(of, list{{text: name}}), in.unknown(node))
	}
	return in.field(of, list{{text: name}})
}

func (in *interpreter) fileProperty(node syntax.Node, it item, name string) value {
	switch name {
	case "fullname", "path", "providerpath", "pspath", "currentusercurrenthost":
		it.kind = plain
		return one(it)
	case "name", "pschildname":
		return one(in.pathPart(it, "name", in.written(node)))
	case "basename", "extension":
		return one(in.pathPart(it, name, in.written(node)))
	case "directoryname", "psparentpath":
		return one(in.pathPart(it, "parent", in.written(node)))
	case "directory", "parent":
		folder := in.pathPart(it, "parent", in.written(node))
		folder.kind = file
		return one(folder)
	}
	return in.unknown(node)
}

// textMethods make text from text, or only look at it.
var textMethods = []string{
	"tostring", "tolower", "toupper", "tolowerinvariant", "toupperinvariant", "trim", "trimstart", "trimend", "replace", "split", "substring",
	"contains", "startswith", "endswith", "indexof", "lastindexof", "equals",
}

// isMethod reports whether a member's name is known to be a method's.
func isMethod(name string) bool {
	return methods()["."+name] != nil || methods()["file."+name] != nil || slices.Contains(textMethods, name) || slices.Contains(opaqueMethods, name)
}

// callOn follows a method of a value.
func (in *interpreter) callOn(target list, m *method) value {
	first := m.arg(0)
	switch {
	case m.name == "foreach" && len(first) == 1 && first[0].kind == code:
		return in.apply(first[0].block, in.elements(target))
	case m.name == "foreach" && len(first) == 1 && first[0].kind != typeName:
		return in.memberOfEach(m.node, in.elements(target), first[0], slices.Concat(m.args[1:]...))
	case m.name == "where":
		in.runBlocks(first, in.elements(target))
		return value{in.chosen(in.elements(target))}
	case len(target) == 1 && (target[0].kind == table || target[0].kind == collection):
		return in.callOnContents(target[0], m)
	case m.name == "setvalue" && len(target) > 0 && target[0].kind == plain && !target[0].many:
		in.unreadable("SetValue on an array is not followed")
	case len(target) == 0: // what it would do is judged all the same
		target = in.unknown(m.node)[0]
	}
	return in.eachItem(in.flatten(target), func(it item) value { return in.callOnItem(it, m) })
}

func (in *interpreter) callOnContents(it item, m *method) value {
	last := value{m.arg(max(len(m.args)-1, 0))}
	switch {
	case it.kind == table && (m.name == "add" || m.name == "set_item" || m.name == "tryadd"):
		in.addField(it.contents, m.arg(0), last)
	case it.kind == table && (m.name == "remove" || m.name == "clear"):
		for _, name := range it.contents.names {
			if removed, known := m.arg(0).known(); !known || strings.EqualFold(name, removed) {
				in.addField(it.contents, list{{text: name}}, null)
			}
		}
	case it.kind == table && m.name == "clone":
		return one(in.addTables(it.contents))
	case it.kind == table && m.name == "getenumerator":
		entry := newTable()
		keys := in.each(in.tableProperty(m.node, it.contents, "keys"), func(keys list) value { return in.index(m.node, keys.some(), nil) })
		entry.contents.define("Key", keys)
		entry.contents.define("Name", keys)
		entry.contents.define("Value", in.field(it.contents, nil))
		return value{list{entry}.some()}
	case it.kind == table:
		in.runBlocks(append(list{it}, slices.Concat(m.args...)...), nil)
		return in.unknown(m.node)
	case slices.Contains([]string{"add", "addrange", "insert", "insertrange", "enqueue", "push", "unionwith", "set_item"}, m.name):
		in.addElements(it.contents, last)
	case m.name == "toarray":
		return value{in.elements(list{it})}
	case slices.Contains([]string{"contains", "indexof", "remove", "removeat", "clear", "sort", "reverse"}, m.name):
		return in.harmless(m.node)
	default: // PowerShell calls it on each element
		return in.unite(in.unknown(m.node), in.eachItem(in.flatten(list{it}).some(), func(element item) value { return in.callOnItem(element, m) }))
	}
	return null
}

func (in *interpreter) callOnItem(it item, m *method) value {
	switch {
	case it.kind == code && (m.name == "invoke" || m.name == "invokereturnasis"):
		return in.invoke(it.block, invocation{args: in.spread(slices.Concat(m.args...))})
	case it.kind == code && m.name == "tostring":
		return one(item{text: it.block.text(), private: it.block.holdsHereString()})
	case it.kind == code && m.name == "getnewclosure": // it keeps the variables as they are now
		in.runBlocks(list{it}, nil)
		return one(it)
	case it.kind == object && it.text == "executioncontext" && strings.HasSuffix(m.name, "providerpathfrompspath"):
		return in.eachItem(m.arg(0), func(name item) value { return value{in.fileItems(item{text: in.report.Tilde(name.text)})} })
	case it.kind == code, it.kind == object && slices.Contains([]string{"executioncontext", "psvariable"}, it.text) && !slices.Contains(textMethods, m.name):
		in.unseen(m.node)
	case it.kind == object && it.text == "psdefaultparametervalues":
		in.setField(it, m.arg(0), null)
	case slices.Contains(textMethods, m.name) && (it.kind != file || m.name != "replace"):
		return in.textMethod(it, m)
	}
	return in.instance(it, m)
}

func (in *interpreter) textMethod(it item, m *method) value {
	all := slices.Concat(m.args...)
	in.runBlocks(all, nil)
	var args []string
	for _, arg := range all {
		if known, ok := (list{arg}).known(); ok {
			args = append(args, known)
		}
	}
	switch {
	case slices.Contains(textMethods[slices.Index(textMethods, "contains"):], m.name):
		return in.harmless(m.node)
	case in.isHarmless(it) && in.staysHarmless(all):
		return one(it)
	case len(all) == 0 && it.kind <= file && (m.name == "tostring" || m.name == "trim" && !text.Known(it.text)):
		it.kind = plain
		return one(it)
	}
	return in.transform(m.node, list{it}, func(s string) ([]string, bool) {
		if len(args) < len(all) {
			return nil, false
		}
		return changeText(m.name, s, args, all)
	})
}

// changeText carries out one of textMethods.
func changeText(name, s string, args []string, items list) ([]string, bool) {
	cut := strings.Join(args, "")
	if len(args) == 0 {
		cut = " \t\r\n"
	}
	switch {
	case strings.HasPrefix(name, "tolower"):
		s = strings.ToLower(s)
	case strings.HasPrefix(name, "toupper"):
		s = strings.ToUpper(s)
	case name == "trim":
		s = strings.Trim(s, cut)
	case name == "trimstart":
		s = strings.TrimLeft(s, cut)
	case name == "trimend":
		s = strings.TrimRight(s, cut)
	case name == "replace" && len(args) == 2 && args[0] != "" && len(args[1]) <= maxPattern:
		s = strings.ReplaceAll(s, args[0], args[1])
	case name == "split" && len(args) == 1 && len(args[0]) == 1:
		return strings.Split(s, args[0]), true
	case name == "substring" && len(args) > 0 && utf8.RuneCountInString(s) == len(s):
		from, ok := integer(items[:1])
		length, limited := integer(items[1:])
		if !limited {
			length = len(s) - from
		}
		if !ok || from < 0 || length < 0 || from+length > len(s) {
			return nil, false
		}
		s = s[from : from+length]
	default:
		return nil, false
	}
	return []string{s}, true
}
