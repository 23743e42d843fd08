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

// decideLater has a request decided in the background.
func (p *proxy) decideLater(ctx context.Context, m *message) {
	r, err := parseRequest(m, p.name)
	if err != nil {
		p.client.send(failure(m.ID, codeInvalidParams, err))
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	alone, err := p.addWaiting(m, cancel)
	if err != nil {
		cancel(nil)
		p.client.send(failure(m.ID, codeInvalidRequest, err))
		return
	}
	p.deciding.Go(func() {
		defer cancel(nil)
		reason, denied := p.decide(ctx, r)
		if !denied {
			return
		}
		p.mu.Lock()
		delete(p.waiting, idKey(r.ID))
		p.mu.Unlock()
		if !errors.Is(context.Cause(ctx), errCancelled) {
			p.client.send(denial(r, reason))
		}
	})
	if alone {
		select {
		case <-ctx.Done():
		case <-time.After(keepOrder):
		}
	}
}

// addWaiting notes that a request waits, and reports whether it is the only one.
func (p *proxy) addWaiting(m *message, cancel context.CancelCauseFunc) (alone bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, taken := p.waiting[idKey(m.ID)]; taken {
		return false, errors.New("a request with this id is still waiting")
	}
	if len(p.waiting) >= maxWaiting {
		return false, fmt.Errorf("%d requests are waiting for a decision already; try again later", maxWaiting)
	}
	p.folders.addRoots(m)
	p.waiting[idKey(m.ID)] = cancel
	return len(p.waiting) == 1, nil
}

// decide forwards the request once it is allowed. If new roots or links have changed what it
// would reach while it waited, it is checked again.
func (p *proxy) decide(ctx context.Context, r *request) (reason string, denied bool) {
	var allowed sdk.Call
	for {
		call, forwarded, err := p.forwardIfUnchanged(ctx, r, allowed)
		if forwarded {
			return "", false
		}
		// A call that cannot be analysed is checked too, so that its denial is on record.
		if ctx.Err() == nil && !errors.Is(err, errTooManyFolders) {
			ok, text := p.checkWithProgress(ctx, r, call)
			if !ok && ctx.Err() == nil {
				return text, true
			}
			r.advice = text
		}
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return "elfhost denied this call: " + err.Error(), true
		}
		allowed = call
	}
}

// forwardIfUnchanged works out the call that r is now, and forwards r if that is the call allowed.
func (p *proxy) forwardIfUnchanged(ctx context.Context, r *request, allowed sdk.Call) (call sdk.Call, forwarded bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := context.Cause(ctx); err != nil {
		return call, false, err
	}
	if call, err = p.folders.locate(r.call); err != nil || !reflect.DeepEqual(call, allowed) {
		return call, false, err
	}
	delete(p.waiting, idKey(r.ID))
	if r.advice != "" {
		p.logger.Info(r.advice) // Not every result has a place for it.
		p.client.advice.owe(r.ID, r.advice)
	}
	p.forward(r.message)
	return call, true, nil
}

// checkWithProgress reports progress during a check, if the client gave a token.
func (p *proxy) checkWithProgress(ctx context.Context, r *request, call sdk.Call) (allowed bool, reason string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		allowed, reason = p.check(ctx, call)
	}()
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return allowed, reason
		case <-ticker.C:
			if r.ticks++; idKey(r.progressToken) != "" && ctx.Err() == nil {
				p.client.send(progress(r.progressToken, r.ticks))
			}
		}
	}
}
