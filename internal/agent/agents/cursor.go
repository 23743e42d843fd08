package agents

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// cursor runs the hooks in Claude Code's settings, under its own names for tools. It does not enforce an ask.
type cursor struct{}

var cursorTools = vocabulary{
	{"Shell", "Bash", ""},
	{"Read", "Read", "path:file_path"},
	{"Write", "Write", "path:file_path contents:content"},
	{"Grep", "Grep", "file_path:path"},
	{"Task", "Agent", ""},
}

func (cursor) Origin(p *Payload, _ Env) string {
	for _, root := range p.WorkspaceRoots {
		if within(root, p.Cwd) {
			return root
		}
	}
	if len(p.WorkspaceRoots) > 0 {
		return p.WorkspaceRoots[0]
	}
	return ""
}

func (cursor) Translate(p *Payload, workspace string) (Request, error) {
	request, err := cursorTools.request(p, workspace, "")
	call := &request.Call
	switch tool, isMCP := strings.CutPrefix(call.Tool, "MCP:"); {
	case isMCP:
		call.Tool = mcpTool("cursor", tool) // the payload does not name the server
	case tool == "Bash":
		call.Cwd = resolve(call.Cwd, text(call.Input, "working_directory"))
	case tool == "Delete":
		path := cmp.Or(text(call.Input, "file_path"), text(call.Input, "path"))
		call.Touches = []sdk.Touch{{Op: sdk.Delete, Path: resolve(call.Cwd, path)}}
	}
	return request, err
}

func (cursor) Answer(stance Stance, reason string) []byte {
	return hookSpecific(Deny, reason).denial(stance)
}
