package judge

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/exception"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// lift returns those of a plugin's findings that no exception lifts, and notes the others.
//
// A plugin may stop at its first finding, or at some number of them. So once a path is lifted the
// plugin is asked again without it, and what it then finds counts too.
func (j *Judgement) lift(ctx context.Context, plugin *Plugin, findings []sdk.Finding) (standing []sdk.Finding, err error) {
	if len(findings) == 0 || len(j.config.Allow) == 0 || j.config.Governs(plugin.Name) || plugin.Overlay != "" {
		return findings, nil
	}
	call, rest, seen := exception.Live(j.Effects), *j.Effects, slices.Clone(findings)
	for {
		var paths []string
		for _, f := range findings {
			i := slices.IndexFunc(j.config.Allow, func(x config.Exception) bool {
				return call.LiftedBy(x, f) && (!x.WholeRule() || !j.ProjectGrades(f.Rule))
			})
			if i < 0 {
				standing = append(standing, f)
				continue
			}
			j.Lifted = append(j.Lifted, audit.Lifted{Plugin: plugin.Name, Rule: f.Rule, Reason: f.Reason, Exception: j.config.Allow[i].ID()})
			if f.Path != "" {
				paths = append(paths, f.Path)
			}
		}
		if len(paths) == 0 {
			return standing, nil
		}
		rest.Accesses = without(rest.Accesses, paths)
		input, _ := json.Marshal(&rest, jsontext.AllowInvalidUTF8(true)) // More than this has just been encoded.
		if findings, err = plugin.Check(ctx, input); err != nil {
			return standing, err
		}
		findings = slices.DeleteFunc(findings, func(f sdk.Finding) bool {
			return !plugin.counts(f.Rule) || slices.ContainsFunc(seen, func(old sdk.Finding) bool { return old.Rule == f.Rule && old.Path == f.Path })
		})
		seen = append(seen, findings...)
	}
}

// ProjectGrades reports whether a project's file grades a rule. Only an exception for a path or a command then lifts it.
func (j *Judgement) ProjectGrades(rule string) bool {
	return slices.ContainsFunc(j.Projects, func(file *project.File) bool { return file.Rules != nil && file.Rules.Grades[rule] != "" })
}

// without leaves out the accesses to these paths. Where one is a link, the access to its target stays.
func without(accesses []sdk.Access, paths []string) (rest []sdk.Access) {
	for _, a := range accesses {
		if slices.Contains(paths, a.Path) {
			a.Path = a.Resolved
		}
		if a.Path != "" && !slices.Contains(paths, a.Resolved) {
			rest = append(rest, a)
		}
	}
	return rest
}

// Liftable reports whether the call is stopped, and an exception could let it pass.
func (j *Judgement) Liftable() bool {
	return j.Verdict.Stops() && exception.Obstacle(j.Findings, j.config) == ""
}

// UseOnce lets a stopped call pass if an exception for this one call is waiting, which it uses up.
func (j *Judgement) UseOnce(waiting exception.OnceFolder) {
	if !j.Liftable() {
		return
	}
	id, used := waiting.Use(exception.Live(j.Effects), j.Findings)
	if !used {
		return
	}
	// Shadow plugins share the slices, so none is changed in place.
	findings, lifted := j.Findings, map[string]bool{}
	j.Finding, j.Findings, j.Lifted, j.Answers = Strictest(nil), nil, slices.Clone(j.Lifted), slices.Clone(j.Answers)
	for _, f := range findings {
		if lifted[f.Rule] = f.Verdict.Stops(); lifted[f.Rule] {
			j.Lifted = append(j.Lifted, audit.Lifted{Plugin: f.Plugin, Rule: f.Rule, Reason: f.Reason, Exception: id})
		} else {
			j.add(f.Plugin, f.Finding, true)
		}
	}
	for i, answer := range j.Answers {
		j.Answers[i].Findings = slices.DeleteFunc(slices.Clone(answer.Findings), func(f sdk.Finding) bool { return lifted[f.Rule] })
	}
}
