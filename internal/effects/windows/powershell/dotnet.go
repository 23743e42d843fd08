package powershell

import (
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/internal/effects/windows/powershell/syntax"
	"github.com/elfhost/elfhost/internal/effects/windows/process"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// methodRows say what .NET's methods do with each argument, in order. "+" joins several things, and "-" is none.
//
// An owner that ends in "::" has static methods. "file." is a file or folder, or an unknown value,
// and counts as the first argument. "." is any other object.
var methodRows = []struct{ owners, names, uses string }{
	{"file:: filesystem::", "ReadAllText ReadAllLines ReadAllBytes ReadLines OpenRead OpenText ReadAllTextAsync ReadAllLinesAsync ReadAllBytesAsync ReadLinesAsync", "read"},
	{"file:: filesystem::", "WriteAllText WriteAllLines WriteAllBytes WriteAllTextAsync WriteAllLinesAsync WriteAllBytesAsync Create CreateText OpenWrite", "write"},
	{"file::", "AppendAllText AppendAllLines AppendAllBytes AppendAllTextAsync AppendAllLinesAsync AppendText", "append"},
	{"file:: zipfile::", "Open OpenHandle", "open"},
	{"file::", "Delete", "delete"},
	{"file::", "Copy", "read write"},
	{"file::", "Move", "read+delete write"},
	{"file::", "Replace", "read+delete write write"},
	{"file:: directory::", "CreateSymbolicLink", "link"},
	{"file:: directory::", "SetAttributes SetAccessControl SetUnixFileMode SetCreationTime SetLastWriteTime SetLastAccessTime Encrypt Decrypt", "attrs"},
	{"file:: directory::", "Exists GetAttributes GetCreationTime GetLastWriteTime GetLastWriteTimeUtc GetLastAccessTime", "stat"},
	{"directory::", "Delete", "remove"},
	{"directory::", "CreateDirectory", "mkdir"},
	{"directory::", "Move", "readtree+deletetree writetree"},
	{"directory::", "GetFiles GetDirectories GetFileSystemEntries EnumerateFiles EnumerateDirectories EnumerateFileSystemEntries", "list"},
	{"directory::", "SetCurrentDirectory", "chdir"},
	{"fileinfo:: directoryinfo::", "new", "item"},
	{"streamreader:: zipfile::", "new OpenRead", "read"},
	{"streamwriter::", "new", "write"},
	{"filestream::", "new", "open"},
	{"zipfile::", "CreateFromDirectory", "readtree write"},
	{"zipfile::", "ExtractToDirectory", "read unpack"},
	{"filesystem:: .", "DeleteFile", "delete"},
	{"filesystem:: .", "DeleteDirectory DeleteFolder", "deletetree"},
	{"filesystem:: .", "CopyFile CopyDirectory CopyFolder", "readtree writetree"},
	{"filesystem:: .", "MoveFile MoveDirectory MoveFolder", "readtree+deletetree writetree"},
	{"process::", "Start", "start"},
	{"webrequest:: httpwebrequest::", "Create CreateHttp", "url"},
	{"tcpclient::", "new", "host"},

	{"file.", "Delete", "remove"},
	{"file.", "MoveTo", "readtree+deletetree writetree"},
	{"file.", "CopyTo", "read write"},
	{"file.", "Replace", "read+delete write write"},
	{"file.", "OpenRead OpenText", "read"},
	{"file.", "OpenWrite CreateText AppendText", "write"},
	{"file.", "Open", "open"},
	{"file.", "Create", "mkdir"},
	{"file.", "GetFiles GetDirectories GetFileSystemInfos EnumerateFiles EnumerateDirectories EnumerateFileSystemInfos", "list"},

	{".", "DownloadString DownloadData DownloadStringTaskAsync DownloadDataTaskAsync OpenRead GetAsync GetStringAsync GetByteArrayAsync GetStreamAsync", "url"},
	{".", "UploadString UploadData UploadValues PostAsync PutAsync", "url"},
	{".", "DownloadFile DownloadFileAsync DownloadFileTaskAsync", "url download"},
	{".", "UploadFile UploadFileAsync UploadFileTaskAsync", "url read read"},
	{".", "Load LoadFromFile OpenTextFile", "read"},
	{".", "Save SaveAs SaveToFile CreateTextFile", "write"},
	{".", "GetFile GetFolder", "item"},
	{".", "Run Exec", "line"},
	{".", "ShellExecute", "start"},
}

// methods returns the uses of each method's arguments, by its owner and its name in lower case.
var methods = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for _, row := range methodRows {
		for owner := range strings.FieldsSeq(row.owners) {
			for name := range strings.FieldsSeq(strings.ToLower(row.names)) {
				table[owner+name] = strings.Fields(row.uses)
			}
		}
	}
	return table
})

var (
	// opaqueClasses and opaqueMethods load or run code that is not in the call, or call a method by its name.
	opaqueClasses = strings.Fields("activator appdomain assembly delegate expression interaction managementclass marshal powershell process processstartinfo " +
		"runspace runspacefactory type wmi wmiclass")
	opaqueMethods = strings.Fields("addcommand addscript begininvoke compileassemblyfromsource createdelegate createinstance dynamicinvoke expandstring getscriptblock " +
		"invoke invokemember invokemethod invokereturnasis invokescript invokeverb invokewithcontext newscriptblock")
	// harmlessMethods are the exceptions in opaqueClasses.
	harmlessMethods = strings.Fields("loadwithpartialname getcurrentprocess getprocesses getprocessesbyname getprocessbyid releasecomobject msgbox inputbox " +
		"securestringtobstr ptrtostringauto ptrtostringbstr zerofreebstr")
	// pureClasses touch no file, whatever their arguments look like.
	pureClasses = strings.Fields("array bitconverter char console convert debug encoding enum environment exception httputility match math path regex " +
		"string stringbuilder uri utf8encoding webutility wildcardpattern")
	collectionClasses = strings.Fields("arraylist hashset list queue stack")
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
				in.Guess(place, text.Word{Text: it.text, Private: it.private}, sdk.Read)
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
			return str(in.Tilde(folder))
		}
	case "environment::getenvironmentvariable":
		if text.Known(first.text) {
			return in.get("env:" + strings.ToUpper(first.text))
		}
	case "environment::setenvironmentvariable":
		in.setOnDrive("env", first, value{m.arg(1)})
		return null
	case "environment::expandenvironmentvariables":
		return str(in.expandPercents(first.text))
	case "convert::frombase64string", "convert::fromhexstring", "convert::frombase64chararray":
		return str(text.Output(text.Decoder | in.Holes.Feeds(first.text)))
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
	case in.isHarmless(it):
		return one(it)
	}
	return in.unknown(m.node, list{it}, all)
}

// processFiles returns the files that .NET may take a path for.
func (in *interpreter) processFiles(it item) (files list) {
	for _, place := range in.processPlaces() {
		name := process.Path(place, it.text)
		if text.Index(name) != 0 || in.Holes.At(name).Kind != text.Any {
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
		in.Host(it.text)
	case "url":
		if !in.URL(in.places()[0], it.text, sdk.Read) && text.Known(it.text) {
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
		name := process.Path(place, it.text)
		if !isAccess || how == "read" && in.URL(place, it.text, sdk.Read) || len(name) > report.MaxPath && it.private {
			break
		}
		in.Access(place, text.Word{Text: name, Private: it.private}, use)
		switch how {
		case "read":
			if stored, written := in.Content(place, name); written && strings.HasPrefix(m.name, "read") {
				result = one(item{text: stored.Text, private: stored.Private})
			}
		case "write", "append":
			if strings.Contains(m.name, "all") {
				in.Wrote(place, name, in.stream(next, text.File), how == "append")
			}
		case "download":
			in.Wrote(place, name, text.Stream{Text: text.Output(text.Download), From: text.File}, false)
		}
	}
	if how == "mkdir" {
		return value{in.processFiles(it)}
	} else if how == "list" {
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
	words := process.Split(in.expandPercents(it.text))
	if how == "start" {
		words = append([]string{it.text}, process.Split(in.join(args, " ").text)...)
	}
	for _, call := range in.calls(text.Words(words...), text.Stream{}) {
		process.Start(in.Runner, call)
	}
}
