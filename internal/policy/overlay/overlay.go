// Package overlay lays settings and plugins over the local ones, which can then tighten them and not
// loosen them. The system folder and a fleet's release are overlays; nothing here knows how one travels.
package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Overlay is a set of plugins and settings.
type Overlay struct {
	// System is the system folder if the overlay is that, and empty for a fleet's.
	System state.Dir
	// Home, if set, is what "~" stands for in its settings.
	Home string
	// Signer stands as its plugins' signer.
	Signer string
	// Settings is written as config.toml is.
	Settings string
	Modules  [][]byte
	// Titles, where they are known, name each module for errors.
	Titles []string
	// Shadow says that its verdicts are recorded and not enforced.
	Shadow bool
}

// Parse reads the overlay's settings, with their secrets if those are wanted. The floor's plugins are not known yet.
func (o Overlay) Parse(place state.Place, secrets bool) (floor config.Floor, err error) {
	options := config.Options{Dir: o.System, Home: cmp.Or(o.Home, place.Home), Secrets: secrets && !o.Shadow}
	if floor.Owner = config.SystemOwner; o.System == "" {
		floor.Owner, options.Dir = config.FleetOwner, state.Dir(place.Dir.Join(config.FleetKeys))
	}
	if floor.Settings, err = config.ParseFloor(o.Settings, floor.Owner, options); err != nil {
		return floor, fmt.Errorf("its settings: %w", err)
	}
	return floor, nil
}

// Load loads the overlay's plugins into r, which owns them even after an error, and names them in its floor.
// That is the last of floors, and under is the config under all the floors that there will be.
func (o Overlay) Load(ctx context.Context, r *judge.Rules, under *config.Config, floors []config.Floor) (added judge.Plugins, err error) {
	floor, above := &floors[len(floors)-1], under.Local.Under(floors[:len(floors)-1]...)
	loading := *under
	loading.Plugins = floor.Settings.Plugins
	add := func(wasm []byte) error {
		plugin, err := r.Loader.Load(ctx, &loading, wasm)
		if err != nil {
			return err
		}
		plugin.Overlay, plugin.Signer, plugin.Shadow = floor.Name, o.Signer, o.Shadow
		if err = added.CheckName(plugin, &loading); err == nil && o.Shadow {
			err = plugin.RequireFirewall()
		}
		added, r.Plugins = append(added, plugin), append(r.Plugins, plugin)
		return err
	}
	for i, wasm := range o.Modules {
		err := checkSignature(wasm, above.Floors)
		if err == nil {
			err = add(wasm)
		}
		if err != nil {
			return nil, o.blame(i, err)
		}
	}
	for _, plugin := range added {
		// Any user can make a fleet of their own, so its plugin runs beside the system folder's, never in its place.
		if !o.Shadow && above.Governs(plugin.Name) {
			plugin.Name = floor.Name + "/" + plugin.Name
		}
		floor.Plugins = append(floor.Plugins, plugin.Name)
	}
	if !o.Shadow {
		return added, nil
	}
	if o.Settings != "" && added.Find(judge.FirewallRules, true) == nil {
		err = add(builtin.FirewallRules) // Settings are tried on a second copy of the built-in rules.
	}
	for _, plugin := range added {
		plugin.Grader = under.Local.Under(floors...)
	}
	return added[:len(o.Modules)], err
}

// checkSignature holds a module to the [trust] of the floors above its own. Whoever supplies an overlay
// vouches for its modules, so the local [trust] does not apply.
func checkSignature(wasm []byte, above []config.Floor) error {
	for _, floor := range above {
		if trust := floor.Settings.Trust; trust.Required {
			if _, err := signing.Verify(wasm, trust.Keys); err != nil {
				return fmt.Errorf("%s requires a signature by one of its keys: %w", floor.Title, err)
			}
		}
	}
	return nil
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

// Reserved is the error for a local plugin whose name a floor has taken.
type Reserved struct {
	plugin string
	owner  config.Owner
}

func (r Reserved) Error() string {
	return fmt.Sprintf("the plugin %s is %s's; only %s can change it", r.plugin, r.owner.Title, r.owner.Who)
}

// CheckName refuses a local plugin that would take the place of an overlay's.
func CheckName(r *judge.Rules, name string, shadow bool) error {
	if floor := r.Config.Governor(name); floor != nil && !shadow {
		return Reserved{name, floor.Owner}
	} else if twin := r.Plugins.Find(name, shadow); twin != nil && twin.Overlay != "" {
		return Reserved{name, config.FleetOwner} // Only a release is ever in shadow.
	}
	return nil
}

// Ignored lists the settings, local or a floor's, that would loosen a floor, and so do not apply.
func Ignored(r *judge.Rules) (notes []string) {
	c := r.Config
	if c.Local == nil {
		return nil
	}
	rules := r.List()
	declared := func(id string) (string, sdk.Verdict) {
		// A rule that no plugin declares is taken for one of a floor's that denies.
		plugin, found, seen := judge.FirewallRules, sdk.Deny, false
		for _, rule := range rules {
			if rule.ID == id && (rule.Plugin != config.LocalSource || !seen) {
				plugin, found, seen = rule.Plugin, sdk.Verdict(rule.Default), true
			}
		}
		return plugin, found
	}
	note := func(source string, layer *config.Config, why string) {
		for _, key := range c.Overridden(layer, declared) {
			notes = append(notes, source+": "+layer.Errorf(key, "%s", why).Error())
		}
	}
	var titles []string
	for _, floor := range c.Floors {
		titles = append(titles, floor.Title)
	}
	note(config.LocalSource, c.Local, "local settings cannot loosen those of "+strings.Join(titles, " or "))
	for _, floor := range c.Floors {
		note(floor.Source, floor.Settings, "other settings on this machine are stricter, or come first")
	}
	return notes
}
