package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// hold has a request decided in the background.
func (c *conversation) hold(ctx context.Context, m *message) {
	r, err := parseRequest(m, c.Name)
	if err != nil {
		c.client.send(failure(m.ID, codeInvalidParams, err))
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	alone, err := c.enter(m, cancel)
	if err != nil {
		cancel(nil)
		c.client.send(failure(m.ID, codeInvalidRequest, err))
		return
	}
	c.deciding.Go(func() {
		defer cancel(nil)
		if reason, denied := c.decide(ctx, r); denied {
			c.deny(ctx, r, reason)
		}
	})
	if alone {
		select {
		case <-ctx.Done():
		case <-time.After(keepOrder):
		}
	}
}

// enter notes that a request waits, and reports whether it is the only one.
func (c *conversation) enter(m *message, cancel context.CancelCauseFunc) (alone bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, taken := c.waiting[idKey(m.ID)]; taken {
		return false, errors.New("a request with this id is still waiting")
	}
	if len(c.waiting) >= maxWaiting {
		return false, fmt.Errorf("%d requests are waiting for a decision already; try again later", maxWaiting)
	}
	c.Folders.learn(m)
	c.waiting[idKey(m.ID)] = cancel
	return len(c.waiting) == 1, nil
}

// decide forwards the request once it is allowed. If new roots or links have changed what it
// would reach while it waited, it is checked again.
func (c *conversation) decide(ctx context.Context, r *request) (reason string, denied bool) {
	var allowed sdk.Call
	for {
		call, forwarded, err := c.forwardIfStill(ctx, r, allowed)
		if forwarded {
			return "", false
		}
		// A call that cannot be analysed is checked too, so that its denial is on record.
		if ctx.Err() == nil && !errors.Is(err, errTooManyFolders) {
			if ok, reason := c.check(ctx, r, call); !ok && ctx.Err() == nil {
				return reason, true
			}
		}
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return "elfhost denied this call: " + err.Error(), true
		}
		allowed = call
	}
}

// forwardIfStill works out the call that r is now, and forwards r if that is the call allowed.
func (c *conversation) forwardIfStill(ctx context.Context, r *request, allowed sdk.Call) (call sdk.Call, forwarded bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := context.Cause(ctx); err != nil {
		return call, false, err
	}
	if call, err = c.Folders.place(r.call); err != nil || !reflect.DeepEqual(call, allowed) {
		return call, false, err
	}
	delete(c.waiting, idKey(r.ID))
	c.forward(r.message)
	return call, true, nil
}

// check asks the checker, and meanwhile reports progress if the client gave a token.
func (c *conversation) check(ctx context.Context, r *request, call sdk.Call) (allowed bool, reason string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		allowed, reason = c.Checker.Check(ctx, call)
	}()
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return allowed, reason
		case <-ticker.C:
			if r.ticks++; idKey(r.progressToken) != "" && ctx.Err() == nil {
				c.client.send(progress(r.progressToken, r.ticks))
			}
		}
	}
}

func (c *conversation) deny(ctx context.Context, r *request, reason string) {
	c.mu.Lock()
	delete(c.waiting, idKey(r.ID))
	c.mu.Unlock()
	if !errors.Is(context.Cause(ctx), errCancelled) {
		c.client.send(denial(r, reason))
	}
}
