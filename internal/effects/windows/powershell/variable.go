package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/windows/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/windows/process"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ReadOnly lists the variables that keep their values when a script assigns to them, and carries on.
var ReadOnly = []string{
	"?", "consolefilename", "enabledexperimentalfeatures", "error", "executioncontext", "false", "home", "host", "iscoreclr", "islinux", "ismacos",
	"iswindows", "null", "pid", "psculture", "psedition", "pshome", "psstyle", "psuiculture", "psversiontable", "shellid", "true",
}

// resetByPowerShell lists the variables that can be assigned to, but that PowerShell may set again at any time.
var resetByPowerShell = []string{"pwd", "matches", "lastexitcode", "psscriptroot", "pscommandpath", "input", "args", "_"}

// scopeNames may stand where a variable's drive does.
var scopeNames = []string{"", "global", "script", "local", "private", "using", "variable", "workflow"}

// initial returns the value of a key that the script has not set.
func (in *interpreter) initial(key string) value {
	switch drive, name, _ := strings.Cut(key, ":"); drive {
	case "variable":
		return in.automatic(name)
	case "env":
		if usual, ok := process.Variable(in.Report, name); ok {
			return str(usual)
		}
		return one(in.hole(text.Any, "$env:"+name))
	case keyProcess, keyPrevious:
		return str(in.start.Place.Dir)
	}
	return null
}

// automatic returns the value that PowerShell gives a variable. Any other may be left from an earlier call.
func (in *interpreter) automatic(name string) value {
	switch name {
	case "null":
		return null
	case "true", "false":
		return truth(name == "true")
	case "home":
		return str(in.Effects.Home)
	case "pwd":
		return in.here()
	case "profile":
		return one(item{kind: file, text: in.Effects.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"})
	case "pid", "lastexitcode", "?":
		return one(in.hole(text.Name, "$"+name))
	case "ofs":
		return str(" ")
	case "erroractionpreference":
		return str("Continue")
	case "executioncontext", "psdefaultparametervalues":
		return one(item{kind: object, text: name})
	case "psscriptroot", "pscommandpath":
		if script := in.source.file; script != "" && name == "pscommandpath" {
			return str(script)
		} else if script != "" {
			return str(parent(script))
		}
	}
	return one(in.hole(text.Any, "$"+name))
}

// here returns the current folder.
func (in *interpreter) here() (folders value) {
	for _, place := range in.places() {
		for _, folder := range location(place) {
			folders = append(folders, list{{kind: file, text: folder.text}})
		}
	}
	return in.unite(folders)
}

// slotOf returns where $drive:name is kept, unless it is on a drive of files or of the registry.
func (in *interpreter) slotOf(drive, name string) (slot, bool) {
	if drive == "env" {
		return slot{0, "env:" + strings.ToUpper(name)}, true
	}
	name = strings.ToLower(name)
	if slices.Contains(scopeNames, drive) && drive != "variable" {
		drive, name = "variable", drive+":"+name
	} else if drive != "variable" && drive != "function" && drive != "alias" {
		return slot{}, false
	}
	at := slot{scope: in.innermost()}
	if prefix, rest, ok := strings.Cut(name, ":"); ok && slices.Contains(scopeNames, prefix) {
		switch name = rest; prefix {
		case "global":
			at.scope = 0
		case "script":
			at.scope = in.script
		}
	}
	if drive == "variable" && name == "psitem" {
		name = "_"
	}
	at.key = drive + ":" + name
	return at, true
}

func (in *interpreter) variable(node *syntax.Variable) value {
	if at, ok := in.slotOf(node.Drive, node.Name); ok {
		return in.getIn(&in.state, at)
	}
	return in.readFile(node.Drive + ":" + node.Name) // ${C:\notes.txt}
}

func (in *interpreter) setVariable(drive, name string, content value) {
	at, ok := in.slotOf(drive, name)
	if !ok {
		in.writeFile(drive+":"+name, in.merged(content), false)
		return
	}
	in.noteSecret(name, content)
	kind, name, _ := strings.Cut(at.key, ":")
	switch {
	case kind == "env" && !slices.Contains(in.environment, name):
		in.environment = append(in.environment, name)
	case kind != "variable":
	case slices.Contains(ReadOnly, name):
		return
	case name == "erroractionpreference":
		in.resumes = in.resumes || !isText(content, "stop", "continue")
	case name == "psdefaultparametervalues":
		in.checkDefaults(in.merged(content))
		return
	}
	if _, fixed := in.lookup(keyFixed+at.key, at.scope); fixed || drive == "private" || kind == "variable" && slices.Contains(resetByPowerShell, name) {
		in.mayPut(at, content)
	} else {
		in.put(at, content)
	}
}

// noteSecret notes the value of a variable, field or parameter whose name says that it is a secret.
func (in *interpreter) noteSecret(name string, content value) {
	for _, items := range content {
		if known, ok := items.known(); ok && items[0].kind == plain {
			in.Assigned(name, known)
		}
	}
}

// fix notes that later assignments to a variable may fail: it has a type or a check, or is read-only.
func (in *interpreter) fix(drive, name string) {
	if at, ok := in.slotOf(drive, name); ok {
		in.put(slot{at.scope, keyFixed + at.key}, null)
	}
}

// maySet adds an alternative to a name on a drive, in every scope that has it. The name may be unknown, or a pattern.
func (in *interpreter) maySet(drive string, name item, content value) {
	at, ok := in.slotOf(drive, name.text)
	if !ok || !text.Known(name.text) || strings.ContainsAny(name.text, "*?[") {
		if drive != "env" {
			in.unreadable("the name of the " + drive + " that this changes is only known at run time")
		}
		return
	}
	if _, set := in.lookup(at.key, at.scope); !set && drive != "function" && drive != "alias" && !slices.Contains(ReadOnly, strings.TrimPrefix(at.key, "variable:")) {
		in.setVariable(drive, name.text, content)
		return
	}
	for depth, scope := range in.scopes {
		if _, has := scope[at.key]; has || depth == 0 {
			in.mayPut(slot{depth, at.key}, content)
		}
	}
}

// isText reports whether every alternative is one of the lower-case texts.
func isText(alternatives value, texts ...string) bool {
	return !slices.ContainsFunc(alternatives, func(items list) bool {
		known, _ := items.known()
		return !slices.Contains(texts, strings.ToLower(known))
	})
}

// harmlessDefaults are the parameters whose defaults do not change what a command touches.
var harmlessDefaults = []string{"encoding", "erroraction", "warningaction", "progressaction", "verbose", "usebasicparsing", "autosize", "notypeinformation"}

// checkDefaults reports entries of $PSDefaultParameterValues that could change what later commands do.
func (in *interpreter) checkDefaults(tables list) {
	for _, it := range tables {
		if it.kind != table || it.contents.open || slices.ContainsFunc(it.contents.names, changesCommands) {
			in.unreadable("$PSDefaultParameterValues changes what later commands do; pass the parameter to each")
		}
	}
}

func changesCommands(key string) bool {
	return !slices.Contains(harmlessDefaults, strings.ToLower(key[strings.LastIndexByte(key, ':')+1:]))
}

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
		if _, set := in.lookup(at.key, at.scope); set {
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
		if len(items) == 0 || isProperty(keys) || len(items) == 1 && items[0].kind > command && !items[0].listed {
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
	for depth, scope := range in.scopes {
		in.Spend(0, len(scope))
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
