package doctor

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/policy/config"
)

// switchedOff names the rules that stop nothing. Without those that protect the gate, an agent could lift the rest.
func switchedOff(rules []string, file string) (results []Result) {
	var protecting, others []string
	for _, rule := range rules {
		if config.Protected(rule) {
			protecting = append(protecting, rule)
		} else if rule != config.SystemInfo {
			others = append(others, rule)
		}
	}
	remove := "remove them from [rules] in " + file
	if len(protecting) > 0 {
		results = append(results, Result{Fail, "rules", "switched off, so an agent can weaken the gate: " + strings.Join(protecting, ", "), remove})
	}
	if len(others) > 0 {
		results = append(results, Result{Warn, "rules", "switched off: " + strings.Join(others, ", "), remove + ", and lift single stops with `elfhost allow last`"})
	}
	if slices.Contains(rules, config.SystemInfo) {
		results = append(results, Result{OK, "rules", config.SystemInfo + " is switched off, so harmless system reads pass", ""})
	}
	return results
}
