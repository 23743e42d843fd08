package main

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// An agent is known by its program's name and, for npx, by its package's.
const (
	claude   = "{claude,claude-code}"
	opencode = "{opencode,opencode-ai}"
	agents   = "{claude,claude-code,codex,gemini,gemini-cli,copilot,cursor-agent,opencode,opencode-ai}"
)

var unguarded = ask("agent.unguarded", "this starts an agent with its hooks off, or with other settings than those that hold them", "Start it without that option or variable.")

var agentRules = slices.Concat(
	[]sdk.CommandRule{{
		Rule: unguarded,
		Match: []string{
			claude + " {--bare,--safe-mode,--setting-sources,--settings=*disableallhooks*}",
			"codex {-c=*hooks*=*false*,--config=*hooks*=*false*,--disable=*hooks,--ignore-user-config}",
			"codex features disable *hooks",
			"copilot --config-dir",
			opencode + " --pure",
		},
	}},
	unguardedBy(agents, "HOME"),
	unguardedBy(claude, "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SHELL_PREFIX"),
	unguardedBy("codex", "CODEX_HOME"),
	unguardedBy("{gemini,gemini-cli}", "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
	unguardedBy("copilot", "COPILOT_HOME"),
	unguardedBy("cursor-agent", "CURSOR_CONFIG_DIR"),
	unguardedBy(opencode, "OPENCODE_PURE", "XDG_CONFIG_HOME"),
)

// unguardedBy returns the rows for variables that move a program's settings or switch its hooks off.
func unguardedBy(program string, variables ...string) []sdk.CommandRule {
	return withVariables(sdk.CommandRule{Rule: unguarded, Match: []string{program}}, "?*", variables...)
}
