package agents

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// GeminiCLI is Google's agent. Its cwd stays at the project's root. Its own question is not used:
// without a terminal it waits for ever.
var GeminiCLI = &Agent{
	Name: "gemini-cli", ToolEvent: "BeforeTool", AfterEvents: []string{"AfterTool"}, Setup: geminiSetup, Managed: geminiManaged,
	origin: payloadCwd, synonyms: geminiTools, adjust: adjustGemini,
	// Before a call, Gemini has no way to tell the model anything but a denial. This is shown to the user.
	advice: func(text string) answer { return answer{"systemMessage": text} },
	denial: func(reason string) answer {
		// A hint must name Gemini's own argument.
		return answer{"decision": "deny", "reason": strings.ReplaceAll(reason, `"glob": "!`, `"include_pattern": "!`)}
	},
}

var geminiTools = []synonym{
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

func geminiSetup(env Env) Setup {
	file := filepath.Join(cmp.Or(env.Getenv("GEMINI_CLI_HOME"), env.Home), ".gemini", "settings.json")
	files := slices.Concat([]string{filepath.Join(env.System, "gemini-cli", "settings.json")}, env.projectFiles(".gemini/settings.json"), []string{file})
	return Setup{
		File: file, Comments: true, TimeoutUnit: time.Millisecond,
		Switches: []Switch{{"hooksConfig.enabled", false, files}},
		NextStep: "Restart any Gemini CLI session that is running. It runs no hooks in a folder that you have not trusted.",
	}
}

func adjustGemini(call *sdk.Call, p *Payload) error {
	theirs := p.Input.(map[string]any)
	if p.MCP.Server != "" && p.MCP.Tool != "" {
		call.Tool, call.Input = mcpTool(p.MCP.Server, p.MCP.Tool), theirs
		return nil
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
	return err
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
	switch {
	case isGlobList(pattern):
		return ""
	case strings.HasPrefix(pattern, "!"):
		return pattern
	case strings.HasPrefix(name, "*.") && !strings.ContainsAny(folder, ":{[") && !strings.ContainsAny(name[1:], "*?"):
		return name // git's * also matches slashes
	}
	return ""
}
