package elfhost

import (
	"context"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// decideObserved settles a running program's system call that the firewall has not denied. There are
// thousands a second, so only a rule's ask goes further: no model, permission mode or copy for undo applies.
func (g *Gate) decideObserved(ctx context.Context, c *check) Decision {
	c.permit = g.permissions.Decide(ctx, permission.Request{
		Call: c.Call, Effects: c.firewall.Effects, Session: c.Session, Mode: permission.BypassPermissions, Asks: c.asks(),
	})
	return c.byPermission()
}

// isRoutine reports whether a call is a system call that no rule had anything to say about. Those are not recorded.
func (c *check) isRoutine(d Decision) bool {
	return c.Observed != nil && d.Verdict == sdk.Pass && len(c.firewall.Findings)+len(c.firewall.Lifted) == 0
}
