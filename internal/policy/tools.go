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
// are paths and should load no plugin. It follows config.toml and the floors, and is for one goroutine at a time.
type ToolAnalyser struct {
	state.Place
	rules  *judge.Rules
	seen   snapshot
	system *system
}

// Analyse returns the effects of a call, without any that plugins' rows or watched names would add.
func (t *ToolAnalyser) Analyse(call sdk.Call) (*sdk.Effects, error) {
	now := snapshotOf(t.Dir.Config(), t.Dir.Join(historyFolder, historyIndex), overlay.ReleaseFile(t.Dir, false), cmp.Or(t.system, thisSystem).dir.Config())
	if !now.equal(t.seen) {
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
		if err = t.use(text, history); err == nil {
			return nil
		}
	}
	if history == nil || !history.exists() {
		return err
	}
	return t.use([]byte(history.Config), history)
}

func (t *ToolAnalyser) use(text []byte, h *history) error {
	c, err := config.Parse(text, config.Options{Dir: t.Dir, Home: t.Home})
	r, releaseErr := overlay.ReadRelease(t.Dir, false)
	if err := cmp.Or(err, releaseErr); err != nil {
		return err
	}
	floors, err := t.systemFloor(h)
	if err != nil {
		return err
	}
	if r != nil {
		floor, err := r.Parse(t.Place, false)
		if err != nil {
			return err
		}
		floors = append(floors, floor)
	}
	t.rules, t.seen = &judge.Rules{Loader: judge.Loader{Place: t.Place}, Config: c.Under(floors...)}, nil
	return t.rules.Prepare()
}

// systemFloor returns the system folder's floor, if there is one, or else that of its last good version.
func (t *ToolAnalyser) systemFloor(h *history) ([]config.Floor, error) {
	folder := cmp.Or(t.system, thisSystem)
	now, cause := folder.read()
	if now == nil && cause == nil {
		return nil, nil
	}
	for _, o := range []*overlay.Overlay{now, folder.lastGood(h)} {
		if o != nil {
			floor, err := o.Parse(t.Place, false)
			if err == nil {
				return []config.Floor{floor}, nil
			}
			cause = cmp.Or(cause, err)
		}
	}
	return nil, folder.failure(cause)
}
