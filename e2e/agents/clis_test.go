//go:build e2e

package agents_test

// cli says how to drive one real agent without a terminal or a network.
type cli struct {
	name, program string
	// args run one prompt with the agent's own approvals out of the way, so that only elfhost stops a call.
	args []string
	// In args and env, $URL stands for the scripted model. The files lie below the home folder.
	env   []string
	files map[string]string
	turn  func(id string, call *toolCall) []object
	shell func(command string) toolCall
}

var claudeCode = cli{
	name: "claude-code", program: "claude",
	args: []string{"-p", "go", "--permission-mode", "manual", "--allowedTools", "Bash,Monitor,Read,Write"},
	env: []string{
		"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=$URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
	},
	turn:  anthropicTurn,
	shell: func(command string) toolCall { return toolCall{"Bash", object{"command": command}} },
}

var codex = cli{
	name: "codex", program: "codex",
	args: []string{"exec", "go", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", "-c", `model_providers.script.base_url="$URL/v1"`},
	env:  []string{"SCRIPT_KEY=dummy"},
	files: map[string]string{".codex/config.toml": `model = "gpt-5.5"
model_provider = "script"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }
model_providers.script = { name = "script", base_url = "http://127.0.0.1:1", env_key = "SCRIPT_KEY", wire_api = "responses" }
`},
	turn:  openAITurn,
	shell: func(command string) toolCall { return toolCall{"exec_command", object{"cmd": command, "login": false}} },
}

var geminiCLI = cli{
	name: "gemini-cli", program: "gemini",
	args: []string{"-m", "gemini-2.5-flash", "-p", "go", "--approval-mode", "yolo"},
	env:  []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
	files: map[string]string{".gemini/settings.json": `{
  // Gemini allows comments here, and installing must not spoil that.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "model": {"disableLoopDetection": true}
}
`},
	turn:  geminiTurn,
	shell: func(command string) toolCall { return toolCall{"run_shell_command", object{"command": command}} },
}

var copilot = cli{
	name: "copilot", program: "copilot",
	args:  []string{"-p", "go", "--allow-all"},
	env:   []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=$URL/v1", "COPILOT_MODEL=script", "COPILOT_ALLOW_ALL=true"},
	turn:  chatTurn,
	shell: describedShell,
}

var openCode = cli{
	name: "opencode", program: "opencode",
	args: []string{"run", "--title", "test", "go"},
	// Unless npm is told that it is offline, OpenCode waits for a package that plugins might import.
	env: []string{"SCRIPT_URL=$URL/v1", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true"},
	files: map[string]string{".config/opencode/opencode.json": `{
  "model": "script/m", "autoupdate": false, "share": "disabled", "snapshot": false, "permission": "allow",
  "provider": {"script": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{env:SCRIPT_URL}"}, "models": {"m": {}}}}
}
`},
	turn:  chatTurn,
	shell: describedShell,
}

func describedShell(command string) toolCall {
	return toolCall{"bash", object{"command": command, "description": "a step"}}
}
