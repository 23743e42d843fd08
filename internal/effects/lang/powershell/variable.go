package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/text"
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
		if usual, ok := windows.Variable(in.report, name); ok {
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
		return str(in.report.Effects.Home)
	case "pwd":
		return in.here()
	case "profile":
		return one(item{kind: file, text: in.report.Effects.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"})
	case "pid", "lastexitcode", "?":
		return one(in.hole(text.Name, "$"+name))
	case "ofs":
		return str(" ")
	case "erroractionpreference":
		return str("Continue")
	case "executioncontext", "psdefaultparametervalues":
		return one(item{kind: object, text: name})
	case "psscriptroot", "pscommandpath":
		if script := in.frame.source.file; script != "" && name == "pscommandpath" {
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
			at.scope = in.frame.script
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
	_, mayFail := in.state.lookup(keyFixed+at.key, at.scope)
	if _, set := in.state.lookup(at.key, at.scope); set && len(content[0]) == 1 && in.isHarmless(content[0][0]) {
		mayFail = true // as a division or a cast may, which leaves the old value
	}
	if mayFail || drive == "private" || kind == "variable" && slices.Contains(resetByPowerShell, name) {
		in.mayPut(at, content)
	} else {
		in.put(at, content)
	}
}

// noteSecret notes the value of a variable, field or parameter whose name says that it is a secret.
func (in *interpreter) noteSecret(name string, content value) {
	for _, items := range content {
		if known, ok := items.known(); ok && items[0].kind == plain {
			in.report.Assigned(name, known)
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
	if _, set := in.state.lookup(at.key, at.scope); !set && drive != "function" && drive != "alias" && !slices.Contains(ReadOnly, strings.TrimPrefix(at.key, "variable:")) {
		in.setVariable(drive, name.text, content)
		return
	}
	for depth, scope := range in.state.scopes {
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
