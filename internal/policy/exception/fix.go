package exception

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxPaths is how many of one rule's paths get an entry each. Beyond it, one entry names the call.
const maxPaths = 8

// Fix is the narrowest way to let a stopped call pass, or why there is none.
type Fix struct {
	// Record is the number of the call's audit record, Call its masked text, and Project its workspace.
	Record  uint64 `json:"record,omitzero"`
	Call    string `json:"call,omitempty"`
	Project string `json:"project,omitempty"`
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

// Stops reports whether a verdict keeps a call from running unasked.
func Stops(verdict sdk.Verdict) bool { return verdict.Stricter(sdk.Pass) }

// Obstacle says which of a call's findings no exception can lift, and why. It is empty if all can be.
func Obstacle(findings []audit.Finding, c *config.Config) string {
	var causes []string
	for _, f := range findings {
		switch {
		case !Stops(f.Verdict):
		case strings.HasPrefix(f.Rule, "elfhost."):
			causes = append(causes, f.Rule+" says that the call could not be judged, which no exception lifts")
		case config.Protected(f.Rule):
			causes = append(causes, f.Rule+" protects elfhost itself, and is never lifted")
		case c.Governs(f.Plugin):
			causes = append(causes, f.Rule+" is the fleet's rule, which only a release can loosen")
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
	case len(fix.Findings) == 0 && Stops(d.Verdict):
		fix.None = fmt.Sprintf("the %s layer stopped it, and exceptions lift only the firewall's rules: %s", d.Layer, d.Reason)
	case fix.None == "" && r.Truncated:
		fix = Fix{Call: fix.Call, Findings: fix.Findings, None: "the call was too long to be recorded whole; `elfhost check --explain` prints its exception"}
	case fix.None == "":
		for _, scope := range []Scope{Once, Project, Always} {
			if scope != Project || fix.Project != "" {
				fix.Commands = append(fix.Commands, fmt.Sprintf("elfhost allow %d --%s", r.Seq, scope))
			}
		}
	}
	fix.Record = r.Seq
	return fix
}

// Fix returns the exceptions that together lift all of these findings.
func (c *Call) Fix(findings []audit.Finding, settings *config.Config) Fix {
	fix := Fix{None: Obstacle(findings, settings), Findings: slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool { return !Stops(f.Verdict) })}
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
		if x := c.narrowest(f.Finding, counts[f.Rule] > maxPaths); !Has(fix.Exceptions, x) {
			fix.Exceptions = append(fix.Exceptions, x)
		}
	}
	if fix.TOML = fix.Exceptions.TOML(); c.masked {
		fix.Note = "A credential in this call is masked, so the exception holds whichever credential stands in its place."
	}
	return fix
}

// Has reports whether an exception is among xs.
func Has(xs config.Exceptions, x config.Exception) bool {
	id := x.ID()
	return slices.ContainsFunc(xs, func(other config.Exception) bool { return other.ID() == id })
}

func (c *Call) narrowest(f sdk.Finding, many bool) config.Exception {
	label, digest := c.pinned()
	x := config.Exception{Rule: f.Rule, Command: label, Project: c.e.Workspace}
	if many || c.masked || !utf8.ValidString(f.Path) {
		x.Digest = digest // The paths cannot be spelled out.
		return x
	}
	if x.Access = c.access(f.Path); len(x.Access) > 0 {
		x.Path = f.Path
		// A program that reads a secret for one purpose can print it with other arguments.
		readsSecret := strings.HasPrefix(f.Rule, "secret.") && slices.ContainsFunc(x.Access, func(kind string) bool { return strings.HasSuffix(kind, "read") })
		if by := c.by(); by != "" && (by == c.e.Tool || !readsSecret) {
			x.By, x.Command = by, ""
			return x
		}
	}
	if c.scripted() || label != textOf(c.e) {
		x.Digest = digest
	}
	return x
}

// Scope says for how long, and where, an exception holds.
type Scope string

// The scopes.
const (
	Once    Scope = "once"
	Project Scope = "project"
	Always  Scope = "always"
)

// In returns the entries for config.toml that lift the stop in this scope.
func (f Fix) In(scope Scope) (config.Exceptions, error) {
	if scope == Project && f.Project == "" {
		return nil, errors.New("the call was made in no project; use --once or --always")
	}
	xs := slices.Clone(f.Exceptions)
	for i := range xs {
		if scope == Always {
			xs[i].Project = ""
		}
	}
	return xs, nil
}

// Log lists audit records.
type Log interface {
	List(context.Context, audit.Query) iter.Seq2[audit.Record, error]
}

// CanarySession is the session of the test calls that `elfhost doctor` makes.
const CanarySession = "elfhost-doctor"

// Find reads the record with this number or, for "last", that of the newest call that was stopped.
func Find(ctx context.Context, log Log, name string) (audit.Record, error) {
	q, missing := audit.Query{Newest: true, Brief: true}, errors.New("no call has been stopped yet")
	if name != "last" {
		seq, err := strconv.ParseUint(name, 10, 63)
		if err != nil || seq == 0 {
			return audit.Record{}, fmt.Errorf(`%q is not "last", a record's number or %s; `+"`elfhost audit list` gives the numbers", name, config.SystemInfo)
		}
		q.After, q.Before, missing = seq-1, seq+1, fmt.Errorf("the log has no record %d", seq)
	}
	for r, err := range log.List(ctx, q) {
		if err != nil {
			return r, err
		}
		if name != "last" || r.Decision != nil && Stops(r.Decision.Verdict) && r.Session != CanarySession {
			return audit.Parse(r.Raw)
		}
	}
	return audit.Record{}, missing
}
