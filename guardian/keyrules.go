package guardian

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// keyRule sets the lowest risk that a call with certain effects can be given.
type keyRule struct {
	id    string
	level RiskLevel
	// what is shown to the model and, as the reason, to the agent.
	what    string
	applies func(*sdk.Effects) bool
}

// keyRules lists the critical rules first, so that the first to apply is the floor.
func keyRules() []keyRule {
	return []keyRule{
		{"key.privilege", Critical, "privilege escalation", anyCommand(escalates)},
		{"key.piped-execution", Critical, "running downloaded or decoded text", anyCommand(runsFedText)},
		{"key.recursive-delete", Critical, "deleting a folder recursively", deletesRecursively},
		{"key.delete-outside", High, "deleting files outside the workspace", anyAccess(deletesOutside)},
		{"key.credentials", High, "access to credentials", touchesCredentials},
		{"key.system-folder", High, "using a system folder", anyAccess(usesSystemFolder)},
		{"key.personal-folder", High, "using the user's Desktop or Documents", anyAccess(usesPersonalFolder)},
		{"key.bypass", High, "bypassing a safety check, as --force and --no-verify do", anyCommand(bypassesCheck)},
	}
}

func keyRulesWithout(lift []string) []keyRule {
	return slices.DeleteFunc(keyRules(), func(rule keyRule) bool { return slices.Contains(lift, rule.id) })
}

func checkLift(lift []string) error {
	var ids []string
	for _, rule := range keyRules() {
		ids = append(ids, rule.id)
	}
	for _, id := range lift {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("lift: %q is not one of the key rules: %s", id, strings.Join(ids, ", "))
		}
	}
	return nil
}

// floor returns the highest key rule that applies, or the zero keyRule.
func (g *Guardian) floor(effects *sdk.Effects) keyRule {
	for _, rule := range g.rules {
		if effects != nil && rule.applies(effects) {
			return rule
		}
	}
	return keyRule{}
}

func anyCommand(test func(sdk.Command) bool) func(*sdk.Effects) bool {
	return func(effects *sdk.Effects) bool { return slices.ContainsFunc(effects.Commands, test) }
}

func escalates(c sdk.Command) bool {
	return c.Elevated || oneOf(c.Program, "sudo su doas pkexec runas")
}

func runsFedText(c sdk.Command) bool { return c.Script == sdk.ScriptFed && len(c.FedBy) > 0 }

func bypassesCheck(c sdk.Command) bool {
	// To these, --force is a text to print or find, or only means "do not prompt".
	if oneOf(c.Program, "echo printf grep rg rm cp mv ln gzip gunzip") {
		return false
	}
	git := func(subcommand string) bool { return c.Program == "git" && slices.Contains(c.Argv, subcommand) }
	return hasOption(c, func(option string) bool {
		return oneOf(option, "--force --force=true --no-verify") ||
			(git("push") && (shortFlag(option, 'f') || strings.HasPrefix(option, "+"))) ||
			(git("commit") && shortFlag(option, 'n'))
	})
}

func deletesRecursively(effects *sdk.Effects) bool {
	// A move is a recursive read and a delete, and destroys nothing.
	copied := map[string]bool{}
	for _, a := range effects.Accesses {
		if a.Op == sdk.Read && a.Recursive {
			copied[a.Path] = true
		}
	}
	return slices.ContainsFunc(effects.Commands, removesTree) ||
		slices.ContainsFunc(effects.Unknowns, func(u sdk.Unknown) bool { return u.Kind == sdk.UnknownDelete && u.Recursive }) ||
		slices.ContainsFunc(effects.Accesses, func(a sdk.Access) bool {
			return a.Op == sdk.Delete && a.Recursive && !a.Filtered && !copied[a.Path]
		})
}

// removesTree catches what accesses do not tell from a move or a narrow clean-up: rm -r of a glob,
// or of a folder that the call also reads.
func removesTree(c sdk.Command) bool {
	return oneOf(c.Program, "rm del erase rd rmdir ri remove-item") && hasOption(c, func(option string) bool {
		option = strings.ToLower(option)
		if c.Program == "rm" && option != "-force" {
			return shortFlag(option, 'r') || strings.HasPrefix(option, "--r")
		}
		return option == "/s" || strings.HasPrefix(option, "-r")
	})
}

// hasOption tests the arguments that come before "--".
func hasOption(c sdk.Command, test func(string) bool) bool {
	options := c.Argv
	if end := slices.Index(options, "--"); end >= 0 {
		options = options[:end]
	}
	return slices.ContainsFunc(options, test)
}

// shortFlag finds a letter in a group such as -rf. In git's -mtext and -uno, the rest is a value.
func shortFlag(option string, letter rune) bool {
	group, ok := strings.CutPrefix(option, "-")
	group, _, _ = strings.Cut(group, "m")
	return ok && !strings.HasPrefix(group, "-") && !strings.HasPrefix(group, "uno") && strings.ContainsRune(group, letter)
}

func oneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
