package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
)

// pathParameters hold the paths that a cmdlet works on, and otherPaths any further ones.
var (
	pathParameters = []string{"path", "filepath", "literalpath"}
	otherPaths     = []string{"destination", "destinationpath", "infile", "outfile"}
)

// pathItems returns the paths that a cmdlet works on. Without any, it takes them from the pipeline:
// files, and text too if anyInput is set.
func (in *interpreter) pathItems(c *call, anyInput bool) (items list) {
	for _, key := range pathParameters {
		items = append(items, in.argument(c, key)...)
	}
	if c.open {
		items = append(items, in.hole(text.Any, in.written(c.node)))
	}
	if c.has(pathParameters...) {
		return items
	}
	for _, it := range in.flatten(slices.Concat(c.input, c.values["inputobject"])) {
		switch {
		case it.kind == table && anyInput:
			for _, name := range []string{"Path", "LiteralPath", "PSPath", "LP"} {
				items = append(items, in.flatten(in.merged(in.field(it.contents, list{{text: name}})))...)
			}
		case it.kind == file || anyInput:
			it.text = in.show(it)
			items = append(items, it)
		}
	}
	return items
}

// argument returns a parameter's items as text. A script block there is evaluated for each item of input.
func (in *interpreter) argument(c *call, key string) (items list) {
	for _, it := range in.flatten(c.values[key]) {
		if it.kind == code && c.piped {
			items = append(items, in.flatten(in.merged(in.apply(it.block, c.input)))...)
		} else {
			items = append(items, it)
		}
	}
	for i := range items {
		items[i].text = in.show(items[i])
	}
	return items
}

var brackets = lazy.Regexp(`\[[^\]/]+\]`)

// files returns those of items that are files. It calls other, which may be nil, with each of the rest.
func (in *interpreter) files(c *call, items list, other func(drive string, name item)) (files list) {
	for _, it := range items {
		var drive string
		switch drive, it.text = in.locate(it.text); {
		case drive != "" && other != nil:
			other(drive, it)
		case drive == "" && it.text != "":
			files = append(files, it)
			if pattern := brackets().ReplaceAllString(it.text, "?"); pattern != it.text && it.kind != file && c.takesPatterns() {
				files = append(files, item{text: pattern, private: it.private})
			}
		}
	}
	return files
}

// takesPatterns reports whether a cmdlet's paths may have wildcards.
func (c *call) takesPatterns() bool {
	return !c.has("literalpath") && c.cmdlet.signature.find("LiteralPath") != nil
}

// byRow hands a cmdlet to the program table, with every parameter named in full, and returns its output.
// replaced holds items that stand in for those of a parameter.
func (in *interpreter) byRow(c *call, files list, replaced map[string]list) value {
	name := c.name.text
	if !in.commands.Programs.HasWindowsRow(strings.ToLower(name)) {
		name = c.cmdlet.name()
	}
	spec, _ := in.commands.Programs.Lookup(strings.ToLower(name), true)
	words := text.Words(name)
	add := func(flag string, items list) {
		if !spec.TakesValue(strings.ToLower(flag)) {
			all := in.stream(items, text.Pipe)
			words = append(words, text.Word{Text: flag + ":" + strings.TrimSuffix(all.Text, "\n"), Private: all.Private})
			return
		}
		for _, it := range items {
			words = append(words, text.Word{Text: flag}, text.Word{Text: it.text, Private: it.private})
		}
	}
	if len(files) > 0 {
		add("-Path", files)
	}
	for _, p := range c.order {
		items, given := replaced[p.key()]
		switch key := p.key(); {
		case slices.Contains(pathParameters, key):
		case p.isSwitch && (c.surely(key) || key != "whatif" && c.may(key)):
			words = append(words, text.Word{Text: "-" + p.names[0]})
		case p.isSwitch:
		case given:
			add("-"+p.names[0], items)
		case slices.Contains(otherPaths, key):
			add("-"+p.names[0], in.files(c, in.argument(c, key), nil))
		default:
			in.noteSecret(key, value{c.values[key]})
			add("-"+p.names[0], in.argument(c, key))
		}
	}
	if c.open && c.cmdlet.signature.find("Recurse") != nil {
		words = append(words, text.Word{Text: "-Recurse"})
	}
	// The paths in the input are among the words, so the row only needs to know where the input came from.
	input := text.Stream{Text: text.Output(in.report.Holes.Feeds(in.stream(c.input, text.Pipe).Text)), From: text.Pipe}
	if len(files) == 0 {
		input = text.Stream{From: text.Pipe}
	}
	var outputs value
	for _, call := range in.calls(words, input) {
		outputs = append(outputs, lines(in.commands.Follow(call)))
	}
	return in.unite(outputs)
}
