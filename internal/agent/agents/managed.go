package agents

import "path/filepath"

// Each function here turns an agent's setup for one user into that for every user of a Linux machine.

// Pin is a further managed setting that managed hooks depend on.
type Pin struct {
	// File is JSON or TOML, and In names a table or a list at its top.
	File, In string
	// Key is the setting in that table. Without one, Value is an item of that list.
	Key   string
	Value any
}

func claudeManaged(env Env, s Setup) Setup {
	folder := filepath.Join(env.System, "claude-code")
	s.File, s.Own = filepath.Join(folder, "managed-settings.d", "elfhost.json"), true
	// The prefix wraps every hook's command, so a user's could keep the hook from running.
	s.Pins = []Pin{{s.File, "env", "CLAUDE_CODE_SHELL_PREFIX", ""}}
	s.Switches = []Switch{{"disableAllHooks", true, []string{filepath.Join(folder, "managed-settings.json")}}}
	return s
}

func codexManaged(env Env, s Setup) Setup {
	s.File = filepath.Join(env.System, "codex", "hooks.json")
	s.Pins = []Pin{{filepath.Join(env.System, "codex", "requirements.toml"), "features", "hooks", true}}
	s.Switches = nil
	return s
}

func geminiManaged(env Env, s Setup) Setup {
	s.File = filepath.Join(env.System, "gemini-cli", "settings.json")
	s.Pins = []Pin{{s.File, "hooksConfig", "enabled", true}}
	s.Limit = "Gemini CLI still skips it in an untrusted folder, when a user or a project lists it under hooksConfig.disabled, and with GEMINI_CLI_SYSTEM_SETTINGS_PATH set."
	return s
}

func copilotManaged(env Env, s Setup) Setup {
	s.File, s.Flat, s.Switches = filepath.Join(env.System, "github-copilot", "policy.d", "elfhost.json"), true, nil
	return s
}

func openCodeManaged(env Env, s Setup) Setup {
	s.File = filepath.Join(env.System, "opencode", "elfhost.js")
	s.Pins = []Pin{{filepath.Join(env.System, "opencode", "opencode.json"), "plugin", "", "file://" + s.File}}
	s.Limit = "OpenCode still skips it when a user starts it with --pure or OPENCODE_PURE."
	return s
}
