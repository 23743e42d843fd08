package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// static follows [class]::name(...), and the making of an object.
func (in *interpreter) static(m *method) value {
	all := slices.Concat(m.args...)
	in.runBlocks(all, nil)
	if uses := methods()[m.class+"::"+m.name]; uses != nil {
		return in.use(m, uses)
	}
	if result := in.compute(m); result != nil {
		return result
	}
	switch {
	case slices.Contains(opaqueClasses, m.class) && !slices.Contains(harmlessMethods, m.name), slices.Contains(opaqueMethods, m.name):
		in.unseen(m.node)
	case slices.Contains(numberClasses, m.class) || m.class == "math" || m.class == "random" || m.class == "datetimeoffset":
		return in.harmless(m.node)
	case !slices.Contains(pureClasses, m.class) && !strings.HasSuffix(m.class, "exception"):
		for _, it := range in.flatten(all) { // as for a program that is not listed
			for _, place := range in.processPlaces() {
				in.report.Guess(place, text.Word{Text: it.text, Private: it.private}, sdk.Read)
			}
		}
	}
	return in.unknown(m.node, all)
}

// compute returns the result of a static method that touches no file, or nil if it is not worked out.
func (in *interpreter) compute(m *method) value {
	first := in.join(m.arg(0), " ")
	switch name := m.class + "::" + m.name; name {
	case "path::combine", "path::join":
		var parts list
		for _, it := range in.flatten(slices.Concat(m.args...)) {
			if m.name == "combine" && disk.IsAbs(slashed(it.text)) {
				parts = nil
			}
			parts = append(parts, it)
		}
		return one(in.join(parts, "/"))
	case "path::getfullpath":
		return in.eachItem(in.processFiles(first), func(it item) value { return one(item{text: it.text}) })
	case "path::getdirectoryname", "path::getfilename", "path::getfilenamewithoutextension", "path::getextension":
		part := map[string]string{"getdirectoryname": "parent", "getfilename": "name", "getfilenamewithoutextension": "basename", "getextension": "extension"}
		return one(in.pathPart(first, part[m.name], in.written(m.node)))
	case "path::gettemppath":
		return str(in.temp() + "/")
	case "path::gettempfilename", "directory::createtempsubdirectory":
		return in.temporaryFile()
	case "path::getrandomfilename":
		return in.harmless(m.node)
	case "directory::getcurrentdirectory":
		return value{in.processFiles(item{text: "."})}
	case "environment::getfolderpath":
		if folder, known := specialFolders[strings.ToLower(first.text)]; known {
			return str(in.report.Tilde(folder))
		}
	case "environment::getenvironmentvariable":
		if text.Known(first.text) {
			return in.get("env:" + strings.ToUpper(first.text))
		}
	case "environment::getenvironmentvariables":
		return one(in.hole(text.Any, command.Environment))
	case "environment::setenvironmentvariable":
		in.setOnDrive("env", first, value{m.arg(1)})
		return null
	case "environment::expandenvironmentvariables":
		return str(in.expandPercents(first.text))
	case "convert::frombase64string", "convert::fromhexstring", "convert::frombase64chararray":
		return str(text.Output(text.Decoder | in.report.Holes.Feeds(first.text)))
	case "scriptblock::create":
		parsed, _ := in.parse(first.text, "")
		in.pending = append(in.pending, parsed)
		return one(item{kind: code, block: parsed})
	case "string::join":
		return one(in.joinExactly(m.node, slices.Concat(m.args[min(1, len(m.args)):]...), first.text))
	case "string::concat":
		return one(in.joinExactly(m.node, slices.Concat(m.args...), ""))
	case "string::format":
		return in.format(m.node, m.arg(0), slices.Concat(m.args[min(1, len(m.args)):]...))
	case "array::reverse", "array::sort", "array::copy":
		for _, changed := range m.args {
			in.replaceArray(changed, slices.Concat(m.args...).some())
		}
		return null
	case "hashtable::new", "dictionary::new", "ordereddictionary::new":
		made := newTable()
		made.contents.open = len(m.args) > 0
		return one(made)
	}
	if m.name == "new" && slices.Contains(collectionClasses, m.class) {
		return one(item{kind: collection, contents: &contents{elements: value{in.elements(m.arg(0))}}})
	}
	return nil
}

// specialFolders are those of [Environment+SpecialFolder].
var specialFolders = map[string]string{
	"userprofile": "~", "desktop": "~/Desktop", "desktopdirectory": "~/Desktop", "mydocuments": "~/Documents", "personal": "~/Documents",
	"mypictures": "~/Pictures", "mymusic": "~/Music", "myvideos": "~/Videos", "applicationdata": "~/AppData/Roaming", "localapplicationdata": "~/AppData/Local",
	"startup": "~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup", "windows": "C:/Windows", "system": "C:/Windows/System32",
	"programfiles": "C:/Program Files", "commonapplicationdata": "C:/ProgramData",
}

func (in *interpreter) staticProperty(node syntax.Node, target list, name string) value {
	switch owner, _ := target.known(); {
	case owner == "specialfolder" || owner == "fileaccess" || owner == "filemode" || owner == "searchoption" || owner == "ziparchivemode":
		return str(name)
	case owner == "environment" && name == "currentdirectory":
		return value{in.processFiles(item{text: "."})}
	case owner == "environment" && name == "newline":
		return str("\n")
	case owner == "path" && strings.HasSuffix(name, "directoryseparatorchar"):
		return str("/")
	case owner == "string" && name == "empty":
		return str("")
	case slices.Contains(numberClasses, owner) || owner == "datetimeoffset":
		return in.harmless(node)
	}
	return in.unknown(node)
}

// instance follows a method of a file, or of an object that is unknown.
func (in *interpreter) instance(it item, m *method) value {
	all := slices.Concat(m.args...)
	in.runBlocks(all, nil)
	asFile := methods()["file."+m.name]
	switch uses := methods()["."+m.name]; {
	case slices.Contains(opaqueMethods, m.name):
		in.unseen(m.node)
	case asFile != nil && (it.kind == file || m.name == "delete" || m.name == "moveto"):
		withReceiver := *m
		withReceiver.args = append([]list{{it}}, m.args...)
		return in.use(&withReceiver, asFile)
	case uses != nil:
		return in.use(m, uses)
	case in.isHarmless(it) && in.staysHarmless(all):
		return one(it)
	}
	return in.unknown(m.node, list{it}, all)
}
