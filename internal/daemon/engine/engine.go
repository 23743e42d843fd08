// Package engine opens, holds and closes the parts of a Gate. The root package's Gate is an
// Engine under another name, so the daemon can reach these parts without their being public.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/approve/inbound"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Options configures an Engine.
type Options struct {
	state.Place
	Logger hclog.Logger
	// Audit takes the place of the log in the state folder.
	Audit audit.Sink
}

// Engine holds the parts of a Gate.
type Engine struct {
	policy      *policy.Store
	permissions *permission.Manager
	roles       *permission.Roles
	limiter     *inbound.Limiter
	sink        audit.Sink
	log         *audit.Log

	// calls is read-locked by each call under way, so that Close leaves none unrecorded.
	calls sync.RWMutex
	close func() error
}

// Open starts the parts, the audit log first, so that it hears of the others.
func Open(ctx context.Context, options Options) (_ *Engine, err error) {
	logger := cmp.Or(options.Logger, hclog.NewNullLogger())
	if err := options.Dir.Create(); err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	e := &Engine{sink: options.Audit, limiter: inbound.NewLimiter(inbound.DefaultRate)}
	e.close = sync.OnceValue(e.closeParts)
	defer func() {
		if err != nil {
			err = errors.Join(err, e.Close())
		}
	}()
	if e.sink == nil {
		if e.log, err = audit.Open(options.Dir.Audit(), audit.Options{Logger: logger.Named("audit")}); err != nil {
			return nil, err
		}
		e.sink = e.log
	}
	if e.roles, err = permission.OpenRoles(options.Dir.Users(), e.sink); err != nil {
		return nil, err
	}
	e.permissions = permission.NewManager(permission.Options{ParseReply: e.parseReply, Roles: e.roles, Audit: e.sink, Logger: logger})
	if e.policy, err = policy.Open(ctx, policy.Options{Place: options.Place, Logger: logger, Audit: e.sink, Replies: true}, e.apply); err != nil {
		return nil, err
	}
	return e, nil
}

// apply passes a new config to the parts that outlive it.
func (e *Engine) apply(c *config.Config) {
	e.limiter.SetRate(c.Inbound.Rate)
	e.permissions.SetTimeout(c.Permission.Timeout.Duration)
	if e.log != nil {
		e.log.SetRetention(c.Audit.MaxAge.Duration, c.Audit.MaxSize.Bytes)
	}
}

func (e *Engine) parseReply(ctx context.Context, text string) sdk.Reply {
	rules, release, open := e.policy.Acquire()
	defer release()
	if !open {
		return sdk.ReplyNone
	}
	return rules.ParseReply(ctx, text)
}

// Policy holds the rules in force.
func (e *Engine) Policy() *policy.Store { return e.policy }

// Permissions holds the pending requests.
func (e *Engine) Permissions() *permission.Manager { return e.permissions }

// Roles holds the chat users.
func (e *Engine) Roles() *permission.Roles { return e.roles }

// Limiter holds what each chat user has sent lately.
func (e *Engine) Limiter() *inbound.Limiter { return e.limiter }

// Audit receives every event.
func (e *Engine) Audit() audit.Sink { return e.sink }

// Log is the audit log, or nil if Options.Audit took its place.
func (e *Engine) Log() *audit.Log { return e.log }

// Guardian returns the guardian in force. A nil one is off.
func (e *Engine) Guardian() *guardian.Guardian {
	rules, release, open := e.policy.Acquire()
	defer release()
	if !open {
		return nil
	}
	return rules.Guardian
}

// Enter marks the start of a call, and Leave its end. Close waits for the calls under way.
func (e *Engine) Enter() { e.calls.RLock() }

// Leave ends what Enter began.
func (e *Engine) Leave() { e.calls.RUnlock() }

// EndSession clears what every layer remembers of a session.
func (e *Engine) EndSession(session string) {
	e.permissions.EndSession(session)
	e.Guardian().EndSession(session)
}

// Close denies what is pending, waits for the calls under way and flushes the log.
func (e *Engine) Close() error { return e.close() }

func (e *Engine) closeParts() (err error) {
	if e.permissions != nil {
		e.permissions.Close()
	}
	e.calls.Lock()
	defer e.calls.Unlock()
	if e.policy != nil {
		err = e.policy.Close()
	}
	if e.log != nil {
		err = errors.Join(err, e.log.Close())
	}
	return err
}
