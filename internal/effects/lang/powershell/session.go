package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// names returns a cmdlet's -Name, or an unknown one.
func (in *interpreter) names(c *call) list {
	if names := in.flatten(c.values["name"]); len(names) > 0 && !c.open {
		return names
	}
	return in.unknown(c.node)[0]
}

// setVariables follows Set-Variable, New-Variable, Clear-Variable and Remove-Variable, any of which may fail.
func (in *interpreter) setVariables(c *call) value {
	in.record(c)
	content := value{slices.Concat(c.values["value"], c.input)}
	if c.has("append") || c.cmdlet.name() == "Remove-Variable" && len(in.state.scopes) > 1 {
		content = in.unite(content, in.unknown(c.node))
	}
	for _, name := range in.names(c) {
		in.noteSecret(name.text, content)
		if in.maySet("variable", name, content); c.has("option", "visibility") {
			in.fix("", name.text)
		}
		if c.has("scope") && text.Known(name.text) { // it may outlast this scope
			at, _ := in.slotOf("global", name.text)
			if _, set := in.state.scopes[0][at.key]; !set {
				in.setVariable("global", name.text, content)
			}
		}
	}
	return in.passThrough(c, one(item{kind: object, text: "psvariable"}))
}

func (in *interpreter) getVariable(c *call) value {
	in.record(c)
	name, known := c.values["name"].known()
	if at, _ := in.slotOf("", name); known && c.surely("valueonly") && !c.has("scope") && !strings.ContainsAny(name, "*?[") {
		return in.getIn(&in.state, at)
	} else if c.surely("valueonly") {
		return in.unknown(c.node)
	}
	return one(item{kind: object, text: "psvariable", many: true})
}

func (in *interpreter) setAlias(c *call) value {
	in.record(c)
	for _, name := range in.names(c) {
		in.maySet("alias", name, value{in.argument(c, "value")})
	}
	return null
}

// invokeExpression evaluates text in the current scope.
func (in *interpreter) invokeExpression(c *call) value {
	pieces := slices.Concat(c.input, list{in.join(c.values["command"], " ")})
	if c.piped && !c.input.exact() || c.open { // unknown lines are judged together
		pieces = list{{text: in.stream(slices.Concat(c.input, c.values["command"]), text.Pipe).Text}}
	}
	return in.eachItem(pieces, func(piece item) value {
		code, origin := in.show(piece), sdk.ScriptInline
		if c.piped || text.Index(strings.TrimSpace(code)) == 0 {
			origin = sdk.ScriptFed
		}
		windows.Record(in.report, in.ownCall(c), origin, code)
		parsed, _ := in.parse(code, "")
		return in.invoke(parsed, invocation{dot: true})
	})
}

// invokeCommand follows a script block that runs here, in a job or on another machine. It is judged as if it ran here.
func (in *interpreter) invokeCommand(c *call) value {
	in.recordWithoutCode(c)
	for _, host := range in.flatten(slices.Concat(c.values["computername"], c.values["hostname"])) {
		in.report.Host(host.text)
	}
	how := invocation{args: in.spread(c.values["argumentlist"]), input: c.input, piped: c.piped, dot: c.may("nonewscope")}
	for i := range how.args {
		how.args[i].unknown = false
	}
	var outputs []value
	in.maybe(func() {
		for _, folder := range c.values["workingdirectory"] {
			_, name := in.locate(folder.text)
			in.moveTo(windows.ChangeFolder(in.report, in.places()[0], name, true))
		}
		for _, it := range in.flatten(slices.Concat(c.values["scriptblock"], c.values["filepath"], c.values["literalpath"], c.rest)) {
			if it.kind == code || windows.Language(it.text) == program.PowerShell {
				outputs = append(outputs, in.dispatch(&call{node: c.node, name: it, invocation: how}))
			}
		}
	})
	if outputs == nil {
		in.unseen(c.node)
	}
	return in.unite(append(outputs, in.derived(c))...)
}

// startProcess follows Start-Process and Invoke-Item.
func (in *interpreter) startProcess(c *call) value {
	in.record(c)
	// The arguments are joined without quotes, and split again by the program.
	line := in.join(c.values["argumentlist"], " ")
	var input text.Stream
	for _, name := range in.argument(c, "redirectstandardinput") {
		input = in.stream(in.merged(in.readFile(name.text)), text.File)
	}
	for _, name := range slices.Concat(in.argument(c, "redirectstandardoutput"), in.argument(c, "redirectstandarderror")) {
		in.writeFile(name.text, list{{text: text.Output(0)}}, false)
	}
	verb := in.join(c.values["verb"], "").text
	for _, it := range in.pathItems(c, true) {
		words := []text.Word{{Text: in.report.Tilde(it.text), Private: it.private}}
		if name := program.Name(it.text); name == "cmd" && line.text != "" { // it reads its own command line
			option, rest, _ := strings.Cut(line.text, " ")
			words = append(words, text.Word{Text: option, Private: line.private}, text.Word{Text: rest, Private: line.private})
		} else {
			for _, word := range windows.Split(line.text) {
				words = append(words, text.Word{Text: word, Private: line.private})
			}
		}
		for _, call := range in.calls(words, input) {
			call.Elevated = call.Elevated || strings.HasPrefix(strings.ToLower(verb), "runas") || !text.Known(verb) || c.has("credential")
			for _, folder := range in.argument(c, "workingdirectory") {
				_, name := in.locate(folder.text)
				call.Place = call.Place.In(name)
			}
			windows.Start(in.commands, call)
		}
	}
	return in.passThrough(c, in.derived(c))
}

// importModule follows a module that the call has written. Any other is a program that is not looked into.
func (in *interpreter) importModule(c *call) value {
	in.record(c)
	for _, it := range in.flatten(c.rest) {
		if it.kind != flag && strings.ContainsAny(it.text, `/\`) {
			_, name := in.locate(it.text)
			in.access(name, report.Use{Op: sdk.Execute})
			for _, call := range in.calls(text.Words(name), text.Stream{}) {
				if script, written := windows.Written(in.report, call); written {
					in.runScript(script, invocation{dot: true})
				}
			}
		}
	}
	return null
}

func (in *interpreter) getCommand(c *call) value {
	in.record(c)
	return in.eachItem(in.names(c), func(it item) value {
		if text.Known(it.text) && !strings.ContainsAny(it.text, "*?[") {
			return one(item{kind: foundCommand, text: it.text})
		}
		return in.unknown(c.node)
	})
}

func (in *interpreter) newObject(c *call) value {
	in.record(c)
	name, known := slices.Concat(c.values["typename"], c.values["comobject"]).known()
	if !known {
		in.unseen(c.node)
		return in.unknown(c.node)
	}
	name, _, _ = strings.Cut(strings.Trim(name, "[] "), "[")
	if properties := c.values["property"]; len(properties) == 1 && properties[0].kind == table && strings.HasSuffix(class(name), "object") {
		return value{properties}
	}
	m := &method{node: c.node, class: class(name), name: "new"}
	for _, arg := range in.elements(c.values["argumentlist"]) {
		m.args = append(m.args, slices.Concat(unpack(arg)...))
	}
	return in.static(m)
}

// addType follows the loading of an assembly by name. Code in C# is not read.
func (in *interpreter) addType(c *call) value {
	if in.record(c); len(c.rest) > 0 || c.piped || !c.has("assemblyname") {
		in.unseen(c.node)
	}
	return null
}

// getProcess returns unknown processes that show the name they were found by, for rules on what stops them.
func (in *interpreter) getProcess(c *call) value {
	in.record(c)
	return one(in.hole(text.Any, "$(Get-Process "+in.report.Holes.Show(in.join(c.values["name"], ",").text)+")"))
}

// stopProcess gives the command the name that rules know.
func (in *interpreter) stopProcess(c *call) value {
	if c.name.text = c.cmdlet.name(); c.piped { // Get-Process name | Stop-Process
		c.args = append(slices.Clip(c.args), argument{value: c.input, hasValue: true})
	}
	in.record(c)
	return null
}

func (in *interpreter) runsUnseen(c *call) value {
	in.unseen(c.node)
	return in.program(c, c.name.text)
}
