package agents

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// ClaudeCode is Anthropic's agent. Its names for tools are the gate's own.
var ClaudeCode = &Agent{
	Name: "claude-code", ToolEvent: preToolUse, AfterEvents: []string{"PostToolUse", "PostToolUseFailure"}, Setup: claudeSetup, Managed: claudeManaged,
	origin: claudeOrigin, synonyms: []synonym{{"Task", "Agent", ""}}, denial: claudeDenial, advice: claudeAdvice,
	decision: claudeAnswer, // With nobody at the terminal, its question is a denial.
}

func claudeSetup(env Env) Setup {
	file := filepath.Join(cmp.Or(env.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(env.Home, ".claude")), "settings.json")
	managed := filepath.Join(env.System, "claude-code", "managed-settings.json")
	project := env.projectFiles(".claude/settings.local.json", ".claude/settings.json")
	return Setup{
		File: file, TimeoutUnit: time.Second, OnFailure: true,
		Switches: []Switch{
			{"disableAllHooks", true, slices.Concat([]string{managed}, project, []string{file})},
			{"allowManagedHooksOnly", true, []string{managed}},
		},
		NextStep: "Restart any Claude Code session that is running.",
	}
}

// claudeOrigin trusts the transcript, which is filed under the project's name: the payload's cwd
// follows the model's cd, and a project can set variables for hooks.
func claudeOrigin(p *Payload) string {
	filedUnder := filepath.Base(filepath.Dir(p.Transcript))
	for folder := p.Cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if transcriptFolder(folder) == filedUnder {
			return folder
		}
	}
	if transcriptFolder(p.ProjectDir) == filedUnder || Within(p.ProjectDir, p.Cwd) {
		return p.ProjectDir
	}
	if p.ProjectDir == "" {
		return p.Cwd // Claude Code always sets the variable, so no model is behind this call
	}
	return ""
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// transcriptFolder is the name under which Claude Code files a project's transcripts.
func transcriptFolder(project string) string { return notAlphanumeric.ReplaceAllString(project, "-") }
