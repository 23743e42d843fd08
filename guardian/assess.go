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

// assess returns the model's worst assessment of any part of a call or message. An error means that
// not all of it was assessed; what was still counts. key identifies it, and size is its length: show,
// which masks it, is only called if that is within the limit.
func (g *Guardian) assess(ctx context.Context, key digest, prompt string, size int, show func() document) (assessment, error) {
	tooLong := fmt.Errorf("%w: it needs more than %d parts of %d bytes", errTooLong, g.config.MaxParts, g.config.PartBytes)
	if size/g.config.PartBytes > g.config.MaxParts {
		return assessment{}, tooLong
	}
	parts := show().parts(g.config.PartBytes)
	if len(parts) > g.config.MaxParts {
		return assessment{}, tooLong
	}
	return g.requests.do(ctx, key, func(ctx context.Context) (assessment, error) {
		return g.assessParts(ctx, prompt, parts)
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
		g.noteOutcome(err)
	}
	// A call padded until it times out, or until some parts fail, must not pass as if the model were down.
	if err != nil && len(parts) > 1 && !errors.Is(err, errTooLong) && (errors.Is(err, errTimeout) || slices.Contains(errs, nil)) {
		err = fmt.Errorf("%w: not all %d parts were assessed: %w", errTooLong, len(parts), err)
	}
	return worst(answers...), err
}
