package agents

import (
	"strings"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// copilot is GitHub Copilot CLI, which runs the hooks in a repository's Claude Code settings. It
// sends its own names for tools or Claude's, always with its own names for their arguments.
var copilot = &Agent{
	Name: "copilot", origin: payloadCwd, synonyms: copilotTools,
	// Claude Code's shape keeps the denial good if the two are ever confused.
	denial: func(reason string) answer {
		both := claudeDenial(reason)
		both["permissionDecision"], both["permissionDecisionReason"] = "deny", reason
		return both
	},
	advice: func(text string) answer { return answer{"additionalContext": text} },
}

const copilotFileArgs = "path:file_path file_text:content old_str:old_string new_str:new_string"

var copilotTools = []synonym{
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

// normaliseCopilot takes the spelling that has no event name, and arguments that come as JSON in a
// string or as the text of a patch.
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
}
