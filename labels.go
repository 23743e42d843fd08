package elfhost

import (
	"context"
	"fmt"

	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// judgeInSession runs the firewall on a call with its session's labels.
func (g *Gate) judgeInSession(ctx context.Context, c *check) (judge.Judgement, *policy.Generation) {
	held, err := g.labels.Get(c.Session)
	if err != nil {
		return judge.Refuse(fmt.Errorf("its session's labels cannot be read: %w", err)), g.policy.Current()
	}
	c.Labels = held.All()
	judgement, rules := g.policy.Judge(ctx, c.Call)
	judgement.Fit(held)
	return judgement, rules
}

// letsThrough counts an ask that goes to the caller, since the gate never hears the answer.
func (d Decision) letsThrough() bool { return d.Allowed() || d.Verdict == sdk.Ask }

// leaveLabels saves the labels of a call that is let through, or else denies it.
func (g *Gate) leaveLabels(c *check, d Decision) Decision {
	if !d.letsThrough() {
		return d
	}
	if err := g.labels.Leave(c.Session, c.firewall.Labels()); err != nil {
		c.firewall.Finding = judge.Refuse(fmt.Errorf("its labels cannot be saved: %w", err)).Finding
		return c.byFirewall()
	}
	return d
}
