package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/signing"
)

// The operator's steps. The plugin_loaded and plugin_removed records beside them say what came of each.
const (
	PluginVerified    audit.Type = "plugin_verified"
	PluginInstalled   audit.Type = "plugin_installed"
	PluginPromoted    audit.Type = "plugin_promoted"
	PluginRolledBack  audit.Type = "plugin_rolled_back"
	PluginUninstalled audit.Type = "plugin_uninstalled"
)

// Installation is a request to put a module in force.
type Installation struct {
	Module []byte
	Shadow bool
	// DryRun stops after the checks.
	DryRun bool
	// Actor and Origin, the file or reference, are for the audit log.
	Actor, Origin string
}

// Install checks a module's signature, interface and cases, and only then puts it in force.
// Enforcing it ends the run in shadow of the same module, or of an older version.
func (s *Store) Install(ctx context.Context, in Installation) (Vetted, error) {
	step := step{kind: PluginInstalled, actor: in.Actor, origin: in.Origin}
	if in.DryRun {
		step.kind = PluginVerified
	}
	return s.take(ctx, step, func(ctx context.Context) (Vetted, error) {
		vetted, err := s.vet(ctx, s.kept, in.Module, in.Shadow)
		vetted.Digest = host.Digest(in.Module)
		if err == nil {
			vetted.Cases, err = s.options.runCases(ctx, in.Module)
		}
		if err == nil && vetted.Cases == 0 && !in.Shadow {
			err = s.probe(ctx, in.Module)
		}
		if err != nil || in.DryRun {
			return vetted, err
		}
		shadow := s.current.find(vetted.Name, true)
		overtaken := !in.Shadow && shadow != nil && shadow.Release == 0 &&
			(shadow.Digest() == vetted.Digest || signing.Older(shadow.Description().Version, vetted.Version))
		if err := s.put(ctx, s.kept, vetted.PluginInfo, in.Module); err != nil || !overtaken {
			return vetted, err
		}
		return vetted, s.delete(ctx, shadow.File)
	})
}

// Promote enforces the very module that has been running in shadow.
func (s *Store) Promote(ctx context.Context, name, actor string) (Vetted, error) {
	return s.take(ctx, step{kind: PluginPromoted, actor: actor}, func(ctx context.Context) (Vetted, error) {
		shadow := s.current.find(name, true)
		if shadow == nil {
			return Vetted{}, fmt.Errorf("no plugin named %q runs in shadow; `elfhost plugin list` shows them", name)
		}
		if shadow.Release > 0 {
			return Vetted{}, overruled{name}
		}
		vetted, err := s.restore(ctx, s.kept, shadow.Digest())
		if err != nil {
			return vetted, err
		}
		return vetted, s.delete(ctx, shadow.File)
	})
}

// Rollback enforces the module that was enforced under this name before. It alone may go below
// the newest version seen; a second rollback goes further back.
func (s *Store) Rollback(ctx context.Context, name, actor string) (Vetted, error) {
	return s.take(ctx, step{kind: PluginRolledBack, actor: actor}, func(ctx context.Context) (Vetted, error) {
		earlier := slices.DeleteFunc(slices.Clone(s.kept.Earlier[name]), func(m keptModule) bool { return s.kept.inForce(m.Digest) })
		if len(earlier) == 0 {
			return Vetted{}, fmt.Errorf("there is no earlier version of a plugin named %q; `elfhost plugin remove` takes one out", name)
		}
		// As far as the record goes, the earlier module was in force all along.
		rewound, file := *s.kept, path.Join(enforcedFolder, name+".wasm")
		if now := s.current.find(name, false); now != nil && now.File != "" {
			file = now.File
		}
		rewound.Files, rewound.Earlier = maps.Clone(rewound.Files), maps.Clone(rewound.Earlier)
		rewound.Files[file], rewound.Earlier[name] = earlier[0], earlier[1:]
		return s.restore(ctx, &rewound, earlier[0].Digest)
	})
}

// Remove takes the enforced or the shadow plugin of this name out of force. Where only a shadow
// plugin has the name, shadow need not be set.
func (s *Store) Remove(ctx context.Context, name string, shadow bool, actor string) (Vetted, error) {
	return s.take(ctx, step{kind: PluginUninstalled, actor: actor}, func(ctx context.Context) (Vetted, error) {
		plugin := s.current.find(name, shadow)
		if plugin == nil || (plugin.File == "" && s.current.find(name, true) != nil) {
			plugin = s.current.find(name, true)
		}
		switch {
		case plugin == nil:
			return s.removeRefused(ctx, name, shadow)
		case plugin.Release > 0:
			return Vetted{}, overruled{name}
		case plugin.File == "":
			return Vetted{}, fmt.Errorf("%s is built in; switch its rules off under [rules] in config.toml", name)
		}
		removed := Vetted{PluginInfo: s.current.Describe()[slices.Index(s.current.Plugins, plugin)]}
		if err := s.delete(ctx, plugin.File); err != nil {
			return removed, err
		}
		if twin := s.current.find(name, plugin.Shadow); twin != nil && twin.File != "" {
			return removed, fmt.Errorf("%s is deleted, but %s holds %s too and is now in force; remove it again", plugin.File, twin.File, name)
		}
		return removed, nil
	})
}

// removeRefused deletes NAME.wasm if it is there but does not load, and so has no other name.
func (s *Store) removeRefused(ctx context.Context, name string, shadow bool) (Vetted, error) {
	for _, problem := range s.Status().Problems {
		if problem.File == path.Join(shadowFolder, name+".wasm") || !shadow && problem.File == path.Join(enforcedFolder, name+".wasm") {
			return Vetted{PluginInfo: PluginInfo{Name: name, State: "refused", Digest: problem.Digest, Source: problem.File}}, s.delete(ctx, problem.File)
		}
	}
	return Vetted{}, fmt.Errorf("no such plugin is installed: %q; `elfhost plugin list` shows them", name)
}

type step struct {
	kind          audit.Type
	actor, origin string
}

// take runs one of the operator's steps on the folder as it is now, with no reload in between, and audits it.
func (s *Store) take(ctx context.Context, step step, do func(context.Context) (Vetted, error)) (Vetted, error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	ctx = context.WithoutCancel(ctx)
	if !s.snapshot().equal(s.seen) {
		_ = s.reload(ctx) // Problems go to the log, the audit and the status.
	}
	v, err := do(ctx)
	event := audit.Event{
		Type: step.kind, Actor: step.actor, Message: fmt.Sprintf("%s %s (%s)", v.Name, v.Version, v.State),
		Details: map[string]string{
			"plugin": v.Name, "version": v.Version, "state": v.State, "digest": v.Digest, "signer": v.Signer, "origin": step.origin,
		},
	}
	if v.Replaces != nil {
		event.Details["replaces"] = v.Replaces.Digest
	}
	if err != nil {
		event.Type, event.Severity, event.Message = audit.PluginRejected, audit.Warn, err.Error()
	}
	maps.DeleteFunc(event.Details, func(_, value string) bool { return value == "" })
	if v.Digest != "" {
		s.options.Audit.Record(event)
	}
	return v, err
}

// restore enforces a kept module, if it still passes the checks.
func (s *Store) restore(ctx context.Context, record *kept, digest string) (vetted Vetted, err error) {
	wasm, err := record.module(digest)
	if err == nil {
		vetted, err = s.vet(ctx, record, wasm, false)
	}
	if vetted.Digest = digest; err != nil {
		return vetted, err
	}
	return vetted, s.put(ctx, record, vetted.PluginInfo, wasm)
}

// put writes a vetted module and reloads. If that does not put it in force, the folder is put back.
func (s *Store) put(ctx context.Context, record *kept, plugin PluginInfo, wasm []byte) error {
	name := s.options.Dir.Join(plugin.Source)
	before, err := os.ReadFile(name)
	existed := err == nil
	if !existed && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(name, bytes.NewReader(wasm)); err != nil {
		return err
	}
	record, s.kept = s.kept, record
	cause := s.reload(ctx)
	if slices.Contains(s.current.Describe(), plugin) {
		return nil
	}
	if s.kept = record; existed {
		err = atomic.WriteFile(name, bytes.NewReader(before))
	} else {
		err = os.Remove(name)
	}
	_ = s.reload(ctx)
	return errors.Join(fmt.Errorf("%s could not be put in force: %w", plugin.Name, cause), err)
}

func (s *Store) delete(ctx context.Context, file string) error {
	if err := os.Remove(s.options.Dir.Join(file)); err != nil {
		return err
	}
	cause := s.reload(ctx)
	if slices.ContainsFunc(s.current.Plugins, func(p *Plugin) bool { return p.File == file }) {
		return fmt.Errorf("%s is deleted, but stays in force until this is mended: %w", file, cause)
	}
	return nil
}
