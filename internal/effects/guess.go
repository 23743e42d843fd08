package effects

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// guess records what an argument of an unknown tool may stand for, going by its name and its look.
func (n *analysis) guess(key string, value any, depth int) {
	if depth > report.MaxDepth {
		n.report.Fail(fmt.Errorf("the arguments are nested more than %d levels deep", report.MaxDepth))
	}
	if code, ok := value.(string); ok {
		n.guessSQL(key, code)
	}
	if !n.report.Spend(1, 0) || n.commandKeys[key] {
		return
	}
	switch value := value.(type) {
	case string:
		if !isContent(key) {
			n.guessString(key, value)
		}
	case []string:
		for _, item := range value {
			n.guess(key, item, depth+1)
		}
	case []any:
		for _, item := range value {
			n.guess(key, item, depth+1)
		}
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			n.guess(inner, value[inner], depth+1)
		}
		n.guessWritten(value)
	}
}

// guessWritten takes the contents that stand beside a path for what is written there.
func (n *analysis) guessWritten(arguments map[string]any) {
	content, _ := arguments["content"].(string)
	for _, key := range []string{"path", "file_path", "filename"} {
		if name, ok := arguments[key].(string); ok && content != "" && len(name) <= report.MaxPath {
			n.writes(name, content)
		}
	}
}

func (n *analysis) guessString(key, value string) {
	names := nameWords(key)
	n.literal(value)
	switch op := guessedOp(n.call.Tool); {
	case hasAny(names[len(names)-1:], pathWords...) && len(value) <= report.MaxPath && !strings.Contains(value, "\n"):
		if hasAny(names, "source", "src", "from", "input", "cwd", "workdir", "repo", "root", "project") {
			op = sdk.Read
		}
		if !n.report.URL(n.place, value, op) {
			n.report.Path(n.place, n.report.Tilde(value), report.Use{Op: op, Guess: true})
		}
	case !report.IsTextName(key):
		n.report.Guess(n.place, text.Word{Text: value}, sdk.Read)
	}
}

var pathWords = []string{
	"path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "cwd", "workdir",
	"source", "src", "destination", "dest", "dst", "target",
}

// guessedOp guesses from a tool's name what it does with its paths.
func guessedOp(tool string) sdk.Op {
	switch names := ownName(tool); {
	case hasAny(names, "delete", "remove", "rm", "unlink", "trash") && hasAny(names, "file", "files", "directory", "dir", "folder", "path", "rm"):
		return sdk.Delete
	case hasAny(names, "write", "edit", "create", "save", "append", "replace", "insert", "update", "move", "copy", "rename", "patch", "delete", "remove"):
		return sdk.Write
	}
	return sdk.Read
}

// nameWords splits snake_case, kebab-case and camelCase into lower-case words. There is always one.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, char := range name {
		if unicode.IsUpper(char) && unicode.IsLower(previous) || !unicode.IsLetter(char) {
			spaced.WriteByte(' ')
		}
		if previous = char; unicode.IsLetter(char) {
			spaced.WriteRune(unicode.ToLower(char))
		}
	}
	return append([]string{""}, strings.Fields(spaced.String())...)
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
