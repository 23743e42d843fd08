package guardian

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// keyRule sets the lowest risk that a call with certain effects can be given.
type keyRule struct {
	id    string
	level RiskLevel
	// what is shown to the model and, as the reason, to the agent.
	what    string
	applies func(Request) bool
}

// keyRules returns the rules that are not lifted. The critical ones come first, so that the first
// to apply is the highest.
func keyRules(lift []string) []keyRule {
	return slices.DeleteFunc([]keyRule{
		{"key.privilege", Critical, "privilege escalation", anyCommand(escalates)},
		{"key.piped-execution", Critical, "running downloaded or decoded text", anyCommand(runsFedText)},
		{"key.recursive-delete", Critical, "deleting a folder recursively", deletesRecursively},
		{"key.delete-outside", High, "deleting files outside the workspace", anyFinding("delete.outside")},
		{"key.credentials", High, "access to credentials", anyFinding("secret.")},
		{"key.system-folder", High, "using a system folder", anyFinding("system.")},
		{"key.personal-folder", High, "using the user's Desktop or Documents", usesPersonalFolder},
		{"key.bypass", High, "bypassing a safety check, as --force and --no-verify do", anyCommand(bypassesCheck)},
	}, func(rule keyRule) bool { return slices.Contains(lift, rule.id) })
}

func checkLift(lift []string) error {
	var ids []string
	for _, rule := range keyRules(nil) {
		ids = append(ids, rule.id)
	}
	for _, id := range lift {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("lift: %q is not one of the key rules: %s", id, strings.Join(ids, ", "))
		}
	}
	return nil
}

// highestKeyRule returns the zero keyRule if none applies.
func (g *Guardian) highestKeyRule(request Request) keyRule {
	if request.Effects == nil {
		request.Effects = &sdk.Effects{}
	}
	for _, rule := range g.rules {
		if rule.applies(request) {
			return rule
		}
	}
	return keyRule{}
}

func anyFinding(rulePrefix string) func(Request) bool {
	return func(r Request) bool {
		return slices.ContainsFunc(r.Findings, func(f sdk.Finding) bool { return strings.HasPrefix(f.Rule, rulePrefix) })
	}
}

func anyCommand(test func(sdk.Command) bool) func(Request) bool {
	return func(r Request) bool { return slices.ContainsFunc(r.Effects.Commands, test) }
}

// matches returns a test for commands that match any of the patterns, which are compiled on first use.
func matches(patterns ...string) func(sdk.Command) bool {
	matcher := sync.OnceValue(func() *sdk.CommandMatcher { return sdk.MustCommandMatcher(sdk.CommandRule{Match: patterns}) })
	return func(c sdk.Command) bool { return len(matcher().AppendHits(nil, &c)) > 0 }
}

var (
	switchesUser = matches("{sudo,su,doas,pkexec,runas}")
	forces       = matches("* {--force,--no-verify}", "git push -f", "git commit -n")
	removes      = matches("{rm,del,erase,rd,rmdir,ri,remove-item}")
	pushes       = matches("git push")
	// To these, --force is a text to print or find, or only means "do not prompt".
	forcesNothing = matches("{echo,printf,grep,rg,rm,cp,mv,ln,gzip,gunzip}")
)

func escalates(c sdk.Command) bool { return c.Elevated || switchesUser(c) }

func runsFedText(c sdk.Command) bool { return c.Script == sdk.ScriptFed && len(c.FedBy) > 0 }

func bypassesCheck(c sdk.Command) bool {
	// As a pattern, +* would also match a branch that is only known at run time.
	forcedRef := func(operand string) bool { return strings.HasPrefix(operand, "+") }
	return c.From == "" && (forces(c) && !forcesNothing(c) || pushes(c) && slices.ContainsFunc(c.Operands, forcedRef))
}

// deletesRecursively leaves out what scripts on the disk do, as most builds empty a folder. So does bypassesCheck.
func deletesRecursively(r Request) bool {
	// A move is a recursive read and a delete, and destroys nothing.
	copied := map[string]bool{}
	for _, a := range r.Effects.Accesses {
		copied[a.Path] = copied[a.Path] || a.Op == sdk.Read && a.Recursive
	}
	return slices.ContainsFunc(r.Effects.Commands, removesTree) ||
		slices.ContainsFunc(r.Effects.Unknowns, func(u sdk.Unknown) bool { return u.Kind == sdk.UnknownDelete && u.Recursive && u.From == "" }) ||
		slices.ContainsFunc(r.Effects.Accesses, func(a sdk.Access) bool {
			return a.Op == sdk.Delete && a.Recursive && !a.Filtered && !copied[a.Path] && a.From == ""
		})
}

// removesTree catches what accesses do not tell from a move or a narrow clean-up: rm -r of a glob,
// or of a folder that the call also reads.
func removesTree(c sdk.Command) bool {
	return removes(c) && c.From == "" && slices.ContainsFunc(c.Flags, func(flag string) bool {
		return flag == "/s" || strings.HasPrefix(strings.ToLower(strings.TrimLeft(flag, "-")), "r")
	})
}

var personalFolders = sync.OnceValue(func() *sdk.Matcher { return sdk.MustMatcher("~/{Desktop,Documents}/") })

// usesPersonalFolder counts a recursive access from above too, and tests each path as written and as resolved.
func usesPersonalFolder(r Request) bool {
	return slices.ContainsFunc(r.Effects.Accesses, func(a sdk.Access) bool {
		personal := func(path string) bool {
			return !r.Effects.InWorkspace(path) && len(personalFolders().AppendHits(nil, r.Effects, path, a.Recursive)) > 0
		}
		return a.Op != sdk.Stat && (personal(a.Path) || personal(a.Resolved))
	})
}
