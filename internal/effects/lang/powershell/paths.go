package powershell

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	provider  = lazy.Regexp(`(?i)^(?:[\w.]+\\)?(\w+)::`)
	driveName = lazy.Regexp(`^([\w-]+):`)
)

// stateDrives hold the shell's own names, and settingDrives the machine's settings.
var (
	stateDrives   = []string{"env", "variable", "function", "alias"}
	settingDrives = []string{"hklm", "hkcu", "hkcr", "hku", "registry", "cert", "certificate", "wsman"}
)

// locate returns the drive that a path is on, which is empty for files, and the path on that drive.
func (in *interpreter) locate(name string) (drive, rest string) {
	match := provider().FindStringSubmatch(name)
	if match == nil {
		match = driveName().FindStringSubmatch(name)
	}
	if match != nil {
		drive, rest = strings.ToLower(match[1]), name[len(match[0]):]
		root := in.merged(in.get("drive:" + drive))
		switch {
		case len(root) > 0:
			name = in.join(root, " ").text + "/" + rest
		case drive == "filesystem":
			name = rest
		case drive == "environment":
			return "env", rest
		case drive == "temp":
			name = in.temp() + "/" + rest
		case slices.Contains(stateDrives, drive), slices.Contains(settingDrives, drive):
			return drive, strings.TrimLeft(rest, `/\`)
		case len(drive) > 1: // an earlier call may have made it
			name = in.hole(text.Any, match[0]).text + "/" + rest
		}
	}
	return "", windows.Path(in.places()[0], in.report.Tilde(name))
}

func (in *interpreter) temp() string {
	temp, _ := in.report.Variable("TEMP")
	return temp
}

// access records a use of a file from the current folder.
func (in *interpreter) access(name string, use report.Use) {
	for _, place := range in.places() {
		in.report.Path(place, name, use)
	}
}

func (in *interpreter) readFile(name string) value {
	drive, name := in.locate(name)
	var contents value
	for _, place := range in.places() {
		if drive == "" {
			in.report.Path(place, name, report.Use{Op: sdk.Read})
		}
		stored, _ := in.report.Content(place, name)
		contents = append(contents, lines(stored))
	}
	return in.unite(contents)
}

func (in *interpreter) writeFile(name string, content list, appended bool) {
	if drive, name := in.locate(name); drive == "" {
		in.access(name, report.Use{Op: sdk.Write})
		in.store(name, content, appended)
	}
}

// store notes what a file now holds, for when the call reads or runs it.
func (in *interpreter) store(name string, content list, appended bool) {
	for _, place := range in.places() {
		if name != "" && len(name) <= report.MaxPath {
			in.report.Wrote(place, name, in.stream(content, text.File), appended)
		}
	}
}

// fileItems returns the files that a path names, from each folder that may be the current one.
func (in *interpreter) fileItems(it item) (files list) {
	for _, place := range in.places() {
		name := it.text
		if text.Index(name) != 0 || in.report.Holes.At(name).Kind != text.Any {
			name = disk.Join(place.Dir, name)
		}
		if text.Known(name) && !disk.Climbs(name) {
			name = disk.Clean(name)
		}
		files = append(files, item{kind: file, text: name, private: it.private, many: it.many || strings.ContainsAny(name, "*?")})
		for _, dir := range place.Stayed {
			if !disk.IsAbs(it.text) && !disk.Climbs(it.text) && text.Index(it.text) != 0 {
				files = append(files, item{kind: file, text: disk.Join(dir, it.text)})
			}
		}
	}
	for i := range files {
		files[i].merged = len(files) > 1
	}
	return files
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// parent returns the folder that a path is in, as it is written.
func parent(name string) string {
	dir, _ := path.Split(strings.TrimRight(slashed(name), "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" && !strings.HasSuffix(trimmed, ":") {
		return trimmed
	}
	return dir
}

func leaf(name string) string {
	_, base := path.Split(strings.TrimRight(slashed(name), "/"))
	return base
}

// pathPart returns a part of a path, by the name of the property that holds it.
func (in *interpreter) pathPart(it item, part, source string) item {
	base := leaf(it.text)
	settled := !in.report.Holes.Has(base, text.Any) && !in.report.Holes.Has(base, text.Below) && !in.report.Holes.Has(base, text.Lost)
	result := item{private: it.private, many: it.many}
	switch {
	case part == "name":
		result.text = base
	case part == "parent" && base == "..", part == "parent" && base == ".":
		result.text = it.text + "/.."
	case part == "parent" && settled:
		result.text = parent(it.text)
	case part == "parent" && text.Index(base) == 0 && in.report.Holes.At(base).Kind == text.Below && text.Known(parent(it.text)):
		// It is the folder that was searched, or one below that.
		result.text = parent(it.text)
	case part == "basename" && settled && !strings.ContainsAny(base, "*?"):
		result.text = strings.TrimSuffix(base, path.Ext(base))
	case part == "extension" && settled && !strings.ContainsAny(base, "*?"):
		result.text = path.Ext(base)
	case part != "parent" && it.kind == file:
		return in.hole(text.Name, source)
	default:
		return in.hole(text.Any, source, list{it})
	}
	return result
}

func (in *interpreter) joinPath(c *call) value {
	if in.record(c); !c.has("childpath") {
		return in.unknown(c.node)
	}
	children := in.join(slices.Concat(c.values["childpath"], c.values["additionalchildpath"], c.rest), "/")
	return in.eachItem(in.pathItems(c, true), func(root item) value {
		root.text = strings.TrimRight(root.text, `/\`)
		return one(in.join(list{root, {text: strings.TrimLeft(children.text, `/\`), private: children.private}}, "/"))
	})
}

func (in *interpreter) splitPath(c *call) value {
	in.record(c)
	part := "parent"
	for key, property := range map[string]string{"leaf": "name", "leafbase": "basename", "extension": "extension"} {
		if c.surely(key) {
			part = property
		}
	}
	return in.eachItem(in.pathItems(c, true), func(it item) value {
		if c.has("qualifier", "noqualifier", "isabsolute") {
			return in.unknown(c.node)
		}
		return one(in.pathPart(it, part, in.written(c.node)))
	})
}

func (in *interpreter) newTemporaryFile(c *call) value {
	in.record(c)
	return in.temporaryFile()
}

func (in *interpreter) temporaryFile() value {
	return one(item{kind: file, text: in.temp() + "/tmp" + in.hole(text.Name, "XXXX").text + ".tmp"})
}

func (in *interpreter) newDrive(c *call) value {
	in.record(c)
	name, known := c.values["name"].known()
	if !known {
		in.unreadable("the name of the drive is only known at run time")
	}
	var roots value
	for _, root := range in.flatten(c.values["root"]) {
		drive, folder := in.locate(root.text)
		if drive != "" {
			folder = in.hole(text.Lost, root.text).text
		}
		roots = append(roots, in.fileItems(item{text: folder}))
	}
	in.mayPut(slot{0, "drive:" + strings.ToLower(name)}, roots)
	return in.unknown(c.node)
}

// moveProcess follows a change of the folder that .NET takes relative paths from.
func (in *interpreter) moveProcess(folders list) {
	for _, folder := range folders {
		for _, place := range in.processPlaces() {
			in.mayPut(slot{0, keyProcess}, str(place.In(folder.text).Dir))
		}
	}
}

// processPlaces returns where .NET may take a relative path from. Set-Location does not move it in every host.
func (in *interpreter) processPlaces() []report.Place {
	places := in.places()
	for _, folder := range in.get(keyProcess) {
		dir := in.join(folder, "").text
		if !slices.ContainsFunc(places, func(place report.Place) bool { return place.Dir == dir }) {
			places = append(places, report.Place{Dir: disk.Join("/", dir), Windows: true})
		}
	}
	return places
}
