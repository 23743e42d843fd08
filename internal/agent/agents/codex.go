package agents

import (
	"cmp"
	"path/filepath"
	"time"
)

// Codex is OpenAI's agent.
type Codex struct{}

const codexSafeTools = `view_image update_plan request_user_input tool_search wait wait_agent list_agents
	collaborationwait_agent collaborationlist_agents list_mcp_resources list_mcp_resource_templates`

// Name implements Agent.
func (Codex) Name() string { return "codex" }

// ToolEvent implements Agent.
func (Codex) ToolEvent() string { return preToolUse }

// Setup implements Agent.
func (Codex) Setup(env Env) Setup {
	folder := cmp.Or(env.Getenv("CODEX_HOME"), filepath.Join(env.Home, ".codex"))
	configs := append(env.projectFiles(".codex/config.toml"), filepath.Join(folder, "config.toml"), filepath.Join(env.System, "codex", "config.toml"))
	return Setup{
		File: filepath.Join(folder, "hooks.json"), TimeoutUnit: time.Second, OnFailure: true,
		ReadTool: "view_image", ReadArg: "path",
		Switches: []Switch{{"features.hooks", false, configs}, {"features.codex_hooks", false, configs}},
		NextStep: "Codex silently skips hooks until you trust them: start `codex` and trust elfhost's hooks when it asks, or under /hooks.",
	}
}

// Origin implements Dialect. For a shell command or a patch made by one, cwd is the model's
// choice; but Codex starts the hook itself in the session's folder.
func (Codex) Origin(p *Payload, env Env) string {
	if p.Tool == "Bash" {
		return env.Cwd
	}
	return cmp.Or(p.WorkspaceCwd, p.Cwd)
}

// Translate implements Dialect. Codex cannot ask: it takes the question for a failed hook.
func (Codex) Translate(p *Payload, workspace string) (Request, error) {
	return vocabulary{{"collaborationspawn_agent", "spawn_agent", ""}}.request(p, workspace, codexSafeTools)
}

// Answer implements Dialect.
func (Codex) Answer(stance Stance, reason string) []byte {
	return hookSpecific(Deny, reason).denial(stance)
}
