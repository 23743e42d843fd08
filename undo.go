package elfhost

import (
	"context"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ruleNotKept asks about a call whose losses cannot be copied.
const ruleNotKept = "undo.not-kept"

// KeepCopies is for elfhost's daemon, which calls it before the first check. Its argument's type
// is internal, and can change in any release.
func (g *Gate) KeepCopies(store *undo.Store) { g.copies = store }

// permitAndKeep runs the third layer, and copies what the call would destroy unless it is denied.
// An ask that is handed to the caller gets copies too, since the gate never hears the yes.
func (g *Gate) permitAndKeep(ctx context.Context, c *check, rules *policy.Generation, request permission.Request) permission.Result {
	if g.copies == nil || !rules.Config.Undo.Keeps() || c.firewall.Effects == nil || !effects.MayLose(c.firewall.Effects) {
		return g.permissions.Decide(ctx, request)
	}
	limits, mayAsk := rules.Config.Undo.Limits(), !rules.Config.Firewall.Observe
	var lost effects.Lost
	look := func() {
		if lost, c.notKept = g.lostBy(c, rules); c.notKept == nil {
			c.notKept = undo.Fits(lost.Paths, limits)
		}
	}
	// A failure that shows only while copying takes a second round, in which a person is told of it.
	for look(); ; {
		if c.notKept != nil && mayAsk {
			c.noUndo = sdk.Finding{
				Verdict: sdk.Ask, Rule: ruleNotKept, Reason: "this cannot be undone, since no copies can be kept: " + c.notKept.Error(),
				Hint: "Ask the user, who can approve it or change [undo] in config.toml.",
			}
			request.Asks = c.asks()
		}
		result := g.permissions.Decide(ctx, request)
		if result.Verdict.Stricter(sdk.Ask) {
			return result
		} else if result.Outcome == permission.Granted || result.Outcome == permission.Remembered {
			look() // The files may have changed while the person decided.
		}
		if c.notKept == nil {
			c.kept, c.notKept = g.copies.Keep(lost.Paths, kindOf(c.Tool, lost), limits)
		}
		if c.notKept == nil || !mayAsk || c.noUndo.Rule != "" {
			return result
		}
	}
}

// lostBy does not ask git again about a file that is being edited: in a large repository that costs far more than a copy.
func (g *Gate) lostBy(c *check, rules *policy.Generation) (effects.Lost, error) {
	if accesses := c.firewall.Effects.Accesses; isEdit(c.Tool) && len(accesses) == 1 && accesses[0].Replaces && g.copies.BeingEdited(accesses[0].Resolved) {
		return effects.Lost{Paths: []string{accesses[0].Resolved}, Overwrites: true}, nil
	}
	return rules.Analyser.Lost(c.Call)
}

// isEdit reports whether a tool changes only a part of a file.
func isEdit(tool string) bool {
	return slices.Contains([]string{"Edit", "MultiEdit", "NotebookEdit", "apply_patch"}, tool) || strings.HasSuffix(tool, "__edit_file")
}

func kindOf(tool string, lost effects.Lost) undo.Kind {
	switch {
	case !lost.Overwrites:
		return undo.Deleted
	case isEdit(tool):
		return undo.Edited
	}
	return undo.Overwritten
}
