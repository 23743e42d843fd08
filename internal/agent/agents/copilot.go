package agents

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Copilot is GitHub Copilot CLI, which also runs the hooks in a repository's Claude Code settings.
// It sends its own names for tools or Claude's, always with its own names for their arguments.
var Copilot = &Agent{
	Name: "copilot", ToolEvent: preToolUse, AfterEvents: []string{"PostToolUse", "PostToolUseFailure"}, Setup: copilotSetup, Managed: copilotManaged,
	origin: payloadCwd, synonyms: copilotTools, adjust: adjustCopilot,
	decision: copilotAnswer, // With nobody at the terminal, its question is a denial.
	denial:   func(reason string) answer { return copilotAnswer("deny", reason, "") },
	advice:   func(text string) answer { return answer{"additionalContext": text} },
}

const copilotFileArgs = "path:file_path file_text:content old_str:old_string new_str:new_string"

var copilotTools = []synonym{
	{"bash", "Bash", ""},
	{"write_bash", "Bash", "input:command"},
	{"powershell", "PowerShell", ""},
	{"write_powershell", "PowerShell", "input:command"},
	{"view", "Read", copilotFileArgs},
	{"Read", "Read", copilotFileArgs},
	{"create", "Write", copilotFileArgs},
	{"Write", "Write", copilotFileArgs},
	{"edit", "Edit", copilotFileArgs},
	{"str_replace_editor", "Edit", copilotFileArgs},
	{"Edit", "Edit", copilotFileArgs},
	{"grep", "Grep", ""},
	{"rg", "Grep", ""},
	{"glob", "Glob", ""},
	{"web_fetch", "WebFetch", ""},
	{"web_search", "WebSearch", ""},
	{"task", "Agent", ""},
}

// copilotSetup names a file of hooks in Claude Code's layout, which Copilot takes besides its own.
func copilotSetup(env Env) Setup {
	folder := cmp.Or(env.Getenv("COPILOT_HOME"), filepath.Join(env.Home, ".copilot"))
	file := filepath.Join(folder, "hooks", "elfhost.json")
	project := env.projectFiles(".github/copilot/settings.local.json", ".github/copilot/settings.json", ".claude/settings.local.json", ".claude/settings.json")
	return Setup{
		File: file, Own: true, TimeoutUnit: time.Second,
		Switches: []Switch{
			{"disableAllHooks", true, append(project, filepath.Join(folder, "settings.json"), filepath.Join(folder, "config.json"))},
			{"disableAllHooks", true, []string{file}},
		},
		NextStep: "Restart any Copilot CLI session that is running.",
	}
}

// copilotAnswer has Claude Code's shape too, which keeps the answer good if the two are ever confused.
func copilotAnswer(decision, reason, advice string) answer {
	both := claudeAnswer(decision, reason, advice)
	maps.Copy(both, both["hookSpecificOutput"].(answer))
	delete(both, "hookEventName")
	return both
}

// normaliseCopilot takes the spelling that has no event name, arguments that come as JSON in a
// string, and a patch, which comes as bare text or under the name Edit.
func (p *Payload) normaliseCopilot() {
	if p.Event == "" {
		p.Event, p.Tool, p.Input = preToolUse, p.CopilotTool, p.CopilotInput
	}
	var input map[string]any
	if raw, _ := p.Input.(string); strings.HasPrefix(strings.TrimSpace(raw), "*** Begin Patch") {
		p.Tool, p.Input = "apply_patch", map[string]any{"command": raw}
	} else if strictjson.Decode([]byte(raw), &input) == nil {
		p.Input = input
	}
	if input, _ = p.Input.(map[string]any); p.Tool == "Edit" && input["path"] == nil && text(input, "input")+text(input, "patch") != "" {
		p.Tool = "apply_patch"
	}
}

func adjustCopilot(call *sdk.Call, p *Payload) (err error) {
	switch dash := strings.LastIndexByte(p.Tool, '-'); {
	case dash > 0: // Its own tools have no dash, and a server's name has one more often than a tool's.
		call.Tool = mcpTool(p.Tool[:dash], p.Tool[dash+1:])
	case p.Tool == "write_bash", p.Tool == "write_powershell":
		call.Input["command"], err = typed(text(call.Input, "command"))
	case call.Tool == "Grep", call.Tool == "Glob":
		keepSearchArgs(call.Input, "path", "paths", "type", "output_mode", "multiline")
		listSearchPaths(call)
	}
	return cmp.Or(err, refuseTildeDetour(call))
}

var cursorKeys = regexp.MustCompile(`\{(up|down|left|right|backspace)\}`)

// typed returns the text that keys sent to a running shell amount to. Cursor keys may pick from a
// menu, but among text they make a line that cannot be known.
func typed(keys string) (string, error) {
	keys = strings.NewReplacer("{enter}", "\n", "\r", "\n").Replace(keys)
	line := cursorKeys.ReplaceAllString(keys, "")
	if line != keys && strings.TrimSpace(line) != "" || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\n' && len(line) > 1 || r == 0x7f }) {
		return "", errors.New("text that is edited with cursor or control keys cannot be checked: type the whole line plainly")
	}
	return line, nil
}

// listSearchPaths puts the first place that a search covers in path, and the others in paths.
func listSearchPaths(call *sdk.Call) {
	given, isList := call.Input["paths"].([]any)
	if !isList {
		given = []any{call.Input["paths"]}
	}
	var places []any
	for _, place := range slices.Concat(given, []any{call.Input["path"]}) {
		if place != nil {
			places = append(places, place)
		}
		// Copilot takes a name that does not exist for several, with spaces between them.
		name, _ := place.(string)
		if _, err := os.Stat(resolve(call.Cwd, name)); err != nil && len(strings.Fields(name)) > 1 {
			for word := range strings.FieldsSeq(name) {
				places = append(places, word)
			}
		}
	}
	delete(call.Input, "paths")
	if len(places) > 0 {
		call.Input["path"] = places[0]
	}
	if len(places) > 1 {
		call.Input["paths"] = places[1:]
	}
}
