package guardian

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// parallelParts bounds the requests that one long call or message has open.
const parallelParts = 8

var errTimeout = errors.New("timeout")

// subject is a call or message to assess.
type subject struct {
	key    digest
	size   int
	prompt string
	// document is only called once the size is known to be bearable.
	document func() document
}

// assess returns the model's worst assessment of any part of s. An error means that not all of s was
// assessed; what was still counts.
func (g *Guardian) assess(ctx context.Context, s subject) (assessment, error) {
	tooLong := fmt.Errorf("%w: it needs more than %d parts of %d bytes", errTooLong, g.config.MaxParts, g.config.PartBytes)
	if s.size/g.config.PartBytes > g.config.MaxParts {
		return assessment{}, tooLong
	}
	parts := s.document().parts(g.config.PartBytes)
	if len(parts) > g.config.MaxParts {
		return assessment{}, tooLong
	}
	return g.flights.join(ctx, s.key, func(ctx context.Context) (assessment, error) {
		return g.assessParts(ctx, s.prompt, parts)
	})
}

func (g *Guardian) assessParts(ctx context.Context, prompt string, parts []string) (assessment, error) {
	timed, cancel := context.WithTimeoutCause(ctx, g.config.Timeout,
		fmt.Errorf("%w: the model did not answer within %s", errTimeout, g.config.Timeout))
	defer cancel()

	answers, errs := make([]assessment, len(parts)), make([]error, len(parts))
	var group errgroup.Group
	group.SetLimit(parallelParts)
	for i, part := range parts {
		group.Go(func() error {
			answers[i], errs[i] = g.model.assess(timed, prompt, part)
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.

	err := cmp.Or(errs...)
	if slices.Contains(errs, errPlanted) {
		err = errPlanted // An outage in an earlier part must not hide it.
	}
	if ctx.Err() == nil {
		g.health.answered(err)
	}
	// Length alone can run the clock out, so that is not an outage to fail open on. Nor is an answer to some parts only.
	if err != nil && len(parts) > 1 && !errors.Is(err, errTooLong) && (errors.Is(err, errTimeout) || slices.Contains(errs, nil)) {
		err = fmt.Errorf("%w: not all %d parts were assessed: %w", errTooLong, len(parts), err)
	}
	return worst(answers), err
}
