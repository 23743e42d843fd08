package judge

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/internal/text/stablejson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Loader loads modules with their settings.
type Loader struct {
	state.Place
	Logger hclog.Logger
	// Hooked lists the agents' settings files that hold the hook.
	Hooked []string
	// Running holds plugins that are shared in place of being compiled again.
	Running Plugins
	// OnProject, if set, is told of each new version of a project's file.
	OnProject func(*project.File)
}

// Sandbox returns the options for loading a module with no settings.
func (l Loader) Sandbox() host.Options {
	return host.Options{CacheDir: l.Dir.Cache(), Logger: l.Logger}
}

// Load compiles a module, unless it is running with the same settings. It checks no signature. The caller closes the plugin.
func (l Loader) Load(ctx context.Context, c *config.Config, wasm []byte) (*Plugin, error) {
	digest, options := host.Digest(wasm), l.Sandbox()
	options.Settings = func(name string) map[string]string { return l.settings(c, name) }
	for _, old := range l.Running {
		if name := old.Description().Name; old.Digest() == digest && maps.Equal(old.settings, options.Settings(name)) {
			return &Plugin{Plugin: old.Retain(), Name: name, settings: old.settings}, nil
		}
	}
	loaded, err := host.Load(ctx, wasm, options)
	if err != nil {
		return nil, err
	}
	// A bad program row or watched name is blamed on its plugin, before the analyser is built from them all.
	d := loaded.Description()
	if _, err := effects.New(effects.Options{Home: l.Home, Watch: d.Watch, Links: d.Links, Programs: d.Programs}); err != nil {
		return nil, errors.Join(err, loaded.Close())
	}
	return &Plugin{Plugin: loaded, Name: d.Name, settings: options.Settings(d.Name)}, nil
}

// settings returns what the plugin of this name finds in Extism's config.
func (l Loader) settings(c *config.Config, name string) map[string]string {
	binary, _ := os.Executable()
	lists := map[string][]string{
		sdk.SettingPrivate: withRealPaths(append([]string{string(l.Dir)}, c.KeyFiles...)...),
		sdk.SettingBinary:  withRealPaths(binary, socket.Beside(binary, "elfhost-hook")),
		sdk.SettingHooks:   withRealPaths(l.Hooked...),
	}
	if name == FirewallRules {
		lists["deny"], lists["deny_write"], lists["except"] = c.Firewall.Deny, c.Firewall.DenyWrite, c.Firewall.Except
	}
	settings := map[string]string{}
	maps.Copy(settings, c.Plugins[name].Settings)
	for key, list := range lists {
		if encoded, err := stablejson.Marshal(list); err == nil && len(list) > 0 {
			settings[key] = norm.NFC.String(string(encoded)) // every access is also reported in this form
		}
	}
	return settings
}

// withRealPaths adds where each path leads, since a file can be reached by either name.
func withRealPaths(paths ...string) []string {
	var all []string
	for _, path := range paths {
		resolved, _ := filepath.EvalSymlinks(path)
		for _, name := range []string{path, resolved} {
			if name = filepath.ToSlash(name); name != "" && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}
