// Package doctor finds out whether agents are really being guarded. Most ways of losing a hook are silent.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// Status is how a check came out.
type Status string

// The outcomes. Only Fail means that something is not guarding, or is broken.
const (
	OK   Status = "ok"
	Note Status = "note"
	Warn Status = "warn"
	Fail Status = "FAIL"
)

// Result is the outcome of one check.
type Result struct {
	Status Status
	// Subject is an agent or a part of the daemon.
	Subject, Finding, Fix string
}

// String lays the result out for a terminal.
func (r Result) String() string {
	line := fmt.Sprintf("%-4s  %s: %s", r.Status, r.Subject, plain.Line(r.Finding))
	if r.Fix != "" {
		line += "\n      fix: " + plain.Line(r.Fix)
	}
	return line
}

// Doctor examines the agents as seen from the project in Env.Cwd.
type Doctor struct {
	Env     agents.Env
	Command setup.Command
}

// Agents examines the named agents, or with none named, all that have a hook installed.
func (d Doctor) Agents(ctx context.Context, named []*agents.Agent) []Result {
	candidates := named
	if len(named) == 0 {
		candidates = agents.All
	}
	var results []Result
	for _, agent := range candidates {
		exam := &exam{Doctor: d, name: agent.Name}
		if installed := exam.run(ctx, agent); !installed && len(named) > 0 {
			exam.report(Fail, "the hook is not installed in "+exam.settings.Setup.File, exam.reinstall())
		}
		results = append(results, exam.results...)
	}
	if len(results) == 0 {
		return []Result{{Fail, "agents", "the hook is not installed for any agent", "elfhost install AGENT, where AGENT is one of " + agents.Names()}}
	}
	return results
}

// exam is the examination of one agent.
type exam struct {
	Doctor
	name     string
	settings *setup.Settings
	// own is the user's settings file, also where the managed one is examined.
	own     string
	results []Result
}

func (e *exam) report(status Status, finding, fix string) {
	e.results = append(e.results, Result{status, e.name, finding, fix})
}

func (e *exam) reinstall() string {
	if e.settings.Managed {
		return "as root: elfhost install --system " + e.name
	}
	return "elfhost install " + e.name
}

func oursIn(settings *setup.Settings) []setup.Hook {
	return slices.DeleteFunc(settings.Hooks(), func(h setup.Hook) bool { return h.Words == nil })
}

// run examines the managed hook, or else the user's own. It reports whether there was anything to examine.
func (e *exam) run(ctx context.Context, agent *agents.Agent) bool {
	own, err := setup.Open(agent, e.Env, e.Command)
	e.settings, e.own = own, agent.Setup(e.Env).File
	managed, managedErr := setup.OpenManaged(agent, e.Env, e.Command)
	if managedErr != nil && agent.Managed != nil && agent.Managed(e.Env, agent.Setup(e.Env)).Own { // Any other file may never have held the hook.
		e.report(Fail, "the hook for every user cannot be read: "+managedErr.Error(), "as root: remove the file, and run elfhost install --system "+e.name)
	}
	if managed != nil && len(oursIn(managed)) > 0 {
		e.settings = managed
		e.checkManaged(own != nil && len(oursIn(own)) > 0)
	} else if err != nil {
		e.report(Fail, "no hook is loaded from settings that cannot be read", err.Error())
		return true
	}
	ours := oursIn(e.settings)
	if len(ours) == 0 {
		return false
	}
	e.checkTypes()
	e.checkSwitches()
	for _, event := range e.settings.Events() {
		switch i := slices.IndexFunc(ours, func(h setup.Hook) bool { return h.Event == event }); {
		case i >= 0 && event == agent.ToolEvent:
			e.checkHandler(ours[i])
			e.sendCanaries(ctx, ours[i])
		case event == agent.ToolEvent:
			e.report(Fail, "the "+event+" hook is not installed", e.reinstall())
		case i < 0:
			e.report(Warn, "the "+event+" hook is not installed", e.reinstall())
		}
	}
	switch agent {
	case agents.ClaudeCode:
		e.checkClaude()
	case agents.Codex:
		if !e.settings.Managed { // Codex trusts an administrator's hooks.
			e.checkCodexTrust(ctx, ours)
		}
	case agents.GeminiCLI:
		e.checkGemini(ours)
	case agents.OpenCode:
		e.checkOpenCode()
	}
	return true
}

// checkTypes looks at everybody's hooks, as one mistyped value can make an agent drop the whole file.
func (e *exam) checkTypes() {
	for _, h := range e.settings.Hooks() {
		timeout, given := h.Fields["timeout"]
		if _, isNumber := timeout.(float64); given && !isNumber {
			e.report(Fail, fmt.Sprintf("a %s hook's timeout is not a number, so no hook in the file is loaded", h.Event), "correct it in "+e.settings.Setup.File)
		}
		if e.settings.Agent == agents.Codex && h.Fields["type"] == "http" {
			e.report(Fail, fmt.Sprintf("a %s hook has the type http, so no hook in the file is loaded", h.Event), "remove it from "+e.settings.Setup.File)
		}
	}
}

func (e *exam) checkHandler(h setup.Hook) {
	if !h.CoversAll() {
		e.report(Fail, fmt.Sprintf("the hook only sees tools that match %q", fmt.Sprint(h.Matcher)), e.reinstall())
	}
	if h.Fields["type"] != "command" || h.Fields["async"] == true || h.Fields["if"] != nil {
		e.report(Fail, "the hook is not a command that the agent waits for before every call", e.reinstall())
	}
	count, _ := h.Fields["timeout"].(float64)
	timeout := time.Duration(count) * e.settings.Setup.TimeoutUnit
	if blocks := e.settings.Setup.OnFailure && h.Fields["onFailure"] == "block"; timeout <= hook.DefaultTimeout && !blocks {
		e.report(Fail, "the agent may give up on the hook before it answers, and then runs the call", e.reinstall())
	}
	if h.Words[0] != e.Command.Binary {
		e.report(Warn, "the hook runs "+h.Words[0]+", where this elfhost would install "+e.Command.Binary, e.reinstall())
	}
	if slices.Contains(h.Words, "--system") {
		if account, err := state.AccountPlace(); err == nil && account.Dir != e.Command.Dir {
			e.report(Warn, "the hook uses the state folder "+string(account.Dir)+", not the one examined here", "elfhost --dir "+string(account.Dir)+" doctor")
		}
	} else if i := slices.Index(h.Words, "--dir"); i < 0 {
		e.report(Warn, "the hook takes its state folder from an environment that a project can set", e.reinstall())
	} else if dir := h.Words[min(i+1, len(h.Words)-1)]; dir != string(e.Command.Dir) {
		e.report(Warn, "the hook uses the state folder "+dir+", not the one examined here", "elfhost --dir "+dir+" doctor")
	}
}
