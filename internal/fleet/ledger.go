package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/signing"
)

// ledger is the index, with every release in it verified.
type ledger struct {
	index
	signed []*release.Signed
	// last is the highest number known to have been used.
	last uint64
	// doubt says why the broker may not be showing the latest release.
	doubt error
}

// newest returns the latest release in a state, or nil.
func (l *ledger) newest(shadow bool) *release.Signed {
	for _, r := range slices.Backward(l.signed) {
		if r.Shadow == shadow {
			return r
		}
	}
	return nil
}

// head is the latest publication in a state that has not been rolled back, if there is one.
func (l *ledger) head(shadow bool) *release.Blob {
	newest := l.newest(shadow)
	if newest == nil {
		return nil
	} else if newest.Restores > 0 {
		return newest.Previous
	}
	return new(release.BlobOf(newest.Text))
}

func (o *Operator) open(ctx context.Context, blob release.Blob) (*release.Signed, error) {
	text, err := getBlob(ctx, o.broker, blob, release.MaxBytes)
	if err != nil {
		return nil, err
	}
	return release.Open(text, o.config.ID, o.config.Keys...)
}

// readLedger looks twice before it doubts the broker, since a replica can lag.
func (o *Operator) readLedger(ctx context.Context, key minisign.PrivateKey) (*ledger, error) {
	if !slices.ContainsFunc(o.config.Keys, func(k minisign.PublicKey) bool { return k.Equal(key.Public()) }) {
		return nil, fmt.Errorf("the key %s is not among the keys under [fleet], so nodes would refuse the release", signing.KeyID(key.ID()))
	}
	l, err := o.verifyIndex(ctx)
	if err == nil && l.doubt != nil && pause(ctx, tick, nil) {
		return o.verifyIndex(ctx)
	}
	return l, err
}

func (o *Operator) verifyIndex(ctx context.Context) (*ledger, error) {
	x, err := readIndex(ctx, o.broker)
	if err != nil && !errors.Is(err, errBadIndex) {
		return nil, err
	}
	l := &ledger{index: index{revision: x.revision}, doubt: err}
	for _, e := range x.Releases {
		r, err := o.open(ctx, e.Blob)
		if _, unreachable := errors.AsType[unavailable](err); unreachable {
			return nil, err // Going on would drop a release that may be sound.
		} else if err != nil {
			l.doubt = errors.Join(l.doubt, fmt.Errorf("the broker's release %d cannot be trusted: %w", e.Sequence, err))
		} else {
			l.signed, l.last = append(l.signed, r), max(l.last, r.Sequence)
		}
	}
	slices.SortFunc(l.signed, func(a, b *release.Signed) int { return cmp.Compare(a.Sequence, b.Sequence) })
	for _, r := range l.signed {
		l.add(entryOf(r))
	}
	return l, errors.Join(o.compareWithOwn(l, false), o.compareWithOwn(l, true))
}

// compareWithOwn doubts a broker that lacks what was published from this folder.
func (o *Operator) compareWithOwn(l *ledger, shadow bool) error {
	own, err := o.lastSigned(shadow)
	l.doubt = errors.Join(l.doubt, l.lacks(own, shadow))
	l.last = max(l.last, own)
	return err
}
