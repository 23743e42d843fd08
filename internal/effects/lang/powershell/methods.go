package powershell

import (
	"strings"
	"sync"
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
	opaqueClasses = []string{
		"activator", "appdomain", "assembly", "delegate", "expression", "interaction", "managementclass", "marshal", "powershell", "process", "processstartinfo",
		"runspace", "runspacefactory", "type", "wmi", "wmiclass",
	}
	opaqueMethods = []string{
		"addcommand", "addscript", "begininvoke", "compileassemblyfromsource", "createdelegate", "createinstance", "dynamicinvoke", "expandstring", "getscriptblock",
		"invoke", "invokemember", "invokemethod", "invokereturnasis", "invokescript", "invokeverb", "invokewithcontext", "newscriptblock",
	}
	// harmlessMethods are the exceptions in opaqueClasses.
	harmlessMethods = []string{
		"loadwithpartialname", "getcurrentprocess", "getprocesses", "getprocessesbyname", "getprocessbyid", "releasecomobject", "msgbox", "inputbox",
		"securestringtobstr", "ptrtostringauto", "ptrtostringbstr", "zerofreebstr",
	}
	// pureClasses touch no file, whatever their arguments look like.
	pureClasses = []string{
		"array", "bitconverter", "char", "console", "convert", "debug", "encoding", "enum", "environment", "exception", "httputility", "match", "math", "path", "regex",
		"string", "stringbuilder", "uri", "utf8encoding", "webutility", "wildcardpattern",
	}
	collectionClasses = []string{"arraylist", "hashset", "list", "queue", "stack"}
)
