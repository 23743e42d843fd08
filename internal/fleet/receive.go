package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/text/plain"
)

const (
	// retryRefused spares a node from compiling a bad release at every look.
	retryRefused = 10 * time.Minute
	// maxCause keeps a status small, whatever a plugin says about itself.
	maxCause = 400
)

// Refusal is a release that the broker offers and a node does not take.
type Refusal struct {
	// Sequence is what the broker claims.
	Sequence uint64 `json:"sequence"`
	Digest   string `json:"digest"`
	Cause    string `json:"cause"`
}

func (r Refusal) Error() string { return fmt.Sprintf("release %d is refused: %s", r.Sequence, r.Cause) }

// receiver brings a node the releases that are current for it.
type receiver struct {
	*member
	broker broker
	// last holds the latest refusal of an enforced and of a shadow release.
	last [2]attempt
}

type attempt struct {
	Refusal
	retry time.Time
}

func (r *receiver) run(ctx context.Context) {
	for {
		_ = r.lookOnce(ctx)
		// A notice can outrun the server that answers, so a second look follows. It also serves
		// any notice that came meanwhile.
		if !pause(ctx, tick, nil) {
			return
		}
		noticed, wait := signalled(r.look), heartbeat
		if r.lookOnce(ctx) != nil || noticed {
			wait = tick
		}
		if !pause(ctx, wait, r.look) {
			return
		}
	}
}

func (r *receiver) lookOnce(ctx context.Context) error {
	err := r.catchUp(ctx)
	if ctx.Err() == nil {
		r.update(func() { r.looking = err })
	}
	return err
}

func (r *receiver) catchUp(ctx context.Context) error {
	x, err := readIndex(ctx, r.broker)
	if err != nil {
		return err
	}
	var refused []Refusal
	for i, shadow := range []bool{false, true} {
		offer, found := x.current(r.Config.Labels, shadow)
		if !found || r.holds(offer) {
			r.last[i] = attempt{}
		} else if err := r.try(ctx, offer, &r.last[i]); err != nil {
			return err
		} else if r.last[i].Cause != "" {
			refused = append(refused, r.last[i].Refusal)
		}
	}
	r.update(func() { r.refused = refused })
	return nil
}

func (r *receiver) holds(offer entry) bool {
	return slices.ContainsFunc(r.Policy.Status().Releases, func(info release.Info) bool { return info.Digest == offer.Digest })
}

// try fails only if the broker does. It notes and audits a refusal.
func (r *receiver) try(ctx context.Context, offer entry, last *attempt) error {
	refusal := Refusal{Sequence: offer.Sequence, Digest: plain.Shorten(offer.Digest, maxCause)}
	if last.Digest == refusal.Digest && time.Now().Before(last.retry) {
		return nil
	}
	text, err := getBlob(ctx, r.broker, offer.Blob, release.MaxBytes)
	if err == nil {
		err = r.Receive(ctx, text, modules(ctx, r.broker))
	}
	if err == nil || ctx.Err() != nil {
		*last = attempt{}
		return err
	}
	if _, unreachable := errors.AsType[unavailable](err); unreachable {
		return err
	}
	if refusal.Cause = plain.Shorten(err.Error(), maxCause); refusal != last.Refusal {
		r.Audit.Record(audit.Event{
			Type: ReleaseRejected, Severity: audit.Critical, Message: refusal.Error(),
			Details: map[string]string{"sequence": fmt.Sprint(offer.Sequence), "digest": refusal.Digest},
		})
	}
	*last = attempt{Refusal: refusal}
	if !errors.Is(err, errMissing) && !errors.Is(err, errAltered) { // The broker's copy can be mended.
		last.retry = time.Now().Add(retryRefused)
	}
	return nil
}
