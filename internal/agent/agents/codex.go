package agents

import (
	"cmp"
	"path/filepath"
	"time"
)

// Codex is OpenAI's agent. It cannot ask: it takes the question for a failed hook.
var Codex = &Agent{
	Name: "codex", ToolEvent: preToolUse, AfterEvents: []string{"PostToolUse"}, Setup: codexSetup, Managed: codexManaged,
	origin: codexOrigin, synonyms: []synonym{{"collaborationspawn_agent", "spawn_agent", ""}}, denial: claudeDenial, advice: claudeAdvice,
}

func codexSetup(env Env) Setup {
	folder := cmp.Or(env.Getenv("CODEX_HOME"), filepath.Join(env.Home, ".codex"))
	configs := append(env.projectFiles(".codex/config.toml"), filepath.Join(folder, "config.toml"), filepath.Join(env.System, "codex", "config.toml"))
	return Setup{
		File: filepath.Join(folder, "hooks.json"), TimeoutUnit: time.Second, OnFailure: true,
		Switches: []Switch{{"features.hooks", false, configs}, {"features.codex_hooks", false, configs}},
		NextStep: "Codex silently skips hooks until you trust them: start `codex` and trust elfhost's hooks when it asks, or under /hooks.",
	}
}

// codexOrigin avoids cwd for a shell command or a patch made by one, where it is the model's
// choice. Codex starts the hook itself in the session's folder.
func codexOrigin(p *Payload) string {
	if p.Tool == "Bash" {
		return p.HookCwd
	}
	return cmp.Or(p.WorkspaceCwd, p.Cwd)
}
