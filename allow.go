package elfhost

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/permission"
)

// withAllowHint tells the agent how its user can lift a denial, where that would work and no person has said no.
func (c *check) withAllowHint(d Decision) Decision {
	unanswered := c.permit.Outcome == permission.TimedOut || c.permit.Outcome == permission.Unavailable
	if d.Allowed() || !c.firewall.Liftable() || !unanswered && (d.Layer != LayerFirewall || c.permit.Outcome != "") {
		return d
	}
	command := "`elfhost allow last --once`"
	another := func(f audit.Finding) bool { return f.Verdict.Stops() && f.Rule != config.SystemInfo }
	if !slices.ContainsFunc(c.firewall.Findings, another) && !c.firewall.ProjectGrades(config.SystemInfo) {
		command += " (or `elfhost allow " + config.SystemInfo + "`, for all such reads)"
	}
	d.Hint = strings.TrimSpace(d.Hint + " If this very call is needed, ask your user to run " + command + " in their own terminal, then repeat it unchanged.")
	return d
}
