package policy

import (
	"bytes"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ToolAnalyser works out effects by the config alone, for a client that must know which arguments
// are paths and should load no plugin. It follows config.toml and a fleet's release, and is for one goroutine at a time.
type ToolAnalyser struct {
	state.Place
	current *Generation
	held    snapshot
}

// Analyse returns the effects of a call, without any that plugins' rows or watched names would add.
func (t *ToolAnalyser) Analyse(call sdk.Call) (*sdk.Effects, error) {
	if err := t.follow(t.readConfig()); err != nil {
		// The daemon is on the last good version too.
		record, keptErr := readKept(t.Dir)
		if keptErr != nil || !record.exists() || t.follow([]byte(record.Config), nil) != nil {
			return nil, err
		}
	}
	return t.current.analyser.Analyse(call)
}

func (t *ToolAnalyser) readConfig() ([]byte, error) {
	text, err := readConfig(t.Dir)
	if err == nil && isBlank(text) {
		if record, err := readKept(t.Dir); err == nil && record.vanished(text) {
			return nil, errConfigVanished
		}
	}
	return text, err
}

func (t *ToolAnalyser) follow(text []byte, err error) error {
	held := snapshot{}
	held.note(heldFile(t.Dir, false))
	if err != nil || (t.current != nil && bytes.Equal(text, t.current.Config.Text) && held.equal(t.held)) {
		return err
	}
	g := &Generation{options: Options{Place: t.Place}}
	if g.Config, err = config.Parse(text, config.Options{Dir: t.Dir, Home: t.Home}); err != nil {
		return err
	}
	if r, err := readHeld(t.Dir, false); err != nil {
		return err
	} else if r != nil {
		if g.Config, err = r.over(g.Config, t.Place); err != nil {
			return err
		}
	}
	if err := g.seal(); err != nil {
		return err
	}
	t.current, t.held = g, held
	return nil
}
