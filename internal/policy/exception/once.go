package exception

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/redact"
)

// OnceLasts is how long an unused exception for one call is kept.
const OnceLasts = 15 * time.Minute

// OnceFolder holds the exceptions for one call, a file each, so that they outlast a restart.
type OnceFolder string

// OnceIn returns a state folder's.
func OnceIn(dir state.Dir) OnceFolder { return OnceFolder(dir.Join("once")) }

func (o OnceFolder) file(id string) string { return filepath.Join(string(o), id+".json") }

// Add lets the very call of a fix pass once. Adding it again only renews it.
func (o OnceFolder) Add(fix Fix) (Grant, error) {
	var rules []string
	for _, x := range fix.Exceptions {
		rules = append(rules, x.Rule)
	}
	rules = slices.Compact(slices.Sorted(slices.Values(rules)))
	x := config.Exception{Rule: rules[0], Command: fix.Call, Digest: fix.digest, Project: fix.Project}
	grant := Grant{ID: x.ID(), Scope: Once, Exception: x, MoreRules: rules[1:], Expires: time.Now().Add(OnceLasts).Round(time.Second)}
	grant.ID = "o" + grant.ID[1:] // The same entry may stand in config.toml.
	return grant, archive.WriteFile(o.file(grant.ID), []byte(redact.Encode(grant)))
}

// List returns those that are waiting, and removes those that have expired. One that cannot be read lifts nothing.
func (o OnceFolder) List() (grants []Grant) {
	entries, _ := os.ReadDir(string(o))
	for _, entry := range entries {
		var grant Grant
		name := filepath.Join(string(o), entry.Name())
		text, err := os.ReadFile(name)
		switch {
		case err != nil || json.Unmarshal(text, &grant, redact.Lenient()) != nil || name != o.file(grant.ID):
		case time.Now().Before(grant.Expires):
			grants = append(grants, grant)
		default:
			_ = os.Remove(name)
		}
	}
	return grants
}

// Remove withdraws a grant that List returned. Of callers that race, one succeeds.
func (o OnceFolder) Remove(grant Grant) error {
	removing.Lock()
	defer removing.Unlock()
	return os.Remove(o.file(grant.ID))
}

// removing is needed on systems where two removals of one file can both succeed.
var removing sync.Mutex

// Use uses up the grant that lifts all that stops a call, if there is one.
func (o OnceFolder) Use(c *Call, findings []audit.Finding) (id string, used bool) {
	for _, grant := range o.List() {
		stands := func(f audit.Finding) bool { return f.Verdict.Stops() && !slices.Contains(grant.Rules(), f.Rule) }
		if grant.Project == c.e.Workspace && !slices.ContainsFunc(findings, stands) && c.isCommand(grant.Exception) && o.Remove(grant) == nil {
			return grant.ID, true
		}
	}
	return "", false
}
