package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// refusal is a sound module that the config does not allow.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// admit is the one way by which a module from outside joins a generation.
func (b *builder) admit(ctx context.Context, g *Generation, file string, wasm []byte) error {
	// An untrusted module is not even compiled.
	signature, err := b.verify(g.Config.Trust, wasm)
	if err != nil {
		return err
	}
	plugin, err := b.load(ctx, g.Config, wasm)
	if err != nil {
		return err
	}
	plugin.File, plugin.Shadow = file, path.Dir(file) == shadowFolder
	if err := errors.Join(plugin.signedBy(signature), g.hasRoomFor(plugin), b.checkRows(plugin)); err != nil {
		return errors.Join(err, plugin.Close())
	}
	g.Plugins = append(g.Plugins, plugin)
	b.modules[plugin.Digest()] = wasm
	return nil
}

// verify returns the module's signature if a trusted key made it.
func (b *builder) verify(trust config.Trust, wasm []byte) (*signing.Signature, error) {
	signature, err := signing.Verify(wasm, trust.Keys)
	switch {
	case err != nil && trust.Required:
		return nil, refusal{err}
	case err != nil:
		return nil, nil
	}
	newest := b.kept.Newest[signature.Name]
	if trust.Required && newest != "" && signing.Older(signature.Version, newest) && !b.kept.inForce(host.Digest(wasm)) {
		return nil, refuse("%s %s is older than %s, which has been in force; use `elfhost plugin rollback`",
			signature.Name, signature.Version, newest)
	}
	return signature, nil
}

func (p *Plugin) signedBy(signature *signing.Signature) error {
	if signature == nil {
		return nil
	}
	if err := signature.Covers(p.Name, p.Description().Version); err != nil {
		return refusal{err}
	}
	p.Signer = signature.KeyID.String()
	return nil
}

// hasRoomFor checks that the plugin's name is free. A new version may shadow the one in force.
func (g *Generation) hasRoomFor(plugin *Plugin) error {
	if err := g.yieldsToFleet(plugin.Name, plugin.Shadow); err != nil {
		return err
	}
	if !plugin.Shadow && isBuiltin(plugin.Name) && !g.Config.Plugins[plugin.Name].ReplaceBuiltin {
		return refuse("%[1]s is built in; to replace it, set replace_builtin = true under [plugins.%[1]s]", plugin.Name)
	}
	for _, other := range g.Plugins {
		if other.Name == plugin.Name && other.Shadow == plugin.Shadow {
			return refuse("duplicate name: %s already holds the plugin %s", other.File, plugin.Name)
		}
	}
	return nil
}

// checkRows blames a bad program row or watched name on its plugin, before the analyser is built from them all.
func (b *builder) checkRows(plugin *Plugin) error {
	description := plugin.Description()
	_, err := effects.New(effects.Options{Home: b.Home, Watch: description.Watch, Links: description.Links, Programs: description.Programs})
	return err
}

// load compiles a module, unless it is already running with the same settings.
func (b *builder) load(ctx context.Context, c *config.Config, wasm []byte) (*Plugin, error) {
	settings := func(name string) map[string]string { return b.settings(c, name) }
	if b.previous != nil {
		digest := host.Digest(wasm)
		for _, old := range b.previous.Plugins {
			if name := old.Description().Name; old.Digest() == digest && maps.Equal(old.settings, settings(name)) {
				return &Plugin{Plugin: old.Retain(), Name: name, settings: old.settings}, nil
			}
		}
	}
	loaded, err := host.Load(ctx, wasm, host.Options{CacheDir: b.Dir.Cache(), Logger: b.Logger, Settings: settings})
	if err != nil {
		return nil, err
	}
	name := loaded.Description().Name
	return &Plugin{Plugin: loaded, Name: name, settings: settings(name)}, nil
}
