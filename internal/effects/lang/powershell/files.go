package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// onPaths follows a cmdlet that takes any item of its input for a path.
func (in *interpreter) onPaths(c *call) value {
	in.byRow(c, in.files(c, in.pathItems(c, true), nil), nil)
	return in.derived(c)
}

// onFiles follows a cmdlet that takes the files in its input for paths, and text for data.
func (in *interpreter) onFiles(c *call) value {
	exports := c.cmdlet.name() == "Export-Csv"
	var files list
	if !exports || c.has(pathParameters...) {
		files = in.narrowed(c, in.files(c, in.pathItems(c, false), nil))
	}
	if in.byRow(c, files, nil); exports {
		return null
	}
	return in.derived(c)
}

// derived returns unknown output that is made from a command's input.
func (in *interpreter) derived(c *call) value {
	return one(in.hole(text.Any, "$("+c.name.text+")", c.input))
}

func (in *interpreter) removeItem(c *call) value {
	files := in.files(c, in.pathItems(c, true), func(drive string, name item) {
		if slices.Contains(stateDrives, drive) {
			in.maySet(drive, name, null)
		} else if !c.surely("whatif") {
			in.report.Unknown(sdk.Unknown{Kind: sdk.UnknownDelete, Text: drive + `:\` + name.text, Recursive: c.may("recurse")})
		}
	})
	in.byRow(c, in.narrowed(c, files), nil)
	return null
}

func (in *interpreter) clearItem(c *call) value {
	in.byRow(c, in.files(c, in.pathItems(c, true), func(drive string, name item) { in.setOnDrive(drive, name, null) }), nil)
	return null
}

// setOnDrive follows a write to a path that is not a file's.
func (in *interpreter) setOnDrive(drive string, name item, content value) {
	if slices.Contains(stateDrives, drive) {
		in.noteSecret(name.text, content)
		in.maySet(drive, name, content)
	}
}

func (in *interpreter) getContent(c *call) value {
	var outputs []value
	files := in.files(c, in.pathItems(c, true), func(drive string, name item) {
		if at, ok := in.slotOf(drive, name.text); ok && text.Known(name.text) {
			outputs = append(outputs, in.getIn(&in.state, at))
		} else {
			outputs = append(outputs, in.derived(c))
		}
	})
	output := in.byRow(c, in.narrowed(c, files), nil)
	if len(files) > 0 {
		outputs = append(outputs, in.each(output, func(items list) value {
			if c.may("raw") {
				return one(in.join(items, "\n"))
			} else if c.has("totalcount", "tail", "delimiter") {
				return value{items.some()}
			}
			return value{items}
		}))
	}
	return in.concat(outputs...)
}

func (in *interpreter) setContent(c *call) value {
	content := slices.Concat(in.argument(c, "value"), c.values["inputobject"])
	if !c.has("value", "inputobject") {
		content = c.input
	}
	var items list
	if c.has(pathParameters...) || c.has("value") || c.open {
		items = in.pathItems(c, true)
	}
	files := in.files(c, items, func(drive string, name item) {
		if c.has("value") {
			content = c.values["value"] // a script block stays one
		}
		in.setOnDrive(drive, name, value{content})
	})
	appended := c.may("append") || c.cmdlet.name() == "Add-Content"
	stored := make([]list, len(files))
	for i, name := range files { // the row notes contents too, and knows less of them
		if old, written := in.report.Content(in.places()[0], name.text); written && (appended || c.has("whatif")) {
			stored[i] = lines(old)
		} else if appended {
			stored[i] = list{{text: text.Output(0)}}
		}
	}
	in.byRow(c, files, nil)
	for i, name := range files {
		in.store(name.text, slices.Concat(stored[i], content), false)
	}
	return in.passThrough(c, value{content})
}

func (in *interpreter) tee(c *call) value {
	in.setContent(c)
	for _, name := range c.values["variable"] {
		in.maySet("variable", name, value{c.input})
	}
	return value{slices.Concat(c.input, c.values["inputobject"])}
}

func (in *interpreter) newItem(c *call) value {
	in.record(c)
	items := in.pathItems(c, false)
	if c.has("name") {
		if !c.has("path") {
			items = list{{text: "."}}
		}
		var named list
		for _, folder := range items {
			for _, name := range in.argument(c, "name") {
				named = append(named, in.join(list{folder, name}, "/"))
			}
		}
		items = named
	}
	files := in.files(c, items, func(drive string, name item) {
		in.setOnDrive(drive, name, value{c.values["value"]})
	})
	kind := strings.ToLower(in.join(c.values["itemtype"], "").text)
	is := func(name string) bool { return kind != "" && strings.HasPrefix(name, kind) }
	var made list
	for _, it := range files {
		switch made = append(made, in.fileItems(it)...); {
		case c.surely("whatif"):
		case is("directory") || is("container") || c.cmdlet.name() == "mkdir":
			in.access(it.text, report.Use{Op: sdk.Write, Dir: true})
		case is("file") || kind == "":
			in.writeFile(it.text, slices.Concat(in.argument(c, "value"), c.input), false)
		default:
			in.link(it, in.files(c, slices.Concat(in.argument(c, "value"), c.input), nil), !is("symboliclink") && !is("junction"))
		}
	}
	return value{made}
}

// link follows the making of a link, as cmd's mklink would make it.
func (in *interpreter) link(name item, targets list, hard bool) {
	in.access(name.text, report.Use{Op: sdk.Write, Renames: true})
	for _, target := range targets {
		words := text.Words("mklink", name.text, target.text)
		if hard {
			words = append(words, text.Word{Text: "/h"})
		}
		for _, call := range in.calls(words, text.Stream{}) {
			in.commands.Follow(call)
		}
	}
}

// transfer follows Copy-Item, Move-Item and Rename-Item.
func (in *interpreter) transfer(c *call) value {
	sources := in.files(c, in.pathItems(c, true), func(drive string, name item) {
		if at, ok := in.slotOf(drive, name.text); ok {
			for _, target := range slices.Concat(in.argument(c, "destination"), in.argument(c, "newname")) {
				if _, rest, qualified := strings.Cut(target.text, ":"); qualified {
					target.text = strings.TrimLeft(rest, `/\`)
				}
				in.maySet(drive, target, in.getIn(&in.state, at))
			}
			if c.cmdlet.name() != "Copy-Item" || !text.Known(name.text) {
				in.maySet(drive, name, null)
			}
		}
	})
	if len(sources) == 0 {
		in.record(c)
		return null
	}
	key := "destination"
	if c.cmdlet.name() == "Rename-Item" {
		key = "newname"
	}
	targets := in.files(c, in.argument(c, key), nil)
	if len(targets) == 0 {
		c.set(c.cmdlet.signature.find(key), nil)
		targets = list{{text: "."}}
	}
	for _, target := range targets {
		if key == "destination" {
			in.byRow(c, sources, map[string]list{key: {target}})
			continue
		}
		for _, source := range sources { // the new name is in the old one's folder
			renamed := target
			if folder := parent(source.text); folder != "" && !disk.IsAbs(target.text) {
				renamed.text = disk.Child(folder, target.text)
			}
			in.byRow(c, list{source}, map[string]list{key: {renamed}})
		}
	}
	return in.passThrough(c, in.derived(c))
}

func (in *interpreter) getItem(c *call) value {
	var found list
	files := in.files(c, in.pathItems(c, true), func(drive string, name item) { found = append(found, in.onDrive(drive, name)) })
	in.byRow(c, files, nil)
	for _, it := range files {
		found = append(found, in.fileItems(it)...)
	}
	return value{found}
}

// onDrive returns an entry of a drive that does not hold files. A variable can be set through its entry.
func (in *interpreter) onDrive(drive string, name item) item {
	if drive == "variable" {
		return item{kind: object, text: "psvariable", many: true}
	}
	if drive == "env" {
		name.text = command.Listing(cmp.Or(strings.Trim(name.text, `/\`), "*"))
	}
	return item{text: drive + ":" + in.hole(text.Any, name.text).text, many: true}
}

func (in *interpreter) request(c *call) value {
	for _, form := range c.values["form"] {
		if form.kind == table {
			for _, it := range in.flatten(in.merged(in.field(form.contents, nil))) {
				if it.kind == file {
					in.access(it.text, report.Use{Op: sdk.Read})
				}
			}
		}
	}
	if c.open && !c.has("uri") {
		c.set(c.cmdlet.signature.find("Uri"), in.unknown(c.node)[0])
	}
	return in.byRow(c, nil, nil)
}
