package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ClaudeCode is Anthropic's agent. Its names for tools are the gate's own.
type ClaudeCode struct{}

const claudeSafeTools = `ToolSearch TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput AskUserQuestion
	EnterPlanMode ExitPlanMode CronList ListMcpResourcesTool ReadNotifications PushNotification`

// Name implements Agent.
func (ClaudeCode) Name() string { return "claude-code" }

// ToolEvent implements Agent.
func (ClaudeCode) ToolEvent() string { return preToolUse }

// Setup implements Agent.
func (ClaudeCode) Setup(env Env) Setup {
	file := filepath.Join(cmp.Or(env.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(env.Home, ".claude")), "settings.json")
	managed := filepath.Join(env.System, "claude-code", "managed-settings.json")
	project := env.projectFiles(".claude/settings.local.json", ".claude/settings.json")
	return Setup{
		File: file, TimeoutUnit: time.Second, OnFailure: true,
		ReadTool: "Read", ReadArg: "file_path",
		Switches: []Switch{
			{"disableAllHooks", true, slices.Concat([]string{managed}, project, []string{file})},
			{"allowManagedHooksOnly", true, []string{managed}},
		},
		NextStep: "Restart any Claude Code session that is running.",
	}
}

// Origin implements Dialect. The payload's cwd follows the model's cd, and a project can set
// variables for hooks, so both are held against the transcript, which is filed under the project's name.
func (ClaudeCode) Origin(p *Payload, env Env) string {
	claimed := env.Getenv("CLAUDE_PROJECT_DIR")
	filedUnder := filepath.Base(filepath.Dir(p.Transcript))
	for folder := p.Cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if transcriptFolder(folder) == filedUnder {
			return folder
		}
	}
	if transcriptFolder(claimed) == filedUnder || within(claimed, p.Cwd) {
		return claimed
	}
	if claimed == "" {
		return p.Cwd // Claude Code always sets the variable, so no model is behind this call
	}
	return ""
}

// transcriptFolder is the name under which Claude Code files a project's transcripts.
func transcriptFolder(project string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, project)
}

// Translate implements Dialect.
func (ClaudeCode) Translate(p *Payload, workspace string) (Request, error) {
	request, err := vocabulary{{"Task", "Agent", ""}}.request(p, workspace, claudeSafeTools)
	request.CanAsk = true // with nobody at the terminal, its question is a denial
	return request, err
}

// Answer implements Dialect.
func (ClaudeCode) Answer(stance Stance, reason string) []byte {
	return hookSpecific(stance, reason).line()
}
