package agents

import (
	"cmp"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// cursor runs the hooks in Claude Code's settings, under its own names for tools. It does not enforce an ask.
var cursor = &Agent{Name: "cursor", origin: cursorOrigin, synonyms: cursorTools, adjust: adjustCursor, denial: claudeDenial}

var cursorTools = []synonym{
	{"Shell", "Bash", ""},
	{"Read", "Read", "path:file_path"},
	{"Write", "Write", "path:file_path contents:content"},
	{"Grep", "Grep", "file_path:path"},
	{"Task", "Agent", ""},
}

func cursorOrigin(p *Payload) string {
	for _, root := range p.WorkspaceRoots {
		if Within(root, p.Cwd) {
			return root
		}
	}
	if len(p.WorkspaceRoots) > 0 {
		return p.WorkspaceRoots[0]
	}
	return ""
}

func adjustCursor(call *sdk.Call, _ *Payload) error {
	switch tool, isMCP := strings.CutPrefix(call.Tool, "MCP:"); {
	case isMCP:
		call.Tool = mcpTool("cursor", tool) // the payload does not name the server
	case tool == "Bash":
		call.Cwd = resolve(call.Cwd, text(call.Input, "working_directory"))
	case tool == "Delete":
		path := cmp.Or(text(call.Input, "file_path"), text(call.Input, "path"))
		call.Touches = []sdk.Touch{{Op: sdk.Delete, Path: resolve(call.Cwd, path)}}
	}
	return nil
}
