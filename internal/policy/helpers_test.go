package policy_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// live is a store on a scratch folder.
type live struct {
	gatetest.Scratch
	*policy.Store
	install.Installer
	events *gatetest.Events
}

// systemOf returns a scratch machine's system folder, which does not exist at first.
func systemOf(scratch gatetest.Scratch) gatetest.Scratch {
	scratch.Dir = state.Dir(filepath.Join(scratch.Home, "..", "etc"))
	return scratch
}

func optionsFor(scratch gatetest.Scratch, options policy.Options) policy.Options {
	options.Place = scratch.Place
	return options.WithSystem(systemOf(scratch).Dir, scratch.Home)
}

func openStore(t *testing.T, scratch gatetest.Scratch) (live, error) {
	t.Helper()
	l := live{Scratch: scratch, events: new(gatetest.Events)}
	var err error
	l.Store, err = policy.Open(t.Context(), optionsFor(scratch, policy.Options{Audit: l.events}), func(*config.Config) {})
	if err == nil {
		l.Installer = install.Installer{Store: l.Store, Audit: l.events}
		t.Cleanup(func() { _ = l.Close() })
	}
	return l, err
}

func mustOpenStore(t *testing.T, scratch gatetest.Scratch) live {
	t.Helper()
	l, err := openStore(t, scratch)
	gatetest.Must(t, err)
	return l
}

func (l live) judge(command string) judge.Judgement {
	j, _ := l.Judge(context.Background(), l.Bash(command))
	return j
}

// await waits until a harmless command is stopped by this rule, or passes if that is empty.
func (l live) await(t *testing.T, rule string) {
	t.Helper()
	gatetest.Eventually(t, "the rule "+rule+" decides", func() bool { return l.judge("true").Rule == rule })
}

func (l live) awaitProblem(t *testing.T) policy.Problem {
	t.Helper()
	var problems []policy.Problem
	gatetest.Eventually(t, "a problem shows", func() bool { problems = l.Status().Problems; return len(problems) > 0 })
	return problems[0]
}

func (l live) expect(t *testing.T, rule string) {
	t.Helper()
	if got := l.judge("true").Rule; got != rule {
		t.Errorf("the rule %q decided, want %q", got, rule)
	}
}

// denier is a plugin that denies everything by the rule NAME.VERSION.
func denier(name, version string) []byte {
	return wasmtest.Firewall(name, version, sdk.Finding{Verdict: sdk.Deny, Rule: name + "." + version, Reason: "no"})
}

func mustLoad(t *testing.T, scratch gatetest.Scratch) *policy.Generation {
	t.Helper()
	g, err := policy.Load(t.Context(), optionsFor(scratch, policy.Options{Replies: true}))
	gatetest.Must(t, err)
	t.Cleanup(func() { _ = g.Close() })
	return g
}
