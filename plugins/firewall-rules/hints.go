package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// leaveOut gives the findings on files below a search or a copy one hint, which leaves out all those files.
func (j *judgement) leaveOut() {
	if len(j.exclusions) == 0 {
		return
	}
	const glob, placed = `"glob": "`, " before the names of the files"
	var all []string
	for _, exclusion := range j.exclusions {
		all = append(all, strings.TrimSuffix(exclusion, placed))
	}
	hint := "Leave such files out: add " + strings.Join(all, " ")
	switch first := j.exclusions[0]; {
	case strings.HasPrefix(first, glob): // the tool takes one glob, which may list several
		hint = "Leave such files out: set " + glob + strings.TrimSpace(j.e.Arg("glob")+" "+strings.NewReplacer(glob, "", `"`, "").Replace(strings.Join(all, " "))) + `"`
	case strings.HasSuffix(first, placed):
		hint += placed
	}
	for i, f := range j.findings {
		if slices.Contains(j.exclusions, f.Hint) {
			j.findings[i].Hint = hint
		}
	}
}

// finding words a rule's objection to one spelling of an access.
func (j *judgement) finding(rule sdk.Rule, a sdk.Access, path string) sdk.Finding {
	subject := path
	if path != a.Path {
		subject += " (reached by " + a.Path + ")"
	} else if a.Resolved != path {
		subject += note("which leads to ", a.Resolved)
	}
	f := rule.About(subject + note("in ", a.From))
	if f.Path = path; a.Exclude != "" {
		if f.Hint = a.Exclude; !slices.Contains(j.exclusions, a.Exclude) {
			j.exclusions = append(j.exclusions, a.Exclude)
		}
	}
	return f
}
