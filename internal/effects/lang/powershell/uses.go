package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// processFiles returns the files that .NET may take a path for.
func (in *interpreter) processFiles(it item) (files list) {
	for _, place := range in.processPlaces() {
		name := windows.Path(place, it.text)
		if text.Index(name) != 0 || in.report.Holes.At(name).Kind != text.Any {
			name = disk.Join(place.Dir, name)
		}
		if next := (item{kind: file, text: name, many: it.many}); !slices.Contains(files, next) {
			files = append(files, next)
		}
	}
	for i := range files {
		files[i].merged = len(files) > 1
	}
	return files
}

// accesses are the uses that are one access and no more.
var accesses = map[string]report.Use{
	"stat": {Op: sdk.Stat}, "list": {Op: sdk.List}, "read": {Op: sdk.Read}, "delete": {Op: sdk.Delete},
	"write": {Op: sdk.Write}, "append": {Op: sdk.Write}, "download": {Op: sdk.Write}, "link": {Op: sdk.Write, Renames: true},
	"mkdir": {Op: sdk.Write, Dir: true}, "attrs": {Op: sdk.Write, Attributes: true}, "unpack": {Op: sdk.Write, Dir: true, Recursive: true, Filtered: true},
	"readtree": {Op: sdk.Read, Recursive: true}, "writetree": {Op: sdk.Write, Recursive: true}, "deletetree": {Op: sdk.Delete, Recursive: true},
}

// use records what a listed method does with its arguments, and returns its result.
func (in *interpreter) use(m *method, uses []string) value {
	var results []value
	for i, joined := range uses {
		for how := range strings.SplitSeq(joined, "+") {
			for _, it := range in.flatten(m.arg(i)) {
				if it.kind == plain || it.kind == file {
					results = append(results, in.useArgument(m, how, it, m.arg(i+1)))
				}
			}
		}
	}
	if results = slices.DeleteFunc(results, func(result value) bool { return result == nil }); len(results) == 0 {
		return in.unknown(m.node, m.args...)
	}
	return in.unite(results...)
}

// useArgument follows one use of a path or an address. next is the argument after it. It returns the method's result, or nil.
func (in *interpreter) useArgument(m *method, how string, it item, next list) (result value) {
	switch how {
	case "item":
		return value{in.processFiles(it)}
	case "chdir":
		in.moveProcess(list{it})
	case "host":
		in.report.Host(it.text)
	case "url":
		if !in.report.URL(in.places()[0], it.text, sdk.Read) && text.Known(it.text) {
			in.useArgument(m, "read", it, nil)
		}
		return str(text.Output(text.Download))
	case "start", "line":
		in.startLine(how, it, next)
	case "remove": // Delete(path, recursive)
		if how = "deletetree"; len(next) == 0 || isText(value{next}, "false") && next[0].kind == boolean {
			how = "delete"
		}
	case "open":
		if how = "read"; !slices.ContainsFunc(m.args[1:], func(arg list) bool { return isText(value{arg}, "read") }) {
			in.useArgument(m, "write", it, nil)
		}
	case "link":
		in.link(it, next, false)
	}
	use, isAccess := accesses[how]
	if how == "readtree" {
		use.Search = &walk.Filter{}
	}
	for _, place := range in.processPlaces() {
		name := windows.Path(place, it.text)
		if !isAccess || how == "read" && in.report.URL(place, it.text, sdk.Read) || len(name) > report.MaxPath && it.private {
			break
		}
		in.report.Access(place, text.Word{Text: name, Private: it.private}, use)
		switch how {
		case "read":
			if stored, written := in.report.Content(place, name); written && strings.HasPrefix(m.name, "read") {
				result = one(item{text: stored.Text, private: stored.Private})
			}
		case "write", "append":
			if strings.Contains(m.name, "all") {
				in.report.Wrote(place, name, in.stream(next, text.File), how == "append")
			}
		case "download":
			in.report.Wrote(place, name, text.Stream{Text: text.Output(text.Download), From: text.File}, false)
		}
	}
	switch how {
	case "mkdir":
		return value{in.processFiles(it)}
	case "list":
		return in.entries(m, it, next)
	}
	return result
}

// entries returns what GetFiles and the like find.
func (in *interpreter) entries(m *method, folder item, pattern list) value {
	c := &call{binding: binding{values: map[string]list{"filter": pattern}}}
	var found list
	for _, root := range in.processFiles(folder) {
		found = append(found, in.below(c, root.text, in.patterns(c, "filter"), len(m.args) > 2))
	}
	return value{found}
}

// startLine follows a program with its arguments in one text or, for "line", a whole command line.
func (in *interpreter) startLine(how string, it item, args list) {
	words := windows.Split(in.expandPercents(it.text))
	if how == "start" {
		words = append([]string{it.text}, windows.Split(in.join(args, " ").text)...)
	}
	for _, call := range in.calls(text.Words(words...), text.Stream{}) {
		windows.Start(in.commands, call)
	}
}
