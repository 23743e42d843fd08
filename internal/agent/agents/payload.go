package agents

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// Kind is what a hook is being run for.
type Kind int

// The kinds of event. A payload that cannot be read counts as a tool call, so that it is denied.
const (
	ToolCall Kind = iota
	SessionStart
	SessionEnd
	Ignored
)

// Payload is what an agent sends to a hook. The agents' formats overlap enough to share one type.
type Payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Mode       string `json:"permission_mode"`
	Tool       string `json:"tool_name"`
	Input      any    `json:"tool_input"`
	// Source says why a session starts: startup, resume, clear or compact.
	Source    string `json:"source"`
	Timestamp any    `json:"timestamp"`

	// Codex's.
	WorkspaceCwd string `json:"workspace_cwd"`
	// Gemini's.
	MCP struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
	// Cursor's.
	CursorVersion  string   `json:"cursor_version"`
	Conversation   string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
	// Copilot's, in the spelling that has no event name.
	CopilotSession string `json:"sessionId"`
	CopilotTool    string `json:"toolName"`
	CopilotInput   any    `json:"toolArgs"`
}

// Read parses a payload that was sent to the named agent's hook. Even with an error, it returns
// the dialect to answer in.
func Read(name string, data []byte) (Dialect, *Payload, error) {
	agent, err := Lookup(name)
	if err != nil {
		return Unknown{}, nil, err
	}
	p := &Payload{}
	if err := strictjson.Decode(data, p); err != nil {
		return agent, nil, fmt.Errorf("the hook's input cannot be read: %w", err)
	}
	dialect := Dialect(agent)
	if agent == (ClaudeCode{}) {
		dialect = readerOfClaudeSettings(p)
	}
	p.Session = cmp.Or(p.Session, p.Conversation, p.CopilotSession)
	if dialect == (copilot{}) && p.Event == "" {
		p.Event, p.Tool, p.Input = preToolUse, p.CopilotTool, p.CopilotInput
	}
	if p.Kind() != ToolCall {
		return dialect, p, nil
	}
	if want := agent.ToolEvent(); !strings.EqualFold(p.Event, want) {
		return Unknown{}, nil, fmt.Errorf("the hook for %s takes the event %s, and was sent %q", name, want, p.Event)
	}
	if p.Tool == "" {
		return dialect, nil, errors.New("the hook's input names no tool")
	}
	return dialect, p, nil
}

// readerOfClaudeSettings tells Claude Code from the two other agents that run its hooks.
func readerOfClaudeSettings(p *Payload) Dialect {
	switch {
	case p.CursorVersion != "":
		return cursor{}
	case p.CopilotTool != "", p.Timestamp != nil && p.Mode == "":
		return copilot{}
	}
	return ClaudeCode{}
}

// Kind classifies the event. One that is not known but names a tool may precede a call, and counts as one.
func (p *Payload) Kind() Kind {
	switch strings.ToLower(p.Event) {
	case "sessionstart":
		return SessionStart
	case "sessionend":
		return SessionEnd
	case "", "pretooluse", "beforetool":
		return ToolCall
	case "posttooluse", "posttoolusefailure", "aftertool", "permissionrequest", "permissiondenied":
		return Ignored
	}
	if p.Tool != "" {
		return ToolCall
	}
	return Ignored
}

// within reports whether path is folder or lies below it.
func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// resolve returns path as seen from folder, with ".." removed before any link is followed.
func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
