package exception

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// Scope says for how long, and where, an exception holds.
type Scope string

// The scopes.
const (
	Once    Scope = "once"
	Project Scope = "project"
	Always  Scope = "always"
)

// Scopes lists them from the narrowest to the widest.
func Scopes() []Scope { return []Scope{Once, Project, Always} }

// Grant is an exception in force.
type Grant struct {
	ID    string `json:"id"`
	Scope Scope  `json:"scope"`
	config.Exception
	// MoreRules are the further rules that an exception for one call lifts, and Expires is when it lapses.
	MoreRules []string  `json:"more_rules,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
}

// Grants lists entries of config.toml.
func Grants(xs config.Exceptions) (grants []Grant) {
	for _, x := range xs {
		grant := Grant{ID: x.ID(), Scope: Always, Exception: x}
		if x.Project != "" {
			grant.Scope = Project
		}
		grants = append(grants, grant)
	}
	return grants
}

// Rules returns all the rules that the grant lifts.
func (g Grant) Rules() []string { return append([]string{g.Rule}, g.MoreRules...) }

// Subject says in words what the grant lets through.
func (g Grant) Subject() string {
	var words []string
	if g.Path != "" {
		words = append(words, strings.Join(g.Access, ", "), g.Path)
	}
	switch {
	case g.By != "":
		words = append(words, "by", g.By)
	case g.Command != "":
		words = append(words, "in exactly:", g.Command)
	default:
		return "all that the rule stops"
	}
	return strings.TrimPrefix(strings.Join(words, " "), "in ")
}

// In returns the entries for config.toml that lift the stop in this scope.
func (f Fix) In(scope Scope) (config.Exceptions, error) {
	switch {
	case f.None != "":
		return nil, errors.New(f.None)
	case scope == Project && f.Project == "":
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

// Holds says in words when and where the grant holds.
func (g Grant) Holds() string {
	switch g.Scope {
	case Once:
		return "once, until " + g.Expires.Local().Format("15:04")
	case Project:
		return "in " + g.Project
	}
	return "always"
}

func (g Grant) String() string {
	return fmt.Sprintf("%s (%s, %s)", g.Subject(), strings.Join(g.Rules(), ", "), g.Holds())
}

// Event is the record of adding or revoking the grant. record, unless zero, is that of the stopped call.
func (g Grant) Event(kind audit.Type, actor string, record uint64) audit.Event {
	details := map[string]string{
		"exception": g.ID, "scope": string(g.Scope), "rule": strings.Join(g.Rules(), " "), "project": g.Project,
		"path": g.Path, "access": strings.Join(g.Access, ", "), "by": g.By, "command": g.Command,
	}
	if record > 0 {
		details["record"] = fmt.Sprint(record)
	}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	return audit.Event{Type: kind, Severity: audit.Warn, Actor: actor, Message: g.String(), Details: details}
}
