package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// Editor changes the state folder and reloads it, with no other reload in between.
type Editor struct {
	store *Store
	// history is the store's, unless Rewind has changed it.
	history *history
}

// Edit brings the store up to date with the folder, and runs edit with a context that is never cancelled.
func (s *Store) Edit(ctx context.Context, edit func(context.Context, *Editor) error) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if err := s.Err(); err != nil {
		return err
	}
	if !s.snapshot().equal(s.seen) {
		_ = s.reload(ctx, onRequest)
	}
	return edit(context.WithoutCancel(ctx), &Editor{s, s.history})
}

// Check loads a module as a reload would, and puts nothing in force. The caller closes the plugin.
// Its File is the one that a new plugin of its name would get.
func (e *Editor) Check(ctx context.Context, wasm []byte, shadow bool) (*judge.Plugin, error) {
	current := e.store.current
	alone := &judge.Rules{Config: current.Config}
	if err := newBuilder(e.store.options, e.history, current).addModule(ctx, alone, ModuleFile("candidate", shadow), wasm); err != nil {
		return nil, err
	}
	alone.Plugins[0].File = ModuleFile(alone.Plugins[0].Name, shadow)
	return alone.Plugins[0], nil
}

// Module returns a module that is or was in force.
func (e *Editor) Module(digest string) ([]byte, error) { return e.history.module(digest) }

// Rewind returns the digest of the module that was enforced under this name before, if there is one.
// For the rest of the edit that module counts as in force all along, so the version floor lets it pass.
func (e *Editor) Rewind(name string) (digest string, found bool) {
	earlier := slices.DeleteFunc(slices.Clone(e.history.Earlier[name]), func(m pastModule) bool { return e.history.enforced(m.Digest) })
	if len(earlier) == 0 {
		return "", false
	}
	rewound, file := *e.history, ModuleFile(name, false)
	if now := e.store.current.Plugins.Find(name, false); now != nil && now.File != "" {
		file = now.File
	}
	rewound.Files, rewound.Earlier = maps.Clone(rewound.Files), maps.Clone(rewound.Earlier)
	rewound.Files[file], rewound.Earlier[name], e.history = earlier[0], earlier[1:], &rewound
	return earlier[0].Digest, true
}

// Put writes a module to the plugin's Source. If that does not put it in force, the folder is put back.
func (e *Editor) Put(ctx context.Context, plugin judge.PluginInfo, wasm []byte) error {
	s := e.store
	name, history := s.options.Dir.Join(plugin.Source), s.history
	before, err := os.ReadFile(name)
	existed := err == nil
	if !existed && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := archive.WriteFile(name, wasm); err != nil {
		return err
	}
	s.history = e.history
	cause := s.reload(ctx, onRequest)
	if slices.Contains(s.current.Plugins.Info(), plugin) {
		return nil
	}
	if s.history = history; existed {
		err = archive.WriteFile(name, before)
	} else {
		err = os.Remove(name)
	}
	_ = s.reload(ctx, onRequest)
	return errors.Join(fmt.Errorf("%s could not be put in force: %w", plugin.Name, cause), err)
}

// Delete removes a module's file, named from the state folder.
func (e *Editor) Delete(ctx context.Context, file string) error {
	if err := os.Remove(e.store.options.Dir.Join(file)); err != nil {
		return err
	}
	cause := e.store.reload(ctx, onRequest)
	if slices.ContainsFunc(e.store.current.Plugins, func(p *judge.Plugin) bool { return p.File == file }) {
		return fmt.Errorf("%s is deleted, but stays in force until this is mended: %w", file, cause)
	}
	return nil
}

// PutRelease stores a fleet's release and puts it in force, whole or not at all.
func (e *Editor) PutRelease(ctx context.Context, r *overlay.Release) error {
	s := e.store
	seen, builder := s.snapshot(), newBuilder(s.options, s.history, s.current)
	builder.Release = r
	g, err := builder.build(ctx)
	if err != nil {
		return err
	}
	if err = r.RunCases(ctx, s.current.Loader); err == nil {
		// The modules just replaced stay, for a process that has read the earlier release.
		err = r.Save(s.options.Dir, slices.Concat(g.Plugins, s.current.Plugins))
	}
	if err != nil {
		return errors.Join(err, g.Close())
	}
	maps.Copy(seen, snapshotOf(overlay.ReleaseFile(s.options.Dir, r.Shadow)))
	s.commit(seen, g, builder.modules)
	return nil
}
