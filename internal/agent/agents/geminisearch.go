package agents

import (
	"path"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// scopeSearch makes a listing or a search reach at least as far for the gate as it will for Gemini.
func scopeSearch(call *sdk.Call, theirs map[string]any) {
	// Gemini ignores these arguments, and the gate would take them to narrow the search.
	delete(call.Input, "glob")
	delete(call.Input, "type")
	if _, given := theirs["dir_path"]; !given {
		delete(call.Input, "path")
	}
	if glob := widestGlob(text(theirs, "include_pattern")); glob != "" {
		call.Input["glob"] = glob
	}
	if theirs["no_ignore"] == true {
		call.Touches = []sdk.Touch{{Op: sdk.Read, Path: resolve(call.Cwd, text(theirs, "dir_path")), Recursive: true}}
	}
}

// widestGlob returns a glob for every file that ripgrep, git grep or grep could pick by this
// pattern, as Gemini uses whichever it finds. It is empty if that could be any file.
func widestGlob(pattern string) string {
	folder, name := path.Split(pattern)
	isList := strings.ContainsFunc(pattern, unicode.IsSpace) || strings.Contains(pattern, ",") && !strings.Contains(pattern, "{")
	switch {
	case isList: // to the gate, though not to Gemini
		return ""
	case strings.HasPrefix(pattern, "!"):
		return pattern
	case strings.HasPrefix(name, "*.") && !strings.ContainsAny(folder, ":{[") && !strings.ContainsAny(name[1:], "*?"):
		return name // git's * also matches slashes
	}
	return ""
}
