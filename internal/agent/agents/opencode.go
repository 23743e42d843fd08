package agents

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// OpenCode has no hooks that run a command. A plugin of elfhost's runs them for it, with Claude
// Code's shapes of event and answer. A plugin cannot ask.
var OpenCode = &Agent{
	Name: "opencode", ToolEvent: preToolUse, AfterEvents: []string{"PostToolUse"}, Setup: openCodeSetup, Managed: openCodeManaged,
	origin: payloadCwd, synonyms: openCodeTools, adjust: adjustOpenCode, advice: claudeAdvice,
	// A hint must name OpenCode's own argument.
	denial: func(reason string) answer {
		return claudeDenial(strings.ReplaceAll(reason, `"glob": "!`, `"include": "!`))
	},
}

//go:embed opencode.js
var openCodePlugin string

var openCodeTools = []synonym{
	{"bash", "Bash", ""},
	{"read", "Read", "filePath:file_path"},
	{"write", "Write", "filePath:file_path"},
	{"edit", "Edit", "filePath:file_path oldString:old_string newString:new_string replaceAll:replace_all"},
	{"apply_patch", "apply_patch", "patchText:command"},
	{"list", "ListDir", ""},
	{"glob", "Glob", ""},
	{"grep", "Grep", "include:glob"},
	{"webfetch", "WebFetch", ""},
	{"websearch", "WebSearch", ""},
	{"task", "Agent", ""},
}

func openCodeSetup(env Env) Setup {
	folder := cmp.Or(env.Getenv("XDG_CONFIG_HOME"), filepath.Join(env.Home, ".config"))
	return Setup{
		File: filepath.Join(folder, "opencode", "plugins", "elfhost.js"), Own: true, Script: openCodePlugin, TimeoutUnit: time.Second,
		NextStep: "Restart any OpenCode session that is running.",
	}
}

func adjustOpenCode(call *sdk.Call, p *Payload) error {
	theirs := p.Input.(map[string]any)
	switch call.Tool {
	case "Bash":
		call.Cwd = resolve(call.Cwd, text(theirs, "workdir"))
	case "Grep", "Glob":
		if theirs["include"] == nil {
			delete(call.Input, "glob")
		}
		keepSearchArgs(call.Input, "path")
		// Given anything but a folder, OpenCode searches the whole folder around it.
		path := resolve(call.Cwd, text(theirs, "path"))
		if info, err := os.Stat(path); call.Tool == "Grep" && path != call.Cwd && (err != nil || !info.IsDir()) {
			call.Input["paths"] = []any{filepath.Dir(path)}
		}
	case "apply_patch": // It is OpenCode's own, even beside a server named apply.
	default:
		if call.Tool == p.Tool && p.MCP.Server != "" {
			call.Tool = mcpTool(p.MCP.Server, p.MCP.Tool)
		}
	}
	return refuseTildeDetour(call)
}
