package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The host's own findings, which no config re-grades.
const (
	RuleBadCall      = "elfhost.bad-call"
	RulePluginFailed = "elfhost.plugin-failed"
)

// gateRules starts the IDs of the rules that protect the gate. They hold while it only
// observes, or an agent could rewrite the policy before it is enforced.
const gateRules = "gate."

// Judgement is the firewall's decision on one call.
type Judgement struct {
	// Finding is the first of the strictest findings that stop the call. With none, its Verdict is Pass.
	audit.Finding
	// Findings holds every finding that the config leaves on, as graded.
	Findings []audit.Finding
	// Lifted holds the findings that exceptions set aside. They are in neither Findings nor Answers.
	Lifted []audit.Lifted
	// Observed says that findings were let pass because the firewall only observes.
	Observed bool
	// Answers holds what each plugin said, before grading.
	Answers []Answer
	// Effects is nil for a call that could not be analysed.
	Effects *sdk.Effects
	// Digests maps the name of each plugin in force to its digest. It is shared.
	Digests map[string]string
	// Watch is a short hash of the file names that those plugins watch.
	Watch string
	// Projects are the projects' own files that applied.
	Projects []*project.File

	config *config.Config
}

// Answer is what one plugin said.
type Answer struct {
	Plugin   string
	Findings []sdk.Finding
	Labels   []string
	Err      error
}

// Refuse is the judgement on a call that cannot be read or analysed.
func Refuse(cause error) Judgement {
	finding := audit.Finding{Finding: sdk.Finding{
		Verdict: sdk.Deny, Rule: RuleBadCall, Reason: "the call cannot be judged: " + cause.Error(),
	}}
	return Judgement{Finding: finding, Findings: []audit.Finding{finding}}
}

// Judge works out what a call would do and has every firewall plugin judge that.
func (r *Rules) Judge(ctx context.Context, call sdk.Call) Judgement {
	seen := disk.View{Disk: disk.Local{}}
	files := r.projectsOf(&seen, cmp.Or(call.Workspace, call.Cwd), call.Remote)
	analyser, err := r.analyserFor(files)
	if err != nil {
		return Refuse(err)
	}
	effects, err := analyser.AnalyseSeen(call, seen)
	if err != nil {
		return Refuse(err)
	}
	j := r.judge(ctx, effects, files, r.firewalls)
	if r.second != nil && j.Verdict != sdk.Deny {
		if second := r.second.Judge(ctx, call); second.Verdict.Stricter(j.Verdict) {
			return second
		}
	}
	return j
}

// JudgeEffects has some plugins judge effects that are already known.
func (r *Rules) JudgeEffects(ctx context.Context, effects *sdk.Effects, plugins ...*Plugin) Judgement {
	return r.judge(ctx, effects, r.projectsOf(&disk.View{Disk: disk.Local{}}, effects.Workspace, effects.Remote), plugins)
}

func (r *Rules) judge(ctx context.Context, effects *sdk.Effects, files []*project.File, plugins Plugins) Judgement {
	input, err := json.Marshal(effects, jsontext.AllowInvalidUTF8(true)) // File names need not be UTF-8.
	if err != nil {
		return Refuse(err)
	}
	j := Judgement{Effects: effects, Digests: r.digests, Watch: r.Watch, Answers: make([]Answer, len(plugins)), config: r.Config}
	j.Verdict, j.Projects = sdk.Pass, files
	for i, plugin := range plugins {
		answer, err := plugin.Answer(ctx, input)
		findings := answer.Findings
		if err == nil {
			findings, err = j.lift(ctx, plugin, findings)
		}
		j.Answers[i] = Answer{Plugin: plugin.Name, Findings: findings, Labels: answer.Labels, Err: err}
		if err != nil {
			j.add(plugin.Name, failure(plugin.Name, err), true)
		}
		for _, finding := range findings {
			j.addGraded(cmp.Or(plugin.Grader, r.Config), plugin.Name, finding)
		}
		if plugin.Name == FirewallRules {
			j.addFiles(cmp.Or(plugin.Grader, r.Config))
		}
	}
	j.Observed = j.Verdict == sdk.Pass && Strictest(j.Findings).Verdict.Stops()
	return j
}

func (j *Judgement) add(plugin string, finding sdk.Finding, enforced bool) {
	if finding.Verdict == sdk.Pass {
		return
	}
	graded := audit.Finding{Plugin: plugin, Finding: finding}
	j.Findings = append(j.Findings, graded)
	if enforced && finding.Verdict.Stops() && finding.Verdict.Stricter(j.Verdict) {
		j.Finding = graded
	}
}

func failure(plugin string, err error) sdk.Finding {
	return sdk.Finding{
		Verdict: sdk.Deny, Rule: RulePluginFailed,
		Reason: fmt.Sprintf("the plugin %s gave no verdict: %v", plugin, err),
		Hint:   "Tell the user: the plugin needs fixing, rolling back or removing.",
	}
}

// Asks returns the findings that need a person's yes.
func (j *Judgement) Asks() []sdk.Finding {
	if j.Verdict != sdk.Ask {
		return nil
	}
	var asks []sdk.Finding
	for _, finding := range j.Findings {
		if finding.Verdict.Stops() {
			asks = append(asks, finding.Finding)
		}
	}
	return asks
}

// Ungraded returns every plugin's findings, other than advice, as it gave them, whatever the config makes of them.
func (j *Judgement) Ungraded() (findings []sdk.Finding) {
	for _, answer := range j.Answers {
		findings = append(findings, answer.Findings...)
	}
	return slices.DeleteFunc(findings, func(f sdk.Finding) bool { return !f.Verdict.Stops() })
}

// Strictest returns the first of the strictest findings, enforced or not. With none, or only advice, it is a pass.
func Strictest(findings []audit.Finding) audit.Finding {
	worst := audit.Finding{Finding: sdk.Finding{Verdict: sdk.Pass}}
	for _, finding := range findings {
		if finding.Verdict.Stops() && finding.Verdict.Stricter(worst.Verdict) {
			worst = finding
		}
	}
	return worst
}

// AboutCommand reports whether a plugin objected to a command, rather than to a path.
func (j *Judgement) AboutCommand() bool {
	return j.Path == "" && j.Rule != RulePluginFailed && j.Effects != nil && len(j.Effects.Commands) > 0
}

// Alarming reports whether the gate itself is under attack or broken.
func (j *Judgement) Alarming() bool {
	return slices.ContainsFunc(j.Findings, func(f audit.Finding) bool {
		return f.Rule == RulePluginFailed || strings.HasPrefix(f.Rule, gateRules)
	})
}
