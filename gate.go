package elfhost

import (
	"context"
	"sync"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/approve/inbound"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Gate is the three layers and the audit log. It follows changes to its state folder, and is
// safe for concurrent use. Make one with [Open].
type Gate struct {
	policy      *policy.Store // the firewall and the guardian, as the state folder configures them
	labels      *session.Labels
	permissions *permission.Manager
	roles       *permission.Roles
	limiter     *inbound.Limiter
	audit       audit.Sink
	log         *audit.Log  // nil if Options.Audit took its place
	copies      *undo.Store // nil outside the daemon

	// calls is read-locked by each call under way, so that Close leaves none unrecorded.
	calls sync.RWMutex
	close func() error
}

// Check decides a call and records the decision. It returns when the call is settled, which can
// take as long as a person does; cancelling ctx withdraws the request and denies.
func (g *Gate) Check(ctx context.Context, request Request) Decision {
	if err := checkNames(request.Tool, request.Session, request.Channel); err != nil {
		return g.Refuse(err)
	}
	g.calls.RLock()
	defer g.calls.RUnlock()
	c := check{Request: request}
	judgement, rules := g.judgeInSession(ctx, &c)
	c.firewall = judgement
	decision := g.leaveLabels(&c, g.decide(ctx, &c, rules))
	g.policy.Shadows.Add(rules.Rules, c.Call, judgement, c.Session, decision.letsThrough())
	if c.isRoutine(decision) {
		return decision
	}
	g.Record(c.event(decision))
	if g.log != nil { // `elfhost allow` finds the call there.
		return c.withAllowHint(decision)
	}
	return decision
}

// decide takes a call that the firewall has judged through the layers in order. The first to deny ends it.
func (g *Gate) decide(ctx context.Context, c *check, rules *policy.Generation) Decision {
	c.firewall.UseOnce(exception.OnceIn(rules.Loader.Dir))
	if c.firewall.Verdict == sdk.Deny {
		return c.byFirewall()
	} else if c.Observed != nil {
		return g.decideObserved(ctx, c)
	}

	safe := c.Safe || rules.Config.Tools[c.Tool].Safe
	c.review = rules.Guardian.Review(ctx, guardian.Request{
		Call: c.Call, Effects: c.firewall.Effects, Findings: c.firewall.Ungraded(), Session: c.Session, Safe: safe || permission.Safe(c.Tool),
	})
	if c.review.Verdict.Stricter(sdk.Ask) {
		return c.byGuardian()
	}

	c.permit = g.permitAndKeep(ctx, c, rules, permission.Request{
		Call: c.Call, Effects: c.firewall.Effects, Session: c.Session, Channel: c.Channel,
		Mode: permission.Stricter(rules.Config.Permission.Mode, c.Mode), Safe: safe,
		Asks: c.asks(), Opinion: c.opinion(), CanAsk: c.CanAsk,
	})
	return c.byPermission()
}

// Refuse denies, and records, a call that could not be read.
func (g *Gate) Refuse(cause error) Decision {
	g.calls.RLock()
	defer g.calls.RUnlock()
	c := check{firewall: judge.Refuse(cause)}
	g.Record(c.event(c.byFirewall()))
	return c.byFirewall()
}
