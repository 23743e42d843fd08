// Package install carries out an operator's steps on plugins: install, promote, roll back and remove.
package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// The records of those steps. The plugin_loaded and plugin_removed records beside them say what came of each.
const (
	Verified    audit.Type = "plugin_verified"
	Installed   audit.Type = "plugin_installed"
	Promoted    audit.Type = "plugin_promoted"
	RolledBack  audit.Type = "plugin_rolled_back"
	Uninstalled audit.Type = "plugin_uninstalled"
)

// Installer takes steps on a store, and audits them in Actor's name.
type Installer struct {
	Store *policy.Store
	Audit audit.Sink
	Actor string
}

// Request asks to put a module in force.
type Request struct {
	Module []byte
	Shadow bool
	// DryRun stops after the checks.
	DryRun bool
	// Origin, the file or reference, is for the audit log.
	Origin string
}

// Result describes the module that a step was about.
type Result struct {
	judge.PluginInfo
	// Signature says in words how the module is signed.
	Signature string `json:"signature"`
	// Cases counts the cases that the module carries, all of which passed.
	Cases int `json:"cases"`
	// Replaces is the plugin whose place it takes.
	Replaces *judge.PluginInfo `json:"replaces,omitempty"`
}

// Install checks a module's signature, interface and cases, and only then puts it in force.
// Enforcing it ends the run in shadow of the same module, or of an older version.
func (in Installer) Install(ctx context.Context, request Request) (Result, error) {
	kind := Installed
	if request.DryRun {
		kind = Verified
	}
	return in.run(ctx, kind, request.Origin, func(ctx context.Context, s *step) error {
		err := s.check(ctx, request.Module, request.Shadow)
		if err == nil {
			err = s.test(ctx, request.Module, request.Shadow)
		}
		if err != nil || request.DryRun {
			return err
		}
		shadow := s.find(s.result.Name, true)
		overtaken := !request.Shadow && shadow != nil && shadow.File != "" &&
			(shadow.Digest() == s.result.Digest || signing.Older(shadow.Description().Version, s.result.Version))
		if err := s.editor.Put(ctx, s.result.PluginInfo, request.Module); err != nil || !overtaken {
			return err
		}
		return s.editor.Delete(ctx, shadow.File)
	})
}

// Promote enforces the very module that has been running in shadow.
func (in Installer) Promote(ctx context.Context, name string) (Result, error) {
	return in.run(ctx, Promoted, "", func(ctx context.Context, s *step) error {
		shadow := s.find(name, true)
		if shadow == nil {
			return fmt.Errorf("no plugin named %q runs in shadow; `elfhost plugin list` shows them", name)
		} else if shadow.Overlay != "" {
			return overlay.CheckName(s.store.Current().Rules, name, true)
		} else if err := s.restore(ctx, shadow.Digest()); err != nil {
			return err
		}
		return s.editor.Delete(ctx, shadow.File)
	})
}

// Rollback enforces the module that was enforced under this name before. It alone may go below
// the newest version seen; a second rollback goes further back.
func (in Installer) Rollback(ctx context.Context, name string) (Result, error) {
	return in.run(ctx, RolledBack, "", func(ctx context.Context, s *step) error {
		digest, found := s.editor.Rewind(name)
		if !found {
			return fmt.Errorf("there is no earlier version of a plugin named %q; `elfhost plugin remove` takes one out", name)
		}
		return s.restore(ctx, digest)
	})
}

// Remove takes the enforced or the shadow plugin of this name out of force. Where only a shadow
// plugin has the name, shadow need not be set.
func (in Installer) Remove(ctx context.Context, name string, shadow bool) (Result, error) {
	return in.run(ctx, Uninstalled, "", func(ctx context.Context, s *step) error {
		plugin := s.find(name, shadow)
		if plugin == nil || plugin.File == "" {
			plugin = cmp.Or(s.find(name, true), plugin)
		}
		switch {
		case plugin == nil:
			return s.removeRefused(ctx, name, shadow)
		case plugin.Overlay != "":
			return overlay.CheckName(s.store.Current().Rules, name, plugin.Shadow)
		case plugin.File == "":
			return fmt.Errorf("%s is built in; switch its rules off under [rules] in config.toml", name)
		}
		s.result.PluginInfo = plugin.Info()
		if err := s.editor.Delete(ctx, plugin.File); err != nil {
			return err
		}
		if twin := s.find(name, plugin.Shadow); twin != nil && twin.File != "" {
			return fmt.Errorf("%s is deleted, but %s holds %s too and is now in force; remove it again", plugin.File, twin.File, name)
		}
		return nil
	})
}

// run takes one step, and audits it if it got as far as a module.
func (in Installer) run(ctx context.Context, kind audit.Type, origin string, take func(context.Context, *step) error) (Result, error) {
	var r Result
	err := in.Store.Edit(ctx, func(ctx context.Context, editor *policy.Editor) error {
		return take(ctx, &step{in.Store, editor, &r})
	})
	event := audit.Event{
		Type: kind, Actor: in.Actor, Message: fmt.Sprintf("%s %s (%s)", r.Name, r.Version, r.State),
		Details: map[string]string{
			"plugin": r.Name, "version": r.Version, "state": r.State, "digest": r.Digest, "signer": r.Signer, "origin": origin,
		},
	}
	if r.Replaces != nil {
		event.Details["replaces"] = r.Replaces.Digest
	}
	if err != nil {
		event.Type, event.Severity, event.Message = audit.PluginRejected, audit.Warn, err.Error()
	}
	maps.DeleteFunc(event.Details, func(_, value string) bool { return value == "" })
	if r.Digest != "" {
		in.Audit.Record(event)
	}
	return r, err
}
