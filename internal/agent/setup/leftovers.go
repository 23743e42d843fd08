package setup

import (
	"os"
	"slices"

	"github.com/elfhost/elfhost/internal/agent/agents"
)

// Leftovers lists what remains of elfhost on this machine, each with the way to remove it.
func (c Command) Leftovers(env agents.Env) (left []string) {
	for _, agent := range agents.All {
		if s, err := Open(agent, env, c); err == nil && s.installed() {
			left = append(left, "the hook in "+s.Setup.File+": `elfhost uninstall "+agent.Name+"` removes it")
		}
		if s, err := OpenManaged(agent, env, c); err == nil && s.installed() {
			left = append(left, "every user's hook in "+s.Setup.File+": `elfhost uninstall --system "+agent.Name+"` removes it, as root")
		}
	}
	if _, err := os.Stat(c.Dir.Socket()); err == nil {
		left = append(left, "the daemon: `elfhost stop` ends it, once you have restarted the agent's sessions")
	}
	if _, err := os.Stat(string(c.Dir)); err == nil {
		left = append(left, string(c.Dir)+", with your config, plugins, audit log and the copies kept for undo: delete it when you no longer need them")
	}
	return append(left, "any `elfhost mcp` in the agent's MCP settings, and any .elfhost.toml in your projects",
		"the programs, such as "+c.Binary)
}

func (s *Settings) installed() bool {
	return slices.ContainsFunc(s.Hooks(), func(h Hook) bool { return h.Words != nil })
}
