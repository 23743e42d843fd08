package doctor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/daemon/state/hooked"
)

// Standing says whether one agent is guarded.
type Standing struct {
	Name    string `json:"name"`
	Guarded bool   `json:"guarded"`
	// Cause says why it is not.
	Cause string `json:"cause,omitempty"`
}

// Survey lists the agents that have a hook or a settings folder. It is [Doctor.Agents] for a daemon,
// which has no project and none of the user's variables: it reads settings and starts no program.
func (d Doctor) Survey() []Standing {
	noPrograms, cancel := context.WithCancel(context.Background())
	cancel()
	d.Env.Cwd, d.Env.Getenv = string(filepath.Separator), func(string) string { return "" }
	standings := []Standing{}
	for _, agent := range agents.All {
		var results []Result
		installed := false
		for _, env := range d.environments(agent) {
			e := &exam{Doctor: d, name: agent.Name}
			e.Env = env
			installed = e.run(noPrograms, agent) || installed
			results = append(results, e.results...)
		}
		if at := slices.IndexFunc(results, unguards); at >= 0 {
			standings = append(standings, Standing{agent.Name, false, results[at].Finding})
		} else if installed {
			standings = append(standings, Standing{agent.Name, true, ""})
		} else if hasFolder(agent.Setup(d.Env)) {
			standings = append(standings, Standing{agent.Name, false, "the hook is not installed"})
		}
	}
	return standings
}

// unguards leaves out the failure to start a canary, and counts a hook that asks another daemon, with other rules.
func unguards(r Result) bool {
	return r.Status == Fail && !strings.Contains(r.Finding, context.Canceled.Error()) || strings.HasPrefix(r.Finding, "the hook uses the state folder")
}

// environments adds to d.Env each one in which `elfhost install` found the agent's settings elsewhere.
// An agent has one variable for that, such as CODEX_HOME, which names a folder above the file.
func (d Doctor) environments(agent *agents.Agent) []agents.Env {
	var variable string
	env := d.Env
	env.Getenv = func(name string) string { variable = cmp.Or(variable, name); return "" }
	usual, all := agent.Setup(env).File, []agents.Env{d.Env}
	files, _ := hooked.Files(d.Command.Dir) // The daemon reports a list that cannot be read.
	for _, file := range files {
		for folder := file; file != usual && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			values := map[string]string{variable: filepath.Dir(folder)}
			if env.Getenv = func(name string) string { return values[name] }; agent.Setup(env).File == file {
				all = append(all, env)
			}
		}
	}
	return all
}

func hasFolder(s agents.Setup) bool {
	folder := filepath.Dir(s.File)
	if s.Own { // The file is in a folder of hooks or plugins, inside the agent's own.
		folder = filepath.Dir(folder)
	}
	_, err := os.Stat(folder)
	return err == nil
}
