// Package overlay lays settings and plugins over the local ones, which can then tighten them and not
// loosen them. A fleet's release is an overlay; nothing here knows how one travels.
package overlay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Overlay is a set of plugins and rule settings.
type Overlay struct {
	// Name stands as its plugins' source, and Signer as their signer.
	Name, Signer string
	// Settings is written as config.toml is.
	Settings string
	Modules  [][]byte
	// Titles, where they are known, give each module's name and version for errors.
	Titles []string
	// Shadow says that its verdicts are recorded and not enforced.
	Shadow bool
}

// Parse reads the overlay's settings.
func (o Overlay) Parse(place state.Place) (*config.Config, error) {
	settings, err := config.ParseRules(o.Settings, config.Options{Dir: place.Dir, Home: place.Home})
	if err != nil {
		return nil, fmt.Errorf("its settings: %w", err)
	}
	return settings, nil
}

// Apply loads the overlay's plugins into r, which owns them even after an error. Unless it is in
// shadow, r's config becomes the local one under the overlay. Whoever supplies an overlay vouches for
// its modules, so [trust] and the version floor do not apply.
func (o Overlay) Apply(ctx context.Context, r *judge.Rules, local *config.Config) (added judge.Plugins, err error) {
	settings, err := o.Parse(r.Loader.Place)
	if err != nil {
		return nil, err
	}
	// The plugins' names are not known yet, so every local [plugins] section is left out for loading them.
	loading := local.Under(settings, nil)
	loading.Plugins = settings.Plugins
	add := func(wasm []byte) error {
		plugin, err := r.Loader.Load(ctx, loading, wasm)
		if err != nil {
			return err
		}
		plugin.Overlay, plugin.Signer, plugin.Shadow = o.Name, o.Signer, o.Shadow
		if err = added.CheckName(plugin, loading); err == nil && o.Shadow {
			err = plugin.RequireFirewall()
		}
		added, r.Plugins = append(added, plugin), append(r.Plugins, plugin)
		return err
	}
	var names []string
	for i, wasm := range o.Modules {
		if err := add(wasm); err != nil {
			return nil, o.blame(i, err)
		}
		names = append(names, added[i].Name)
	}
	merged := local.Under(settings, names)
	if !o.Shadow {
		r.Config = merged
		return added, nil
	}
	if o.Settings != "" && added.Find(judge.FirewallRules, true) == nil {
		err = add(builtin.FirewallRules) // Settings are tried on a second copy of the built-in rules.
	}
	for _, plugin := range added {
		plugin.Grader = merged
	}
	return added[:len(o.Modules)], err
}

// RunCases runs the cases of each module that an overlay has not put among the running plugins already.
func (o Overlay) RunCases(ctx context.Context, loader judge.Loader) error {
	for i, wasm := range o.Modules {
		digest := host.Digest(wasm)
		if slices.ContainsFunc(loader.Running, func(p *judge.Plugin) bool { return p.Overlay != "" && p.Digest() == digest }) {
			continue
		}
		if _, err := eval.TestCarried(ctx, wasm, loader.Sandbox()); err != nil {
			return o.blame(i, err)
		}
	}
	return nil
}

func (o Overlay) blame(module int, err error) error {
	if module < len(o.Titles) {
		return fmt.Errorf("%s: %w", o.Titles[module], err)
	}
	return fmt.Errorf("module %d: %w", module+1, err)
}

// ErrReserved is for a local plugin whose name an overlay has taken.
var ErrReserved = errors.New("is the fleet's; only `elfhost fleet publish` and `fleet rollback` change it")

// CheckName refuses a local plugin that would take the place of an overlay's.
func CheckName(r *judge.Rules, name string, shadow bool) error {
	if twin := r.Plugins.Find(name, shadow); (twin != nil && twin.Overlay != "") || (!shadow && r.Config.Governs(name)) {
		return fmt.Errorf("the plugin %s %w", name, ErrReserved)
	}
	return nil
}

// Ignored lists the local settings that would loosen the overlay in force, and so do not apply.
func Ignored(r *judge.Rules) (notes []error) {
	if r.Config.Overlay == nil {
		return nil
	}
	keys, declared := r.Config.Overlay.Ignored(), r.List()
	for _, id := range slices.Sorted(maps.Keys(r.Config.Grades)) {
		// A rule that no plugin declares is taken for one of the overlay's that denies.
		plugin, found, seen := judge.FirewallRules, sdk.Deny, false
		for _, rule := range declared {
			if rule.ID == id && (rule.Plugin != config.LocalSource || !seen) {
				plugin, found, seen = rule.Plugin, sdk.Verdict(rule.Default), true
			}
		}
		if verdict, _ := r.Config.Grade(plugin, id, found); verdict != r.Config.Grades[id] {
			keys = append(keys, "rules."+id)
		}
	}
	for _, key := range keys {
		notes = append(notes, r.Config.Errorf(key, "a node cannot loosen its fleet's rules"))
	}
	return notes
}
