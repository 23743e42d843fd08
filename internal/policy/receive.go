package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/fleet/release"
)

// What became of a fleet's release.
const (
	ReleaseLoaded   audit.Type = "release_loaded"
	ReleaseRejected audit.Type = "release_rejected"
)

// maxFirstAge bounds how far back a broker can set a node that has no number to hold it to.
const maxFirstAge = 7 * 24 * time.Hour

// Fetch gets one of a release's modules.
type Fetch func(release.Blob) ([]byte, error)

// Receive puts a signed release in force, whole or not at all. It calls fetch for each module, only
// once the release is known to be for this node, and with no lock held.
func (s *Store) Receive(ctx context.Context, text []byte, fetch Fetch) error {
	signed, err := s.accept(text)
	if err != nil {
		return err
	}
	r, err := gather(s.options.Dir, signed, fetch)
	if err != nil {
		return err
	}
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if _, err := s.accept(text); err != nil { // The config, or the release held, may have changed.
		return err
	}
	return s.enforce(context.WithoutCancel(ctx), r)
}

// LoadUnder is [Load] for a folder that is taken to hold this release.
func LoadUnder(ctx context.Context, options Options, signed *release.Signed, fetch Fetch) (*Generation, error) {
	kept, err := readKept(options.Dir)
	if err != nil {
		return nil, err
	}
	builder := newBuilder(options, kept, nil)
	if builder.offered, err = gather(options.Dir, signed, fetch); err != nil {
		return nil, err
	}
	return builder.build(ctx)
}

// gather fetches the modules that the state folder lacks.
func gather(dir state.Dir, signed *release.Signed, fetch Fetch) (*heldRelease, error) {
	r := &heldRelease{signed, map[string][]byte{}}
	for _, plugin := range r.Plugins {
		wasm, err := storedModule(dir, plugin.Blob)
		if err != nil {
			if wasm, err = fetch(plugin.Blob); err != nil {
				return nil, fmt.Errorf("%s %s: %w", plugin.Name, plugin.Version, err)
			}
		}
		r.modules[plugin.Digest] = wasm
	}
	return r, nil
}

// accept checks that a release is signed for this node, and is no old one offered again.
func (s *Store) accept(text []byte) (*release.Signed, error) {
	c, open := s.Config()
	if open == nil {
		return nil, errors.New("the gate is closed")
	}
	r, err := release.Open(text, c.Fleet.ID, c.Fleet.Keys...)
	if err != nil {
		return nil, err
	}
	if !r.Labels.Select(c.Fleet.Labels) {
		return nil, fmt.Errorf("it is signed for %s, and this is not one", r.Labels.Nodes())
	}
	var held uint64
	for _, other := range s.Status().Releases {
		if other.Shadow == r.Shadow {
			held = other.Sequence
		}
	}
	switch floor := c.Fleet.MinRelease; {
	case r.Sequence <= held:
		return nil, fmt.Errorf("it is no newer than release %d, which this node holds", held)
	case r.Shadow:
	case r.Sequence < floor:
		return nil, fmt.Errorf("it is older than release %d, the min_release under [fleet]", floor)
	case held == 0 && floor == 0 && time.Since(r.Time) > maxFirstAge:
		return nil, fmt.Errorf("it was signed on %s, too long ago for a new node to take it for the current one; if it is, set min_release = %d under [fleet], or publish it again",
			r.Time.Format(time.DateOnly), r.Sequence)
	}
	return r, nil
}

func (s *Store) enforce(ctx context.Context, r *heldRelease) error {
	seen, builder := s.snapshot(), newBuilder(s.options, s.kept, s.current)
	builder.offered = r
	g, err := builder.build(ctx)
	if err != nil {
		return err
	}
	if err = r.runCases(ctx, s.options, s.current); err == nil {
		err = r.save(s.options.Dir)
	}
	if err != nil {
		return errors.Join(err, g.Close())
	}
	// The modules just replaced stay, for a process that has read the earlier record.
	pruneModules(s.options.Dir, slices.Concat(g.Plugins, s.current.Plugins))
	seen.note(heldFile(s.options.Dir, r.Shadow))
	s.seen = seen
	s.commit(g, builder.modules)
	s.options.Logger.Info("release loaded", "sequence", r.Sequence, "state", r.State())
	s.options.Audit.Record(audit.Event{
		Type: ReleaseLoaded, Message: fmt.Sprintf("loaded release %d (%s) for %s", r.Sequence, r.State(), r.Labels.Nodes()),
		Details: map[string]string{
			"sequence": fmt.Sprint(r.Sequence), "state": r.State(), "digest": release.BlobOf(r.Text).Digest, "signer": r.Signer(),
		},
	})
	return nil
}

// runCases runs the cases of each module that is not running already.
func (r *heldRelease) runCases(ctx context.Context, options Options, running *Generation) error {
	for _, plugin := range r.Plugins {
		if slices.ContainsFunc(running.Plugins, func(p *Plugin) bool { return p.Release > 0 && p.Digest() == plugin.Digest }) {
			continue
		}
		if _, err := options.runCases(ctx, r.modules[plugin.Digest]); err != nil {
			return fmt.Errorf("%s %s: %w", plugin.Name, plugin.Version, err)
		}
	}
	return nil
}
