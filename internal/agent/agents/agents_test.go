package agents_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/plugins/sdk"
)

type object = map[string]any

// payload is a tool event in /w, with further members if any are given.
func payload(agent, tool, input, more string) string {
	event := "PreToolUse"
	if agent == "gemini-cli" {
		event = "BeforeTool"
	}
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":"/w","tool_name":%q,"tool_input":%s%s}`, event, tool, input, more)
}

func translate(agent, data, workspace string) (elfhost.Request, error) {
	sender, p, err := agents.Read(agent, []byte(data))
	if err != nil {
		return elfhost.Request{}, err
	}
	return sender.Translate(p, workspace)
}

const (
	fromCursor  = `,"cursor_version":"3.1"`
	fromCopilot = `,"timestamp":"2026-01-01T00:00:00Z"`
)

func TestTranslate(t *testing.T) {
	for _, c := range []struct {
		agent, tool, input, more string
		want                     sdk.Call
		canAsk, safe             bool
	}{
		{agent: "claude-code", tool: "Monitor", input: `{"command":"make"}`, want: sdk.Call{Tool: "Monitor", Input: object{"command": "make"}}, canAsk: true},
		{agent: "claude-code", tool: "TodoWrite", input: `{}`, want: sdk.Call{Tool: "TodoWrite", Input: object{}}, canAsk: true, safe: true},
		{agent: "claude-code", tool: "NextYearsTool", input: `{}`, want: sdk.Call{Tool: "NextYearsTool", Input: object{}}, canAsk: true},
		{agent: "codex", tool: "Bash", input: `{"command":"make"}`, want: sdk.Call{Tool: "Bash", Input: object{"command": "make"}}},
		{agent: "codex", tool: "collaborationspawn_agent", input: `{}`, want: sdk.Call{Tool: "spawn_agent", Input: object{}}},
		{agent: "codex", tool: "update_plan", input: `{}`, want: sdk.Call{Tool: "update_plan", Input: object{}}, safe: true},
		{agent: "gemini-cli", tool: "run_shell_command", input: `{"command":"make","dir_path":"a/../b"}`,
			want: sdk.Call{Tool: "Bash", Input: object{"command": "make", "dir_path": "a/../b"}, Cwd: "/w/b"}},
		{agent: "gemini-cli", tool: "run_shell_command", input: `{"command":"make","dir_path":"/opt"}`,
			want: sdk.Call{Tool: "Bash", Input: object{"command": "make", "dir_path": "/opt"}, Cwd: "/opt"}},
		{agent: "gemini-cli", tool: "list_directory", input: `{"dir_path":"lib"}`, want: sdk.Call{Tool: "ListDir", Input: object{"path": "lib"}}},
		{agent: "gemini-cli", tool: "grep_search", input: `{"pattern":"x","dir_path":"lib","include_pattern":"*.c","path":"decoy"}`,
			want: sdk.Call{Tool: "Grep", Input: object{"pattern": "x", "path": "lib", "include_pattern": "*.c", "glob": "*.c"}}},
		{agent: "gemini-cli", tool: "grep_search", input: `{"no_ignore":true}`,
			want: sdk.Call{Tool: "Grep", Input: object{"no_ignore": true}, Touches: []sdk.Touch{{Op: sdk.Read, Path: "/w", Recursive: true}}}},
		{agent: "gemini-cli", tool: "search_file_content", input: `{"pattern":"x","path":"docs","glob":"*.md","type":"go"}`,
			want: sdk.Call{Tool: "Grep", Input: object{"pattern": "x"}}},
		{agent: "gemini-cli", tool: "web_fetch", input: `{"prompt":"compare https://a.test/ and http://b.test/x"}`,
			want: sdk.Call{Tool: "WebFetch", Input: object{
				"prompt": "compare https://a.test/ and http://b.test/x", "url": "https://a.test/", "urls": []any{"https://a.test/", "http://b.test/x"},
			}}},
		{agent: "gemini-cli", tool: "mcp_a_b_c_d", input: `{"path":"x"}`, more: `,"mcp_context":{"server_name":"a_b","tool_name":"c_d"}`,
			want: sdk.Call{Tool: "mcp__a_b__c_d", Input: object{"path": "x"}}},
		{agent: "gemini-cli", tool: "complete_task", input: `{}`, want: sdk.Call{Tool: "complete_task", Input: object{}}, safe: true},
		{agent: "claude-code", tool: "Shell", input: `{"command":"make","working_directory":"lib"}`, more: fromCursor,
			want: sdk.Call{Tool: "Bash", Input: object{"command": "make", "working_directory": "lib"}, Cwd: "/w/lib"}},
		{agent: "claude-code", tool: "Delete", input: `{"path":"old"}`, more: fromCursor,
			want: sdk.Call{Tool: "Delete", Input: object{"path": "old"}, Touches: []sdk.Touch{{Op: sdk.Delete, Path: "/w/old"}}}},
		{agent: "claude-code", tool: "MCP:query", input: `{}`, more: fromCursor, want: sdk.Call{Tool: "mcp__cursor__query", Input: object{}}},
		{agent: "claude-code", tool: "Write", input: `"{\"path\":\"x\",\"file_text\":\"y\"}"`, more: fromCopilot,
			want: sdk.Call{Tool: "Write", Input: object{"file_path": "x", "content": "y"}}, canAsk: true},
		{agent: "claude-code", tool: "Edit", input: `"*** Begin Patch\n*** End Patch"`, more: fromCopilot,
			want: sdk.Call{Tool: "apply_patch", Input: object{"command": "*** Begin Patch\n*** End Patch"}}, canAsk: true},
		{agent: "copilot", tool: "Edit", input: `{"input":"*** Begin Patch"}`, want: sdk.Call{Tool: "apply_patch", Input: object{"input": "*** Begin Patch"}}, canAsk: true},
		{agent: "copilot", tool: "Grep", input: `{"pattern":"x","paths":"lib","names_only":true}`,
			want: sdk.Call{Tool: "Grep", Input: object{"pattern": "x", "path": "lib"}}, canAsk: true},
		{agent: "copilot", tool: "Grep", input: `{"paths":["a","b c"],"path":"d","glob":"!x y"}`,
			want: sdk.Call{Tool: "Grep", Input: object{"path": "a", "paths": []any{"b c", "b", "c", "d"}, "glob": "*"}}, canAsk: true},
		{agent: "copilot", tool: "glob", input: `{"pattern":"*","paths":[]}`, want: sdk.Call{Tool: "Glob", Input: object{"pattern": "*"}}, canAsk: true},
		{agent: "copilot", tool: "write_bash", input: `{"input":"make{enter}"}`, want: sdk.Call{Tool: "Bash", Input: object{"command": "make\n"}}, canAsk: true},
		{agent: "copilot", tool: "write_bash", input: `{"input":"{down}{enter}"}`, want: sdk.Call{Tool: "Bash", Input: object{"command": "\n"}}, canAsk: true},
		{agent: "copilot", tool: "my-fs-read_file", input: `{}`, want: sdk.Call{Tool: "mcp__my-fs__read_file", Input: object{}}, canAsk: true},
		{agent: "opencode", tool: "bash", input: `{"command":"make","workdir":"lib"}`,
			want: sdk.Call{Tool: "Bash", Input: object{"command": "make", "workdir": "lib"}, Cwd: "/w/lib"}},
		{agent: "opencode", tool: "grep", input: `{"path":"lib/a.c","glob":"*.md","output_mode":"count"}`,
			want: sdk.Call{Tool: "Grep", Input: object{"path": "lib/a.c", "paths": []any{"/w/lib"}}}},
		{agent: "opencode", tool: "grep", input: `{"include":"*.c"}`, want: sdk.Call{Tool: "Grep", Input: object{"glob": "*.c"}}},
		{agent: "opencode", tool: "apply_patch", input: `{"patchText":"x"}`, more: `,"mcp_context":{"server_name":"apply","tool_name":"patch"}`,
			want: sdk.Call{Tool: "apply_patch", Input: object{"command": "x"}}},
		{agent: "opencode", tool: "a_b_c", input: `{}`, more: `,"mcp_context":{"server_name":"a_b","tool_name":"c"}`, want: sdk.Call{Tool: "mcp__a_b__c", Input: object{}}},
	} {
		t.Run(c.agent+"/"+c.tool, func(t *testing.T) {
			want := elfhost.Request{Call: c.want, Session: "s", CanAsk: c.canAsk, Safe: c.safe}
			if want.Workspace = "/w"; want.Cwd == "" {
				want.Cwd = "/w"
			}
			got, err := translate(c.agent, payload(c.agent, c.tool, c.input, c.more), "/w")
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, difference:\n%s", err, diff)
			}
		})
	}
}

func TestCopilotWithoutAnEventName(t *testing.T) {
	got, err := translate("claude-code", `{"sessionId":"c","cwd":"/w","toolName":"view","toolArgs":{"path":"x"}}`, "/w")
	want := elfhost.Request{Session: "c", CanAsk: true, Call: sdk.Call{Tool: "Read", Input: object{"file_path": "x"}, Cwd: "/w", Workspace: "/w"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestRefusedPayloads(t *testing.T) {
	for data, want := range map[string]string{
		``:                                 "cannot be read",
		`[]`:                               "cannot be read",
		`{}`:                               "takes the event PreToolUse",
		`{"hook_event_name":"PreToolUse"}`: "names no tool",
		`{"hook_event_name":"PreTool","tool_name":"Bash"}`:                 "takes the event PreToolUse",
		payload("gemini-cli", "read_file", `{}`, ""):                       `was sent "BeforeTool"`,
		payload("codex", "Bash", `"ls"`, ""):                               "not a JSON object",
		payload("codex", "Bash", `{"command":"a","command":"b"}`, ""):      "cannot be read",
		payload("codex", "Bash", `{"command":"a"}`, `,"Tool_Name":"Read"`): "must be spelled",
	} {
		if _, err := translate("codex", data, "/w"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

func TestCallsWithTwoReadingsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"copilot", "write_bash", `{"input":"cat ax{backspace}{enter}"}`},
		{"copilot", "write_bash", `{"input":"cat .e\t\n"}`},
		{"copilot", "Grep", `{"paths":["lib","~/../x"]}`},
		{"opencode", "read", `{"filePath":"~/../x"}`},
	} {
		if got, err := translate(c[0], payload(c[0], c[1], c[2], ""), "/w"); err == nil {
			t.Errorf("%q was taken for %+v", c, got)
		}
	}
}

func TestAnswers(t *testing.T) {
	specific := func(word string) string {
		return `"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + word + `","permissionDecisionReason":"why"}`
	}
	deny, gemini := "{"+specific("deny")+"}", `{"decision":"deny","reason":"why"}`
	copilot := func(word string) string {
		return "{" + specific(word) + `,"permissionDecision":"` + word + `","permissionDecisionReason":"why"}`
	}
	for _, c := range []struct{ agent, more, deny, ask, approve string }{
		{"claude-code", "", deny, "{" + specific("ask") + "}", "{" + specific("allow") + "}"},
		{"codex", "", deny, deny, ""},
		{"gemini-cli", "", gemini, gemini, ""},
		{"claude-code", fromCursor, deny, deny, ""},
		{"claude-code", fromCopilot, copilot("deny"), copilot("ask"), copilot("allow")},
		{"copilot", "", copilot("deny"), copilot("ask"), copilot("allow")},
		{"opencode", "", deny, deny, ""},
	} {
		agent, _, _ := agents.Read(c.agent, []byte(payload(c.agent, "Bash", "{}", c.more)))
		for decision, want := range map[elfhost.Decision]string{
			{Verdict: sdk.Pass}: "", {Verdict: sdk.Pass, ApprovedBy: "ada"}: c.approve,
			{Verdict: sdk.Ask}: c.ask, {Verdict: sdk.Deny}: c.deny, {ApprovedBy: "ada"}: c.deny,
		} {
			why := strings.NewReplacer(decision.String(), "why", "A person approved this call through elfhost.", "why")
			if got := why.Replace(strings.TrimSpace(string(agent.Answer(decision)))); got != want {
				t.Errorf("%s%s, %+v:\n got %s\nwant %s", c.agent, c.more, decision, got, want)
			}
		}
	}
}

func TestWorkspace(t *testing.T) {
	const filed = `"transcript_path":"/h/.claude/projects/-srv-my-app/1.jsonl",`
	for _, c := range []struct{ name, agent, members, variable, want string }{
		{"after cd", "claude-code", filed + `"cwd":"/srv/my.app/lib"`, "/srv/my.app", "/srv/my.app"},
		{"a widened variable", "claude-code", filed + `"cwd":"/srv/my.app/lib"`, "/srv", "/srv/my.app"},
		{"after cd out of the project", "claude-code", filed + `"cwd":"/data"`, "/srv/my.app", "/srv/my.app"},
		{"no transcript", "claude-code", `"cwd":"/srv/app/lib"`, "/srv/app", "/srv/app"},
		{"no way to tell", "claude-code", `"cwd":"/data"`, "/srv/app", ""},
		{"the model's workdir", "codex", `"tool_name":"Bash","cwd":"/data"`, "/data", "/started/here"},
		{"a patch", "codex", `"tool_name":"apply_patch","cwd":"/srv/app"`, "", "/srv/app"},
		{"a patch from the shell", "codex", `"tool_name":"apply_patch","cwd":"/data","workspace_cwd":"/srv/app"`, "", "/srv/app"},
		{"the project's root", "gemini-cli", `"cwd":"/srv/app"`, "/srv", "/srv/app"},
		{"a new session", "codex", `"source":"startup","cwd":"/srv/app","workspace_cwd":"/x"`, "", "/srv/app"},
		{"Cursor's roots", "claude-code", `"workspace_roots":["/a","/b"],"cwd":"/b/c"` + fromCursor, "/", "/b"},
	} {
		agent, p, err := agents.Read(c.agent, []byte(`{"hook_event_name":"SessionStart",`+c.members+`}`))
		if err != nil {
			t.Fatal(err)
		}
		p.HookCwd, p.ProjectDir = "/started/here", c.variable
		if got := agent.Workspace(p); got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.agent, c.name, got, c.want)
		}
	}
}

// A call that is taken can be passed on, and denied in any words.
func FuzzPayload(f *testing.F) {
	f.Add(payload("codex", "Bash", `{"command":"ls"}`, ""))
	f.Add(payload("claude-code", "Delete", `{"path":"x"}`, fromCursor))
	f.Add(payload("claude-code", "Edit", `"{\"path\":\"x\"}"`, fromCopilot))
	f.Add(payload("gemini-cli", "write_file", `{"file_path":"@%252e\u0000x"}`, ""))
	f.Add(payload("gemini-cli", "replace", `{"file_path":"%ff","old_string":"a"}`, ""))
	f.Add(payload("gemini-cli", "web_fetch", `{"prompt":"a://b"}`, ""))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data string) {
		for _, agent := range agents.All {
			sender, p, err := agents.Read(agent.Name, []byte(data))
			if err != nil || p.Kind() != agents.ToolCall {
				continue
			}
			if answer := sender.Answer(elfhost.Decision{Reason: data}); !json.Valid(answer) || !strings.Contains(string(answer), `"deny"`) {
				t.Fatalf("%s cannot deny: %s", agent.Name, answer)
			}
			sender.Workspace(p)
			p.Cwd = folder // keeps Gemini's search off the rest of the disk
			request, err := sender.Translate(p, folder)
			if err == nil && (request.Tool == "" || request.Input == nil || request.Workspace != folder) {
				t.Fatalf("%s made an incomplete call: %+v", agent.Name, request)
			}
		}
	})
}
