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

// editTools change a part of a file.
var editTools = []string{"Edit", "MultiEdit", "NotebookEdit", "apply_patch"}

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
		if lost, c.notKept = rules.Analyser.Lost(c.Call); c.notKept == nil {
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

func kindOf(tool string, lost effects.Lost) undo.Kind {
	switch {
	case !lost.Overwrites:
		return undo.Deleted
	case slices.Contains(editTools, tool) || strings.HasSuffix(tool, "__edit_file"):
		return undo.Edited
	}
	return undo.Overwritten
}
