package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// GeminiCLI is Google's agent.
type GeminiCLI struct{}

var geminiTools = vocabulary{
	{"run_shell_command", "Bash", ""},
	{"read_file", "Read", ""},
	{"write_file", "Write", ""},
	{"replace", "Edit", "allow_multiple:replace_all"},
	{"list_directory", "ListDir", "dir_path:path"},
	{"glob", "Glob", "dir_path:path"},
	{"grep_search", "Grep", "dir_path:path"},
	{"search_file_content", "Grep", "dir_path:path"},
	{"web_fetch", "WebFetch", ""},
	{"google_web_search", "WebSearch", ""},
	{"invoke_agent", "Agent", "agent_name:subagent_type"},
}

const geminiSafeTools = `complete_task write_todos update_topic ask_user enter_plan_mode exit_plan_mode
	get_internal_docs list_mcp_resources`

// Name implements Agent.
func (GeminiCLI) Name() string { return "gemini-cli" }

// ToolEvent implements Agent.
func (GeminiCLI) ToolEvent() string { return "BeforeTool" }

// Setup implements Agent.
func (GeminiCLI) Setup(env Env) Setup {
	file := filepath.Join(cmp.Or(env.Getenv("GEMINI_CLI_HOME"), env.Home), ".gemini", "settings.json")
	files := slices.Concat([]string{filepath.Join(env.System, "gemini-cli", "settings.json")}, env.projectFiles(".gemini/settings.json"), []string{file})
	return Setup{
		File: file, Comments: true, TimeoutUnit: time.Millisecond,
		ReadTool: "read_file", ReadArg: "file_path",
		Switches: []Switch{{"hooksConfig.enabled", false, files}},
		NextStep: "Restart any Gemini CLI session that is running. It runs no hooks in a folder that you have not trusted.",
	}
}

// Origin implements Dialect. Gemini's cwd stays at the project's root.
func (GeminiCLI) Origin(p *Payload, _ Env) string { return p.Cwd }

// Translate implements Dialect. Gemini's own question is not used: without a terminal it waits for ever.
func (GeminiCLI) Translate(p *Payload, workspace string) (Request, error) {
	request, err := geminiTools.request(p, workspace, geminiSafeTools)
	if err != nil {
		return request, err
	}
	call, theirs := &request.Call, p.Input.(map[string]any)
	if p.MCP.Server != "" && p.MCP.Tool != "" {
		call.Tool, call.Input, request.Safe = mcpTool(p.MCP.Server, p.MCP.Tool), theirs, false
		return request, nil
	}
	switch call.Tool {
	case "Bash":
		call.Cwd = resolve(call.Cwd, text(theirs, "dir_path"))
	case "WebFetch":
		listAddresses(call.Input)
	case "ListDir", "Glob", "Grep":
		scopeSearch(call, theirs)
	}
	touches, err := geminiTouches(call)
	call.Touches = append(call.Touches, touches...)
	return request, err
}

// listAddresses gives a fetch, whose addresses are words of its prompt, the arguments url and urls.
func listAddresses(input map[string]any) {
	var urls []any
	for word := range strings.FieldsSeq(text(input, "url") + " " + text(input, "prompt")) {
		if strings.Contains(word, "://") {
			urls = append(urls, word)
		}
	}
	if len(urls) > 0 {
		input["url"], input["urls"] = urls[0], urls
	}
}

// Answer implements Dialect.
func (GeminiCLI) Answer(stance Stance, reason string) []byte {
	reason = strings.ReplaceAll(reason, `"glob": "!`, `"include_pattern": "!`) // a hint must name Gemini's own argument
	return answer{"decision": "deny", "reason": valid(reason)}.denial(stance)
}
