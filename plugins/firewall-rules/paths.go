package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// access judges each spelling by itself, so that excepting a link does not except its target.
func (j *judgement) access(a sdk.Access) {
	j.path(a, a.Path)
	if a.Resolved != a.Path && a.Resolved != "" {
		j.path(a, a.Resolved)
	}
}

// path reports the most direct objection first: to the path itself, to what is done, to what lies below.
func (j *judgement) path(a sdk.Access, path string) {
	var space [8]sdk.Hit
	// What is no folder may be a link, put where a folder is expected.
	hits := j.paths.AppendHits(space[:0], j.e, path, a.Changes() && (a.Recursive || !a.Dir))
	excepted := j.except != nil && len(j.except.AppendHits(nil, j.e, path, false)) > 0

	harmless := false
	for _, hit := range hits {
		rule := j.owners[hit.Pattern]
		spared := excepted && !rule.gate || harmless && (rule.ID == systemKernel || rule.ID == systemFolder)
		if hit.Depth >= 0 && !spared && rule.covers(target{a, j.e, path, hit.Depth}) {
			harmless = harmless || rule.ID == systemInfo
			j.add(finding(rule.Rule, a, path))
		}
	}
	if !excepted {
		j.destruction(a, path)
	}
	for _, hit := range hits {
		rule := j.owners[hit.Pattern]
		if hit.Depth < 0 && (rule.gate || !excepted) && rule.coversParent(target{a, j.e, path, hit.Depth}) {
			f := rule.About("below " + path)
			f.Path = path
			j.add(f)
		}
	}
}

func finding(rule sdk.Rule, a sdk.Access, path string) sdk.Finding {
	f := rule.At(path)
	if path != a.Path {
		f.Reason = rule.About(path + " (reached by " + a.Path + ")").Reason
	} else if a.Resolved != path && a.Resolved != "" {
		f.Reason = rule.About(path + " (which leads to " + a.Resolved + ")").Reason
	}
	if a.Exclude != "" {
		f.Hint = "Leave it out: add " + a.Exclude
	}
	return f
}

// coversParent reports whether a change to t, a parent of one of the rule's paths, breaks the rule.
func (r *pathRule) coversParent(t target) bool {
	switch {
	case !t.Recursive: // ln -s elsewhere .claude
		return r.gate && strings.HasPrefix(t.path[strings.LastIndexByte(t.path, '/')+1:], ".") && t.path != t.e.Workspace
	case r.gate && (t.Filtered || t.Op != sdk.Delete) && (isWorkspace(t.e, t.path) || isTemp(t.e, t.path)):
		return false // find . -name '*.pyc' -delete, with the gate's program built in the workspace
	case !r.parents && (t.e.InWorkspace(t.path) || inTemp(t.e, t.path)):
		return false // a project's own .config or .docker
	}
	return r.covers(t)
}

// destruction judges deletes, and recursive changes of owner or mode, by where they happen.
func (j *judgement) destruction(a sdk.Access, path string) {
	if a.Op != sdk.Delete && (!a.Attributes || !a.Recursive) {
		return
	}
	e := j.e
	whole := a.Recursive && !a.Filtered
	ours := e.InWorkspace(path) || inTemp(e, path) && (!whole || !isTemp(e, path) && !sdk.Within(e.Home, path))
	switch {
	case !ours && a.Op == sdk.Delete:
		j.add(finding(deleteOutside, a, path))
	case !ours:
		j.add(finding(attributesOutside, a, path))
	}
	if a.Op != sdk.Delete || a.Filtered {
		return
	}
	if whole && (isWorkspace(e, path) || sdk.Within(e.Workspace, path)) {
		j.add(finding(deleteWorkspace, a, path))
	}
	for _, history := range []string{"/.git", "/.git/objects"} {
		if end := len(path) - len(history); end > 0 && strings.EqualFold(path[end:], history) && isWorkspace(e, path[:end]) {
			j.add(finding(deleteHistory, a, path))
		}
	}
}

func same(a, b string) bool { return len(a) == len(b) && sdk.Within(a, b) }

func isWorkspace(e *sdk.Effects, path string) bool {
	return same(path, e.Workspace) || slices.ContainsFunc(e.Roots, func(root string) bool { return same(path, root) })
}

func isTemp(e *sdk.Effects, path string) bool {
	return slices.ContainsFunc(e.Temp, func(temp string) bool { return same(path, temp) })
}

// inTemp reports whether path is in a temp folder, and not in a home folder that was put there.
func inTemp(e *sdk.Effects, path string) bool {
	return slices.ContainsFunc(e.Temp, func(temp string) bool {
		return sdk.Within(path, temp) && (!sdk.Within(path, e.Home) || !sdk.Within(e.Home, temp))
	})
}
