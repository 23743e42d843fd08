package exception

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxPaths is how many of one rule's paths get an entry each. Beyond it, one entry names the call.
const maxPaths = 8

// Fix is the narrowest way to let a stopped call pass, or why there is none.
type Fix struct {
	// Record and Time are those of the call's audit record, Call is its masked text, and Project its workspace.
	Record  uint64    `json:"record,omitzero"`
	Time    time.Time `json:"time,omitzero"`
	Call    string    `json:"call,omitempty"`
	Project string    `json:"project,omitempty"`
	// Findings are the firewall's objections.
	Findings []audit.Finding `json:"findings,omitempty"`
	// Commands are what to type, from the narrowest scope to the widest.
	Commands []string `json:"commands,omitempty"`
	// Exceptions are what --project adds, and TOML is the same for config.toml. For --always they name no project.
	Exceptions config.Exceptions `json:"exceptions,omitempty"`
	TOML       string            `json:"toml,omitempty"`
	// Note is what to know before allowing the call.
	Note string `json:"note,omitempty"`
	// None says why there is no fix.
	None string `json:"none,omitempty"`

	digest string
}

// Obstacle says which of a call's findings no exception can lift, and why. It is empty if all can be.
func Obstacle(findings []audit.Finding, c *config.Config) string {
	var causes []string
	for _, f := range findings {
		switch {
		case !f.Verdict.Stops():
		case strings.HasPrefix(f.Rule, "elfhost."):
			causes = append(causes, f.Rule+" says that the call could not be judged, which no exception lifts")
		case config.Protected(f.Rule):
			causes = append(causes, f.Rule+" protects elfhost itself, and is never lifted")
		case c.Governs(f.Plugin):
			floor := c.Governor(f.Plugin)
			causes = append(causes, fmt.Sprintf("%s is %s's rule, which only %s can loosen", f.Rule, floor.Title, floor.Who))
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(causes))), "; ")
}

// ForRecord returns the fix for a recorded call, under the config in force.
func ForRecord(r audit.Record, c *config.Config) Fix {
	if r.Decision == nil {
		return Fix{Record: r.Seq, None: "it is not the record of a call"}
	}
	call := &Call{e: r.Effects, recorded: r.Effects, masked: r.EffectsMasked}
	fix := call.Fix(r.Decision.Findings, c)
	switch d := r.Decision; {
	case len(fix.Findings) == 0 && d.Verdict.Stops():
		fix.None = fmt.Sprintf("the %s layer stopped it, and exceptions lift only the firewall's rules: %s", d.Layer, d.Reason)
	case fix.None == "" && r.Truncated:
		fix = Fix{Call: fix.Call, Findings: fix.Findings, None: "the call was too long to be recorded whole; `elfhost check --explain` prints its exception"}
	case fix.None == "":
		for _, scope := range Scopes() {
			if scope != Project || fix.Project != "" {
				fix.Commands = append(fix.Commands, fmt.Sprintf("elfhost allow %d --%s", r.Seq, scope))
			}
		}
	}
	fix.Record, fix.Time = r.Seq, r.Time
	return fix
}

// ForRule returns the fix that lifts a whole rule. Only the one on harmless system reads has one.
func ForRule(rule, project string, scope Scope, c *config.Config) Fix {
	fix := Fix{Project: project, Exceptions: config.Exceptions{{Rule: rule, Project: project}}}
	fix.None = Obstacle([]audit.Finding{{Plugin: config.FirewallRules, Finding: sdk.Finding{Verdict: sdk.Deny, Rule: rule}}}, c)
	if rule != config.SystemInfo || scope == Once {
		fix.None = "only " + config.SystemInfo + " can be allowed as a whole, with --project or --always; `elfhost allow last` lifts one stop"
	}
	return fix
}

// Fix returns the exceptions that together lift all of these findings.
func (c *Call) Fix(findings []audit.Finding, settings *config.Config) Fix {
	fix := Fix{None: Obstacle(findings, settings), Findings: slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool { return !f.Verdict.Stops() })}
	if c.e != nil {
		fix.Project = c.e.Workspace
		fix.Call, fix.digest = c.pinned()
	}
	if fix.None == "" && (len(fix.Findings) == 0 || c.e == nil) {
		fix.None = "no rule stopped it"
	}
	if fix.None != "" {
		return fix
	}
	counts := map[string]int{}
	for _, f := range fix.Findings {
		counts[f.Rule]++
	}
	for _, f := range fix.Findings {
		if x := c.narrowest(f.Finding, counts[f.Rule] > maxPaths); !fix.Exceptions.Has(x) {
			fix.Exceptions = append(fix.Exceptions, x)
		}
	}
	if fix.TOML = fix.Exceptions.TOML(); c.masked {
		fix.Note = "A credential in this call is masked, so the exception holds whichever credential stands in its place."
	}
	return fix
}

func (c *Call) narrowest(f sdk.Finding, many bool) config.Exception {
	label, digest := c.pinned()
	x := config.Exception{Rule: f.Rule, Command: label, Project: c.e.Workspace}
	// RuneError finds bytes that are not UTF-8, and also the mark that a record has in their place.
	if many || c.masked || strings.ContainsRune(f.Path, utf8.RuneError) {
		x.Digest = digest // The paths cannot be spelled out.
		return x
	}
	if x.Access = c.access(f.Path); len(x.Access) > 0 {
		x.Path = f.Path
		// A program that reads a secret for one purpose can print it with other arguments.
		readsSecret := strings.HasPrefix(f.Rule, "secret.") && slices.ContainsFunc(x.Access, func(kind string) bool { return strings.HasSuffix(kind, "read") })
		// While a file is missing, adding to it looks the same as overwriting it.
		makesFile := slices.ContainsFunc(c.e.Accesses, func(a sdk.Access) bool { return a.New && (a.Path == f.Path || a.Resolved == f.Path) })
		if by := c.by(); by != "" && (by == c.e.Tool || !readsSecret && !makesFile) {
			x.By, x.Command = by, ""
			return x
		}
	}
	if c.scripted() || label != textOf(c.e) {
		x.Digest = digest
	}
	return x
}
