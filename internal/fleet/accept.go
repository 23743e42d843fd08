package fleet

import (
	"context"
	"fmt"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// What became of a release on a node.
const (
	ReleaseLoaded   audit.Type = "release_loaded"
	ReleaseRejected audit.Type = "release_rejected"
)

// Receive puts a signed release in force, whole or not at all. It calls fetch for each module, only
// once the release is known to be for this node, and with no lock held.
func (n Node) Receive(ctx context.Context, text []byte, fetch overlay.Fetch) error {
	signed, err := accept(n.Policy.Current(), text)
	if err != nil {
		return err
	}
	loader := n.Policy.Current().Loader
	r, err := overlay.FetchRelease(loader.Dir, signed, fetch)
	if err != nil {
		return err
	}
	return n.Policy.Edit(ctx, func(ctx context.Context, editor *policy.Editor) error {
		// The config, or the release in force, may have changed meanwhile.
		if _, err := accept(n.Policy.Current(), text); err != nil {
			return err
		} else if err := editor.PutRelease(ctx, r); err != nil {
			return err
		}
		info := signed.Info()
		loader.Logger.Info("release loaded", "sequence", info.Sequence, "state", info.State())
		n.Audit.Record(audit.Event{
			Type: ReleaseLoaded, Message: fmt.Sprintf("loaded release %d (%s) for %s", info.Sequence, info.State(), info.Labels.Nodes()),
			Details: map[string]string{"sequence": fmt.Sprint(info.Sequence), "state": info.State(), "digest": info.Digest, "signer": info.Signer},
		})
		return nil
	})
}

// maxFirstAge bounds how far back a broker can set a node that has no number to hold it to.
const maxFirstAge = 7 * 24 * time.Hour

// accept checks that a release is signed for this node, and is no old one offered again.
func accept(g *policy.Generation, text []byte) (*release.Signed, error) {
	c := g.Config.Fleet
	r, err := release.Open(text, c.ID, c.Keys...)
	if err != nil {
		return nil, err
	}
	if !r.Labels.Select(c.Labels) {
		return nil, fmt.Errorf("it is signed for %s, and this is not one", r.Labels.Nodes())
	}
	current := release.InForce(g.Releases, r.Shadow)
	switch floor := c.MinRelease; {
	case r.Sequence <= current:
		return nil, fmt.Errorf("it is no newer than release %d, which this node holds", current)
	case r.Shadow:
	case r.Sequence < floor:
		return nil, fmt.Errorf("it is older than release %d, the min_release under [fleet]", floor)
	case current == 0 && floor == 0 && time.Since(r.Time) > maxFirstAge:
		return nil, fmt.Errorf("it was signed on %s, too long ago for a new node to take it for the current one; if it is, set min_release = %d under [fleet], or publish it again",
			r.Time.Format(time.DateOnly), r.Sequence)
	}
	return r, nil
}
