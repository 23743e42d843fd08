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
)
