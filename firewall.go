package elfhost

import (
	"context"
	"errors"
	"sync"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Firewall is the first layer alone, with the rules that the state folder held when it was made.
// It keeps no log and asks nobody, and is safe for concurrent use.
type Firewall struct {
	rules *policy.Generation

	mu        sync.Mutex
	workspace string
}

// Result is a Firewall's answer. Its zero value denies.
type Result struct {
	// Allowed is false for a call that needs a person's yes too; Verdict tells the two apart.
	Allowed bool
	Verdict sdk.Verdict
	// DeniedBy is the ID of the rule that stopped the call, and Plugin is where the rule lives.
	DeniedBy, Plugin string
	Reason, Hint     string
	// Advice is as in [Decision].
	Advice string
}

// NewFirewall loads the rules. A config or plugin that does not load is an error.
func NewFirewall(ctx context.Context, workspace string, options Options) (*Firewall, error) {
	place, err := state.NewPlace(options.Dir, options.Home, options.Temp)
	if err != nil {
		return nil, err
	}
	rules, err := policy.Load(ctx, policy.Options{Place: place, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	if err := rules.Err(); err != nil {
		return nil, errors.Join(err, rules.Close())
	}
	return &Firewall{rules: rules, workspace: workspace}, nil
}

// SetWorkspacePath changes the workspace of the calls that name none.
func (f *Firewall) SetWorkspacePath(workspace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.workspace = workspace
}

// Check judges a call, in its own workspace if it names one.
func (f *Firewall) Check(ctx context.Context, call Call) Result {
	if call.Workspace == "" {
		f.mu.Lock()
		call.Workspace = f.workspace
		f.mu.Unlock()
	}
	j := f.rules.Judge(ctx, call)
	return Result{
		Allowed: j.Verdict == sdk.Pass, Verdict: j.Verdict, DeniedBy: j.Rule, Plugin: j.Plugin, Reason: j.Reason, Hint: j.Hint, Advice: j.Advice(),
	}
}

// CheckToolCall judges a call of a tool.
func (f *Firewall) CheckToolCall(ctx context.Context, tool string, input map[string]any) Result {
	return f.Check(ctx, Call{Tool: tool, Input: input})
}

// CheckCommand judges a shell command. The command is never run.
func (f *Firewall) CheckCommand(ctx context.Context, command string) Result {
	return f.CheckToolCall(ctx, "Bash", map[string]any{"command": command})
}

// CheckPath judges one access to a path, such as sdk.Read or sdk.Write.
func (f *Firewall) CheckPath(ctx context.Context, path string, op sdk.Op) Result {
	if tool, ok := map[sdk.Op]string{sdk.Read: "Read", sdk.Write: "Write"}[op]; ok {
		return f.CheckToolCall(ctx, tool, map[string]any{"file_path": path})
	}
	return f.Check(ctx, Call{Tool: "Path", Touches: []sdk.Touch{{Op: op, Path: path}}})
}

// Close frees the plugins. A closed Firewall denies every call.
func (f *Firewall) Close() error { return f.rules.Close() }
