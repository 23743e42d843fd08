package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
)

// Rollback undoes the latest publication in a state: whatever its nodes had before is signed
// again for them, under higher numbers. A second rollback goes further back.
func (o *Operator) Rollback(ctx context.Context, shadow bool, key minisign.PrivateKey) ([]Published, error) {
	l, err := o.readLedger(ctx, key)
	if err != nil {
		return nil, err
	} else if l.doubt != nil {
		return nil, fmt.Errorf("%w; publish the rules that you want instead", l.doubt)
	} else if l.head(shadow) == nil {
		return nil, errors.New("there is no release to roll back")
	}
	undone, err := o.open(ctx, *l.head(shadow))
	if err != nil {
		return nil, fmt.Errorf("the release to roll back: %w", err)
	}
	restored, err := o.before(ctx, undone)
	if err != nil {
		return nil, err
	}
	for _, r := range restored {
		if err := o.checkModules(ctx, r); err != nil {
			return nil, err
		}
	}
	return o.issue(ctx, l, key, restored...)
}

// before follows the signed history to the releases that undone's nodes had, and addresses them
// to those nodes alone, oldest first.
func (o *Operator) before(ctx context.Context, undone *release.Signed) ([]release.Release, error) {
	var restored []release.Release
	for at := undone.Previous; at != nil; {
		earlier, err := o.open(ctx, *at)
		if err != nil {
			return nil, fmt.Errorf("a release before %d: %w", undone.Sequence, err)
		}
		r, overlap := earlier.Release, false
		r.Labels, overlap = undone.Labels.And(earlier.Labels)
		r.Restores, r.Previous, at = earlier.Sequence, undone.Previous, earlier.Previous
		if overlap && !slices.ContainsFunc(restored, func(later release.Release) bool { return later.Labels.Select(r.Labels) }) {
			restored = slices.Insert(restored, 0, r)
		}
		if earlier.Labels.Select(undone.Labels) {
			return restored, nil
		}
	}
	return nil, fmt.Errorf("there is no release before %d for %s; `elfhost fleet publish --empty` takes its rules away",
		undone.Sequence, undone.Labels.Nodes())
}

func (o *Operator) checkModules(ctx context.Context, r release.Release) error {
	for _, plugin := range r.Plugins {
		if _, err := modules(ctx, o.broker)(plugin.Blob); err != nil {
			return fmt.Errorf("%s %s of release %d: %w", plugin.Name, plugin.Version, r.Restores, err)
		}
	}
	return nil
}
