package judge

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// addFiles adds the findings of the rules that config.toml, the floors and the project state. They are judged
// whenever the built-in rules are, so that a release in shadow has its own tried by its copy of those.
func (j *Judgement) addFiles(c *config.Config) {
	for _, set := range c.RuleSets {
		j.addSet(c, set, j.Effects)
	}
	for _, file := range j.Projects {
		if file.Rules == nil {
			j.addUnusable(c, file)
		}
		for _, set := range file.Sets() {
			j.addSet(c, set, anchored(j.Effects, file))
		}
	}
}

func (j *Judgement) addSet(c *config.Config, set *ruleset.Set, e *sdk.Effects) {
	call := exception.Live(j.Effects)
	findings, err := set.Check(e, func(f sdk.Finding) bool {
		i := slices.IndexFunc(c.Allow, func(x config.Exception) bool { return call.LiftedBy(x, f) })
		if i < 0 || c.Governs(set.Source) {
			return false
		}
		j.Lifted = append(j.Lifted, audit.Lifted{Plugin: set.Source, Rule: f.Rule, Reason: f.Reason, Exception: c.Allow[i].ID()})
		return true
	})
	j.Answers = append(j.Answers, Answer{Plugin: set.Source, Findings: findings, Err: err})
	if err != nil {
		j.add(set.Source, failure(set.Source, err), true)
	}
	for _, finding := range findings {
		j.addGraded(c, set.Source, finding)
	}
}

// addGraded adds a finding as the config and the project grade it.
func (j *Judgement) addGraded(c *config.Config, plugin string, finding sdk.Finding) {
	var observed bool
	finding.Verdict, observed = grade(c, j.Projects, plugin, finding.Rule, finding.Verdict)
	j.add(plugin, finding, !observed || strings.HasPrefix(finding.Rule, gateRules) || inFloor(j.Effects, finding))
}

// Owns reports whether a finding is the plugin's, or that of a file which is judged along with it.
func (p *Plugin) Owns(f audit.Finding) bool {
	return f.Plugin == p.Name || p.Name == FirewallRules && slices.Contains([]string{config.LocalSource, config.FleetSource, config.SystemSource, config.ProjectFile}, f.Plugin)
}
