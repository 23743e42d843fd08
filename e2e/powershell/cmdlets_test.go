//go:build e2e

package powershell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/lang/powershell"
)

// description is what describe.ps1 found.
type description struct {
	ReadOnly []string
	Aliases  map[string]string
	Cmdlets  map[string][]struct {
		Names    []string
		Switch   bool
		Position int
	}
}

func describe(t *testing.T) (real description) {
	var names []string
	for all := range powershell.Signatures() {
		names = append(names, strings.Fields(all)[0])
	}
	ask(t, "describe.ps1", names, &real)
	return real
}

func TestVariablesAliasesAndParametersArePowerShells(t *testing.T) {
	t.Parallel()
	real := describe(t)
	if len(real.ReadOnly) < 10 || len(real.Cmdlets) < 50 {
		t.Fatalf("PowerShell described %d variables and %d cmdlets", len(real.ReadOnly), len(real.Cmdlets))
	}
	for _, name := range real.ReadOnly {
		if !slices.Contains(powershell.ReadOnly, strings.ToLower(name)) {
			t.Errorf("$%s is read-only", name)
		}
	}
	for all, params := range powershell.Signatures() {
		names := strings.Fields(all)
		for alias, cmdlet := range real.Aliases {
			if (cmdlet == names[0]) != slices.Contains(names, alias) {
				t.Errorf("%s: %s is an alias of %s", all, alias, cmdlet)
			}
		}
		compareParameters(t, real, names[0], strings.Fields(params))
	}
}

// compareParameters checks a signature. One that collects further arguments may leave parameters out.
// Ours may have more, since some exist only on Windows.
func compareParameters(t *testing.T, real description, cmdlet string, ours []string) {
	var positional []string
	for _, word := range ours {
		if strings.HasSuffix(word, "#") {
			positional = append(positional, word)
		}
	}
	for _, theirs := range real.Cmdlets[cmdlet] {
		at := slices.IndexFunc(ours, func(word string) bool { return strings.Split(strings.TrimRight(word, "#!"), "|")[0] == theirs.Names[0] })
		if at < 0 {
			if !slices.Contains(ours, "...") {
				t.Errorf("%s lacks -%s", cmdlet, theirs.Names[0])
			}
			continue
		}
		if strings.TrimRight(ours[at], "#!") != strings.Join(theirs.Names, "|") || strings.HasSuffix(ours[at], "!") != theirs.Switch {
			t.Errorf("%s has %s, where PowerShell has %+v", cmdlet, ours[at], theirs)
		}
		position := slices.Index(positional, ours[at])
		if position != max(theirs.Position, -1) && (position >= 0 || !slices.Contains(ours, "...") && theirs.Position >= len(positional)) {
			t.Errorf("%s has %s at position %d, and PowerShell at %d", cmdlet, ours[at], position, theirs.Position)
		}
	}
}
