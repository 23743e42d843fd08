package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// Publication is a release to be made.
type Publication struct {
	overlay.Overlay
	Labels release.Labels
	// Sequence, unless zero, numbers the release, for when the broker has lost count.
	Sequence uint64
	// Review, unless nil, sees what would change for the nodes. If it fails, nothing is published.
	Review func([]Difference) error
}

// Published is a release that the broker has taken.
type Published struct {
	release.Release
	// Displaces lists the releases for other labels whose nodes, or some of them, now take this one.
	Displaces []Displaced `json:"displaces,omitempty"`
}

// Displaced names a release.
type Displaced struct {
	Sequence uint64         `json:"sequence"`
	Labels   release.Labels `json:"labels,omitempty"`
}

// Publish checks that a release loads, then signs it and makes it current. It returns that one release.
func (o *Operator) Publish(ctx context.Context, p Publication, key minisign.PrivateKey) ([]Published, error) {
	plugins, err := policy.CheckOverlay(ctx, o.options, p.Overlay)
	if err != nil {
		return nil, fmt.Errorf("nothing is published: %w", err)
	}
	l, err := o.readLedger(ctx, key)
	if err != nil {
		return nil, err
	} else if l.doubt != nil {
		o.Warn(l.doubt)
	}
	if p.Sequence > 0 && p.Sequence <= l.last {
		return nil, fmt.Errorf("release %d exists, so the sequence number must be higher", l.last)
	}
	l.last = cmp.Or(p.Sequence, l.last+1) - 1
	var displaces []Displaced
	for _, e := range l.Releases {
		if _, overlap := p.Labels.And(e.Labels); overlap && e.Shadow == p.Shadow && !e.Labels.Select(p.Labels) {
			displaces = append(displaces, Displaced{e.Sequence, e.Labels})
		}
	}
	next := release.Release{Audience: release.Audience{Labels: p.Labels, Shadow: p.Shadow}, Settings: p.Settings, Previous: l.head(p.Shadow)}
	for i, plugin := range plugins {
		next.Plugins = append(next.Plugins, release.Plugin{Name: plugin.Name, Version: plugin.Version, Blob: release.BlobOf(p.Modules[i])})
	}
	differences, err := l.differences(next)
	if err == nil && p.Review != nil {
		err = p.Review(differences)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing is published: %w", err)
	}
	for _, wasm := range p.Modules {
		if err := putBlob(ctx, o.broker, wasm); err != nil {
			return nil, err
		}
	}
	made, err := o.issue(ctx, l, key, next)
	if err != nil {
		return nil, err
	}
	made[0].Displaces = displaces
	return made, nil
}

// issue numbers and signs releases, and makes them current all at once.
func (o *Operator) issue(ctx context.Context, l *ledger, key minisign.PrivateKey, releases ...release.Release) (made []Published, err error) {
	for _, r := range releases {
		l.last++
		r.Fleet, r.Sequence, r.Time = o.config.ID, l.last, time.Now().UTC().Truncate(time.Second)
		signed, err := release.Sign(r, key)
		if err == nil {
			err = putBlob(ctx, o.broker, signed.Text)
		}
		if err != nil {
			return nil, err
		}
		l.add(entryOf(signed))
		made = append(made, Published{Release: r})
	}
	if err := l.write(ctx, o.broker); errors.Is(err, errConflict) {
		return nil, errors.New("somebody else published at the same moment; see `elfhost fleet status`, and try again")
	} else if err != nil {
		return nil, err
	}
	if err := archive.WriteFile(o.signedFile(releases[0].Shadow), fmt.Appendln(nil, l.last)); err != nil {
		o.Warn(err)
	}
	return made, nil
}
