package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// Draft is a release that is yet to be addressed and signed.
type Draft struct {
	Settings string
	Modules  [][]byte
	Shadow   bool
}

// Check loads a draft as a node with no settings of its own would, runs its modules' cases, and
// lists its plugins in the order of the modules.
func (d Draft) Check(ctx context.Context, options Options) ([]release.Plugin, error) {
	b := newBuilder(options, &kept{}, nil)
	rules, err := config.ParseRules(d.Settings, config.Options{Dir: b.Dir, Home: b.Home})
	if err != nil {
		return nil, fmt.Errorf("the settings: %w", err)
	}
	// The modules are loaded once to learn their names, and shared with the trial proper.
	b.previous = &Generation{}
	g := &Generation{Config: &config.Config{}, options: b.Options}
	defer func() { _ = errors.Join(g.Close(), b.previous.Close()) }()
	r := &heldRelease{&release.Signed{Release: release.Release{Settings: d.Settings}}, map[string][]byte{}}
	r.Shadow = d.Shadow
	for i, wasm := range d.Modules {
		plugin, err := b.load(ctx, rules, wasm)
		if err != nil {
			return nil, fmt.Errorf("module %d: %w", i+1, err)
		}
		b.previous.Plugins, r.modules[plugin.Digest()] = append(b.previous.Plugins, plugin), wasm
		r.Plugins = append(r.Plugins, release.Plugin{Name: plugin.Name, Version: plugin.Description().Version, Blob: release.BlobOf(wasm)})
	}
	if err := b.addRelease(ctx, g, g.Config, r); err != nil {
		return nil, err
	}
	if err := cmp.Or(b.addBuiltins(ctx, g), g.seal(), g.misspeltRules(rules)); err != nil {
		return nil, err
	}
	return r.Plugins, r.runCases(ctx, b.Options, &Generation{})
}

// ReadConfig reads config.toml with its secrets, and loads no plugin.
func ReadConfig(options Options) (*config.Config, error) {
	var c *config.Config
	text, err := readConfig(options.Dir)
	if err == nil {
		c, err = config.Parse(text, config.Options{Dir: options.Dir, Home: options.Home, Secrets: true})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Dir.Config(), err)
	}
	return c, nil
}
