package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// step is one step under way. It fills in result as it learns about the module.
type step struct {
	store  *policy.Store
	editor *policy.Editor
	result *Result
}

func (s *step) find(name string, shadow bool) *judge.Plugin {
	return s.store.Current().Plugins.Find(name, shadow)
}

// check makes sure that a module could be put in force, and works out which file it would get.
func (s *step) check(ctx context.Context, wasm []byte, shadow bool) (err error) {
	rules := s.store.Current().Rules
	s.result.Digest = host.Digest(wasm)
	if s.result.Signature, err = describeSignature(wasm, rules.Config.Trust.Keys); err != nil {
		return err
	}
	plugin, err := s.editor.Check(ctx, wasm, shadow)
	if err != nil {
		return err
	}
	defer func() { _ = plugin.Close() }()
	s.result.PluginInfo = plugin.Info()
	if err = overlay.CheckName(rules, plugin.Name, shadow); err == nil && shadow {
		err = plugin.RequireFirewall()
	}
	return cmp.Or(err, s.chooseFile(plugin))
}

// chooseFile gives a plugin the file of the version that it replaces, or else one of its own name.
func (s *step) chooseFile(plugin *judge.Plugin) error {
	if old := s.find(plugin.Name, plugin.Shadow); old != nil {
		if kind := old.Description().Kind; kind != s.result.Kind {
			return fmt.Errorf("duplicate name: %s is a %s already, and this is a %s", plugin.Name, kind, s.result.Kind)
		}
		if s.result.Replaces = new(old.Info()); old.File != "" {
			s.result.Source = old.File
			return nil
		}
	}
	for _, other := range s.store.Current().Plugins {
		if strings.EqualFold(other.File, plugin.File) {
			return fmt.Errorf("duplicate name: %s holds the plugin %s; rename that file", other.File, other.Name)
		}
	}
	return nil
}

// test runs the module's cases. One that has none is enforced only if it answers an everyday input.
func (s *step) test(ctx context.Context, wasm []byte, shadow bool) (err error) {
	rules := s.store.Current().Rules
	if s.result.Cases, err = eval.TestCarried(ctx, wasm, rules.Loader.Sandbox()); err != nil || s.result.Cases > 0 || shadow {
		return err
	}
	plugin, err := rules.Loader.Load(ctx, rules.Config, wasm)
	if err != nil {
		return err
	}
	if err = eval.Probe(ctx, plugin.Plugin); err != nil {
		err = fmt.Errorf("it gives no answer to an everyday input, and would stop all work: %w", err)
	}
	return errors.Join(err, plugin.Close())
}

// restore enforces a module that is or was in force, if it still passes the checks.
func (s *step) restore(ctx context.Context, digest string) error {
	s.result.Digest = digest
	wasm, err := s.editor.Module(digest)
	if err != nil {
		return err
	} else if err := s.check(ctx, wasm, false); err != nil {
		return err
	}
	return s.editor.Put(ctx, s.result.PluginInfo, wasm)
}

// removeRefused deletes NAME.wasm if it is there but does not load, and so has no other name.
func (s *step) removeRefused(ctx context.Context, name string, shadow bool) error {
	for _, problem := range s.store.Status().Problems {
		if problem.File == policy.ModuleFile(name, true) || problem.File == policy.ModuleFile(name, shadow) {
			s.result.PluginInfo = judge.PluginInfo{Name: name, State: "refused", Digest: problem.Digest, Source: problem.File}
			return s.editor.Delete(ctx, problem.File)
		}
	}
	return fmt.Errorf("no such plugin is installed: %q; `elfhost plugin list` shows them", name)
}

// describeSignature refuses a signature that is demonstrably wrong, whether or not config requires one.
func describeSignature(wasm []byte, keys []signing.Key) (string, error) {
	signature, err := signing.Verify(wasm, keys)
	switch {
	case errors.Is(err, signing.ErrUnsigned):
		return "none", nil
	case errors.Is(err, signing.ErrUnknownKey):
		return "not verified: its key is not under [trust] in config.toml", nil
	case err != nil:
		return "", err
	}
	return "verified, by the key " + signature.KeyID.String(), nil
}
