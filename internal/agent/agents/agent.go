// Package agents holds what differs between coding agents: what their hooks send, what they take
// for an answer, and where they keep their settings.
package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Agent is one coding agent.
type Agent struct {
	// Name is the agent's name on the command line.
	Name string
	// ToolEvent is the event that precedes a tool call.
	ToolEvent string
	// AfterEvents follow a call that ran.
	AfterEvents []string
	// Setup is nil for an agent that only runs another's hooks.
	Setup func(Env) Setup
	// Managed turns that into the setup for every user. It is nil for an agent that has no such settings.
	Managed func(Env, Setup) Setup

	// origin returns the folder that a session began in, from any of its events. It uses nothing
	// that the model can choose, and is empty when nothing else tells.
	origin func(*Payload) string
	// synonyms lists the tools that the agent names otherwise than the gate does.
	synonyms []synonym
	// adjust, if set, completes a call whose tool and arguments have been renamed.
	adjust func(*sdk.Call, *Payload) error
	// decision is set if the agent can be relied on to put a question to its user, and can be told not to.
	decision func(word, reason, advice string) answer
	denial   func(reason string) answer
	// advice, if set, gives text with no decision, so that the agent's own permission rules stay in charge.
	advice func(text string) answer
}

// Env is what a process knows of its surroundings.
type Env struct {
	// Home is the user's home folder, Cwd the process's own, and System the folder of
	// machine-wide settings: /etc.
	Home, Cwd, System string
	Getenv            func(name string) string
}

// projectFiles returns these files in Cwd and in each folder above it, short of the home folder:
// a session may have begun in any of them.
func (env Env) projectFiles(names ...string) []string {
	var files []string
	for folder := env.Cwd; folder != env.Home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

// Setup says how an agent's hooks are configured.
type Setup struct {
	// File is the settings file that holds hooks.
	File string
	// Own says that File is elfhost's alone, and goes with the hooks.
	Own bool
	// Script, if set, is the text of File, with the word SETTINGS where the hooks stand.
	Script string
	// Flat says that File lists each event's handlers with no groups around them.
	Flat bool
	// Comments says that File may have comments.
	Comments bool
	// TimeoutUnit is what a hook's "timeout" counts.
	TimeoutUnit time.Duration
	// OnFailure says that the agent honours "onFailure": "block".
	OnFailure bool
	// Switches are the settings that turn the hooks in File off.
	Switches []Switch
	// NextStep is what the user must do before a new hook takes effect.
	NextStep string
	// Pins go with managed hooks, and Limit says how a user can still get around those.
	Pins  []Pin
	Limit string
}

// Switch is a setting that turns hooks off.
type Switch struct {
	// Key is a dotted path, and Off the value that does it.
	Key string
	Off bool
	// Files are JSON or TOML files. The first that has the key decides.
	Files []string
}

// All lists the agents that elfhost can install itself for.
var All = []*Agent{ClaudeCode, Codex, GeminiCLI, Copilot, OpenCode}

// Names lists those agents for a message.
func Names() string {
	var names []string
	for _, agent := range All {
		names = append(names, agent.Name)
	}
	return strings.Join(names, ", ")
}

// Lookup returns the agent with this name.
func Lookup(name string) (*Agent, error) {
	for _, agent := range All {
		if agent.Name == name {
			return agent, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: name one of %s", name, Names())
}

// Workspace returns the workspace of a session that has none yet.
func (a *Agent) Workspace(p *Payload) string {
	if p.Kind() == SessionStart && p.Source == "startup" && filepath.IsAbs(p.Cwd) {
		return p.Cwd // At any later time the model may have changed folder.
	}
	return a.origin(p)
}
