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

// Dialect is how one agent talks to a hook.
type Dialect interface {
	// Origin returns the folder that the session began in, for a session whose start was not seen.
	// It uses nothing that the model can choose, and is empty when nothing else tells.
	Origin(p *Payload, env Env) string
	// Translate puts a tool call in the gate's vocabulary.
	Translate(p *Payload, workspace string) (Request, error)
	// Answer returns what to print. A stance that the agent cannot carry out is never softened.
	Answer(stance Stance, reason string) []byte
}

// Agent is a Dialect that elfhost can install itself for.
type Agent interface {
	Dialect
	// Name is the agent's name on the command line.
	Name() string
	// ToolEvent is the event that precedes a tool call.
	ToolEvent() string
	Setup(env Env) Setup
}

// Request is a tool call, with what only the dialect knows about it.
type Request struct {
	Call    sdk.Call `json:"call"`
	Session string   `json:"session"`
	// CanAsk says that the agent can be relied on to put a question to its user.
	CanAsk bool `json:"can_ask"`
	// Safe marks a tool of the agent's own that changes nothing outside the conversation.
	Safe bool `json:"safe"`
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
	// File is the user's settings file that holds hooks.
	File string
	// Comments says that File may have comments.
	Comments bool
	// TimeoutUnit is what a hook's "timeout" counts.
	TimeoutUnit time.Duration
	// OnFailure says that the agent honours "onFailure": "block".
	OnFailure bool
	// Switches are the settings that turn the hooks in File off.
	Switches []Switch
	// ReadTool reads the file named by its argument ReadArg.
	ReadTool, ReadArg string
	// NextStep is what the user must do before a new hook takes effect.
	NextStep string
}

// Switch is a setting that turns hooks off.
type Switch struct {
	// Key is a dotted path, and Off the value that does it.
	Key string
	Off bool
	// Files are JSON or TOML files. The first that has the key decides.
	Files []string
}

// All returns the supported agents.
func All() []Agent { return []Agent{ClaudeCode{}, Codex{}, GeminiCLI{}} }

// Names lists the supported agents for a message.
func Names() string {
	var names []string
	for _, agent := range All() {
		names = append(names, agent.Name())
	}
	return strings.Join(names, ", ")
}

// Lookup returns the agent with this name.
func Lookup(name string) (Agent, error) {
	for _, agent := range All() {
		if agent.Name() == name {
			return agent, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: name one of %s", name, Names())
}
