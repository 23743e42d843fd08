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

// The kinds of event.
const (
	ToolCall Kind = iota
	ToolRan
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
	// CallID is the same before and after a call. Gemini has none.
	CallID string `json:"tool_use_id"`
	// Source says why a session starts: startup, resume, clear or compact.
	Source    string `json:"source"`
	Timestamp any    `json:"timestamp"`

	// Codex's.
	WorkspaceCwd string `json:"workspace_cwd"`
	// Gemini's and OpenCode's.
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

	// HookCwd is the folder that the agent started the hook in, and ProjectDir its CLAUDE_PROJECT_DIR.
	HookCwd, ProjectDir string `json:"-"`
}

// Read parses a payload that was sent to the named agent's hook, and says which agent sent it:
// two others run Claude Code's hooks.
func Read(name string, data []byte) (*Agent, *Payload, error) {
	agent, err := Lookup(name)
	if err != nil {
		return nil, nil, err
	}
	p, toolEvent := &Payload{}, agent.ToolEvent
	if err := strictjson.Decode(data, p); err != nil {
		return nil, nil, fmt.Errorf("the hook's input cannot be read: %w", err)
	}
	p.Session = cmp.Or(p.Session, p.Conversation, p.CopilotSession)
	switch {
	case agent == Copilot:
		p.normaliseCopilot()
	case agent != ClaudeCode:
	case p.CursorVersion != "":
		agent = cursor
	case p.CopilotTool != "", p.Timestamp != nil && p.Mode == "":
		agent = Copilot
		p.normaliseCopilot()
	}
	switch {
	case p.Kind() != ToolCall:
	case !strings.EqualFold(p.Event, toolEvent):
		err = fmt.Errorf("the hook for %s takes the event %s, and was sent %q", name, toolEvent, p.Event)
	case p.Tool == "":
		err = errors.New("the hook's input names no tool")
	}
	return agent, p, err
}

func payloadCwd(p *Payload) string { return p.Cwd }

// Kind classifies the event. One that is not known but names a tool may precede a call, and counts as one.
func (p *Payload) Kind() Kind {
	switch strings.ToLower(p.Event) {
	case "sessionstart":
		return SessionStart
	case "sessionend":
		return SessionEnd
	case "", "pretooluse", "beforetool":
		return ToolCall
	case "posttooluse", "posttoolusefailure", "aftertool":
		return ToolRan
	case "permissionrequest", "permissiondenied":
		return Ignored
	}
	if p.Tool != "" {
		return ToolCall
	}
	return Ignored
}

// Within reports whether path is folder or lies below it.
func Within(folder, path string) bool {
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
