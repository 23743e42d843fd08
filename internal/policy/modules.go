package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// refusal is a sound module that the config does not allow.
type refusal struct{ error }

// addFolders adds the modules in the watched folders.
func (b *builder) addFolders(ctx context.Context, g *Generation) error {
	files, err := moduleFiles(b.Dir)
	if err != nil {
		return err
	}
	// Of two files with one plugin's name, the one that was in force stays so.
	known := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return b.history.Files[file].Digest == "" })
	added := slices.DeleteFunc(files, func(file string) bool { return slices.Contains(known, file) })
	for _, file := range append(known, added...) {
		if err := b.addFile(ctx, g, file); err != nil {
			return err
		}
	}
	slices.SortStableFunc(g.Plugins, func(a, b *judge.Plugin) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// addFile adds a module, or else its last good version. If that no longer loads either, or a new
// config refuses it, the config is at fault: going on would drop rules that were in force.
func (b *builder) addFile(ctx context.Context, g *Generation, file string) error {
	problem := Problem{File: file}
	wasm, err := readModule(b.Dir.Join(file))
	if err == nil {
		if err = b.addModule(ctx, g.Rules, file, wasm); err == nil {
			return nil
		}
		if errors.As(err, new(overlay.Reserved)) {
			g.Ignored = append(g.Ignored, file+": "+err.Error())
			return nil
		}
		problem.Digest = host.Digest(wasm)
	}
	problem.Cause = err.Error()
	if last, ok := b.history.Files[file]; ok {
		if wasm, err = b.history.module(last.Digest); err == nil {
			err = b.addModule(ctx, g.Rules, file, wasm)
		}
		switch _, refused := errors.AsType[refusal](err); {
		case refused && !last.Shadow && string(g.Config.Text) != b.history.Config:
			return fmt.Errorf("it would take the plugin %[1]s out of force (%[2]w); if that is meant, run `elfhost plugin remove %[1]s`", last.Name, err)
		case err != nil && !refused && !errors.As(err, new(overlay.Reserved)):
			return fmt.Errorf("the plugin %s no longer loads: %w", last.Name, err)
		}
		problem.LastGood = err == nil
	}
	g.Problems = append(g.Problems, problem)
	return nil
}

// addModule is the one way by which a local module joins the rules: it checks its signature and its name.
func (b *builder) addModule(ctx context.Context, rules *judge.Rules, file string, wasm []byte) error {
	// An untrusted module is not even compiled.
	signature, err := b.verify(rules.Config.Trust, wasm)
	if err != nil {
		for _, floor := range rules.Config.Floors {
			if floor.Settings.Trust.Required {
				err = fmt.Errorf("%w (%s requires signatures, and only %s can add a key)", err, floor.Title, floor.Who)
			}
		}
		return refusal{err}
	}
	plugin, err := b.loader.Load(ctx, rules.Config, wasm)
	if err != nil {
		return err
	}
	plugin.File, plugin.Shadow = file, path.Dir(file) == shadowFolder
	if err := overlay.CheckName(rules, plugin.Name, plugin.Shadow); err != nil {
		return errors.Join(err, plugin.Close())
	}
	if signature != nil {
		plugin.Signer, err = signature.KeyID.String(), signature.Covers(plugin.Name, plugin.Description().Version)
	}
	if err := errors.Join(err, rules.Plugins.CheckName(plugin, rules.Config)); err != nil {
		return errors.Join(refusal{err}, plugin.Close())
	}
	rules.Plugins, b.modules[plugin.Digest()] = append(rules.Plugins, plugin), wasm
	return nil
}

// verify returns the module's signature if a trusted key made it. It fails only if config requires one.
func (b *builder) verify(trust config.Trust, wasm []byte) (*signing.Signature, error) {
	signature, err := signing.Verify(wasm, trust.Keys)
	if !trust.Required {
		return signature, nil
	} else if err != nil {
		return nil, err
	}
	if newest := b.history.Newest[signature.Name]; newest != "" && signing.Older(signature.Version, newest) && !b.history.enforced(host.Digest(wasm)) {
		return nil, fmt.Errorf("%s %s is older than %s, which has been in force; use `elfhost plugin rollback`", signature.Name, signature.Version, newest)
	}
	return signature, nil
}
