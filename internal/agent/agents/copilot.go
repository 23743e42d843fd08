package agents

import (
	"strings"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// copilot is GitHub Copilot CLI, which runs the hooks in a repository's Claude Code settings. It
// sends its own names for tools or Claude's, always with its own names for their arguments.
type copilot struct{}

const copilotFileArgs = "path:file_path file_text:content old_str:old_string new_str:new_string"

var copilotTools = vocabulary{
	{"bash", "Bash", ""},
	{"powershell", "PowerShell", ""},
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
	{"task", "Agent", ""},
}

func (copilot) Origin(p *Payload, _ Env) string { return p.Cwd }

// Translate takes arguments as an object, as JSON in a string, or as the text of a patch.
func (copilot) Translate(p *Payload, workspace string) (Request, error) {
	decoded := *p
	if raw, isText := p.Input.(string); isText {
		var input map[string]any
		if strings.HasPrefix(strings.TrimSpace(raw), "*** Begin Patch") {
			decoded.Tool, decoded.Input = "apply_patch", map[string]any{"command": raw}
		} else if strictjson.Decode([]byte(raw), &input) == nil {
			decoded.Input = input
		}
	}
	return copilotTools.request(&decoded, workspace, "")
}

// Answer adds Copilot's keys to Claude Code's shape, which keeps a denial good if the two are ever confused.
func (copilot) Answer(stance Stance, reason string) []byte {
	both := hookSpecific(Deny, reason)
	both["permissionDecision"], both["permissionDecisionReason"] = "deny", valid(reason)
	return both.denial(stance)
}
