package policy

import (
	"cmp"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ToolAnalyser works out effects by the config alone, for a client that must know which arguments
// are paths and should load no plugin. It follows config.toml and a fleet's release, and is for one goroutine at a time.
type ToolAnalyser struct {
	state.Place
	rules *judge.Rules
	seen  snapshot
}

// Analyse returns the effects of a call, without any that plugins' rows or watched names would add.
func (t *ToolAnalyser) Analyse(call sdk.Call) (*sdk.Effects, error) {
	if now := snapshotOf(t.Dir.Config(), t.Dir.Join(historyFolder, historyIndex), overlay.ReleaseFile(t.Dir, false)); !now.equal(t.seen) {
		if err := t.reload(); err != nil {
			return nil, err
		}
		t.seen = now
	}
	return t.rules.Analyser.Analyse(call)
}

// reload falls back on the last good config, as the daemon does.
func (t *ToolAnalyser) reload() error {
	history, _ := readHistory(t.Dir) // One that is damaged offers nothing to fall back on.
	text, err := readConfig(t.Dir)
	if err == nil && (history == nil || !history.vanished(text)) {
		if err = t.use(text); err == nil {
			return nil
		}
	}
	if history == nil || !history.exists() {
		return err
	}
	return t.use([]byte(history.Config))
}

func (t *ToolAnalyser) use(text []byte) error {
	c, err := config.Parse(text, config.Options{Dir: t.Dir, Home: t.Home})
	r, releaseErr := overlay.ReadRelease(t.Dir, false)
	if err := cmp.Or(err, releaseErr); err != nil {
		return err
	}
	if r != nil {
		settings, err := r.Parse(t.Place)
		if err != nil {
			return err
		}
		c = c.Under(settings, nil)
	}
	t.rules, t.seen = &judge.Rules{Loader: judge.Loader{Place: t.Place}, Config: c}, nil
	return t.rules.Prepare()
}
