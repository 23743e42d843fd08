package elfhost

import (
	"context"
	"errors"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/daemon/engine"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Gate is the three layers and the audit log. It follows changes to its state folder, and is
// safe for concurrent use. Make one with [Open].
type Gate engine.Engine

// Check decides a call and records the decision. It returns when the call is settled, which can
// take as long as a person does; cancelling ctx withdraws the request and denies.
func (g *Gate) Check(ctx context.Context, request Request) Decision {
	g.engine().Enter()
	defer g.engine().Leave()
	c := check{Request: request}
	decision := g.decide(ctx, &c)
	g.engine().Audit().Record(c.event(decision))
	return decision
}

// decide runs the layers in order. The first to deny ends the call.
func (g *Gate) decide(ctx context.Context, c *check) Decision {
	if err := checkNames(c.Tool, c.Session, c.Channel); err != nil {
		c.Request, c.firewall = Request{}, policy.Refuse(err) // The names stay out of the record.
		return c.byFirewall()
	}
	rules, release, open := g.engine().Policy().Acquire()
	if !open {
		c.firewall = policy.Refuse(errors.New("the gate is closed"))
		return c.byFirewall()
	}
	// Plugins have budgets of their own, and a caller that leaves must not make one look broken.
	c.firewall = rules.Judge(context.WithoutCancel(ctx), c.Call)
	g.engine().Policy().Shadow(rules, c.Call, c.firewall, c.Session)
	release() // A wait for a model or a person must not keep replaced plugins alive.
	if c.firewall.Verdict == sdk.Deny {
		return c.byFirewall()
	}

	vouched := c.Safe || rules.Config.Tools[c.Tool].Safe
	c.review = rules.Guardian.Review(ctx, guardian.Request{
		Call: c.Call, Effects: c.firewall.Effects, Session: c.Session, Safe: vouched || permission.Safe(c.Tool),
	})
	if c.review.Verdict.Stricter(sdk.Ask) {
		return c.byGuardian()
	}

	c.permit = g.Permissions().Decide(ctx, permission.Request{
		Call: c.Call, Effects: c.firewall.Effects, Session: c.Session, Channel: c.Channel,
		Mode: permission.Stricter(rules.Config.Permission.Mode, c.Mode), Safe: vouched,
		Asks: c.asks(), Opinion: c.opinion(), CanAsk: c.CanAsk,
	})
	return c.byPermission()
}

func (g *Gate) engine() *engine.Engine { return (*engine.Engine)(g) }
