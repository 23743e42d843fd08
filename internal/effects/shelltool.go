package effects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Frameworks and MCP servers each have a shell tool of their own. These words find them and their arguments.
var (
	shellNames = []string{"bash", "sh", "zsh", "shell", "terminal", "powershell", "pwsh"}
	runNames   = []string{"exec", "execute", "run", "call", "command", "commands", "cmd", "process", "cli", "console", "repl", "interpreter"}
	// commandKeys end the name of an argument that is a command line, or a list of them or of one's words.
	commandKeys = []string{"command", "commands", "cmd", "cmds", "commandline", "cmdline", "argv"}
	// scriptKeys do so only for a tool that is named after a shell or a language.
	scriptKeys = []string{"script", "code", "input", "query", "arg"}
	folderKeys = []string{"cwd", "workdir", "directory", "dir"}
	// languageNames are the interpreters that a tool's name, or its argument "language", may give.
	languageNames = map[string]string{"python": "python", "node": "node", "javascript": "node", "js": "node", "powershell": "pwsh", "pwsh": "pwsh"}
)

// ownName returns the words of a tool's name, without an MCP server's.
func ownName(tool string) []string { return nameWords(tool[strings.LastIndex(tool, "__")+1:]) }

func isShellTool(tool string) bool {
	return hasAny(nameWords(tool), shellNames...) || hasAny(nameWords(tool), runNames...)
}

// shellTool follows the commands among the arguments of a tool that seems to run them.
func (n *analysis) shellTool(arguments map[string]any, at report.Place, depth int) {
	keys := slices.Sorted(maps.Keys(arguments))
	for _, key := range keys {
		if dir, ok := arguments[key].(string); ok && dir != "" && slices.Contains(folderKeys, lastWord(key)) {
			at = at.In(n.report.Tilde(dir))
		}
	}
	interpreter, language := "", fmt.Sprint(arguments["language"])
	for _, word := range append(ownName(n.call.Tool), strings.ToLower(language)) {
		if name, ok := languageNames[word]; ok {
			interpreter = name
		} else if interpreter == "" && slices.Contains(shellNames, word) {
			interpreter = "sh"
		}
	}
	for _, key := range keys {
		inner, nested := arguments[key].(map[string]any)
		switch last := lastWord(key); {
		case nested && depth < 2:
			n.shellTool(inner, at, depth+1)
		case arguments[key] == nil:
		case slices.Contains(commandKeys, last), strings.HasSuffix(strings.Join(nameWords(key), ""), "commandline"), interpreter != "" && slices.Contains(scriptKeys, last):
			n.toolCommand(arguments, key, at, interpreter)
		}
	}
}

func lastWord(name string) string {
	words := nameWords(name)
	return words[len(words)-1]
}

func (n *analysis) toolCommand(arguments map[string]any, key string, at report.Place, interpreter string) {
	if n.commandKeys == nil {
		n.commandKeys = map[string]bool{}
	}
	n.commandKeys[key] = true
	lines, listed := n.strings(key, arguments[key])
	if more, ok := arguments["args"]; ok && len(lines) == 1 { // {"command": "git", "args": ["status"]}
		words, separate := n.strings("args", more)
		if n.commandKeys["args"] = true; separate && !strings.ContainsAny(lines[0], " \t\n") {
			lines, listed = append(lines, words...), true
		} else {
			lines[0] += " " + strings.Join(words, " ")
		}
	}
	if listed && len(lines) > 0 && !strings.HasSuffix(lastWord(key), "s") && !strings.ContainsAny(lines[0], " \t\n") {
		n.commands.Follow(command.Call{Args: text.Words(lines...), Place: at})
		return
	}
	code := strings.Join(lines, "\n")
	switch interpreter {
	case "", "sh":
		n.script(program.Bash, key, code, at)
	case "pwsh":
		n.script(program.PowerShell, key, code, at)
	default:
		n.commands.Follow(command.Call{Args: text.Words(interpreter), Place: at, Input: text.Stream{Text: code, From: text.Written}})
	}
}

// strings returns an argument that is a string or a list of them, and whether it is a list.
func (n *analysis) strings(key string, value any) (items []string, listed bool) {
	switch value := value.(type) {
	case string:
		items = []string{value}
	case []string:
		items, listed = slices.Clone(value), true
	case []any:
		for _, item := range value {
			inner, _ := n.strings(key, item)
			items = append(items, strings.Join(inner, " "))
		}
		listed = true
	case map[string]any:
		n.report.Unknown(sdk.Unknown{Kind: sdk.UnknownProgram, Text: "the argument " + key})
	}
	n.literal(strings.Join(items, ""))
	return items, listed
}
