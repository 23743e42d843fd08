package api

import (
	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Act is one system call of a program under elfhost run.
type Act struct {
	sdk.Observed
	// Process is the first words of the program's command line.
	Process   string `json:"process"`
	Session   string `json:"session"`
	Workspace string `json:"workspace"`
	// Generation is the policy whose [RunRules] the caller has.
	Generation int64 `json:"generation"`
}

// Call returns the act as the gate takes it.
func (a *Act) Call() sdk.Call {
	input := map[string]any{"program": a.Program, "process": a.Process}
	return sdk.Call{Tool: sdk.ToolProgram, Input: input, Workspace: a.Workspace, Observed: &a.Observed}
}

// ActAnswer is the decision on an [Act].
type ActAnswer struct {
	elfhost.Decision
	// Rules is set if the policy is no longer the act's.
	Rules *RunRules `json:"rules,omitempty"`
}

// RunRules is what a supervisor must know of the policy.
type RunRules struct {
	Generation int64 `json:"generation"`
	// Hidden is as in [sdk.Description], and Home is what "~" means there.
	Hidden []string `json:"hidden"`
	Home   string   `json:"home"`
}
