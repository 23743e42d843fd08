package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// access judges each spelling by itself, so that excepting a link does not except its target.
func (j *judgement) access(a sdk.Access) {
	if a.Op == sdk.Connect && a.From != "" {
		j.connect(a)
		return
	}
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
	hits = slices.DeleteFunc(hits, func(hit sdk.Hit) bool { return j.ordinary(a, path, hit) })
	excepted := j.except != nil && len(j.except.AppendHits(nil, j.e, path, false)) > 0

	harmless, named := false, false
	for _, hit := range hits {
		rule := j.owners[hit.Pattern]
		spared := excepted && !rule.gate || harmless && (rule.ID == systemKernel || rule.ID == systemFolder)
		if hit.Depth >= 0 && !spared && rule.covers(target{a, j.e, path, hit.Depth}) && !j.unseen(rule.ID, a) {
			harmless, named = harmless || rule.ID == systemInfo, true
			j.add(j.finding(rule.Rule, a, path))
		}
	}
	if !excepted && a.Purpose != sdk.OwnFile {
		j.destruction(a, path)
		if !named && path == a.Resolved && holdsSecret(j.e, a) && !j.unseen(secretContents.ID, a) {
			j.add(j.finding(secretContents, a, path))
		}
		if !named && a.Unsaved && path == a.Resolved && !isOurs(j.e, path) {
			j.add(j.finding(writeOutside, a, path))
		}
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
	ours := isOurs(e, path) || inTemp(e, path) && (!whole || !isTemp(e, path) && !sdk.Within(e.Home, path))
	switch {
	case !ours && a.New: // a running program removes what it made
	case !ours && a.Op == sdk.Delete:
		j.add(j.finding(deleteOutside, a, path))
	case !ours:
		j.add(j.finding(attributesOutside, a, path))
	}
	if a.Op != sdk.Delete || a.Filtered {
		return
	}
	if whole && (isWorkspace(e, path) || sdk.Within(e.Workspace, path)) {
		j.add(j.finding(deleteWorkspace, a, path))
	}
	for _, history := range []string{"/.git", "/.git/objects"} {
		if end := len(path) - len(history); end > 0 && strings.EqualFold(path[end:], history) && isWorkspace(e, path[:end]) {
			j.add(j.finding(deleteHistory, a, path))
		}
	}
}

func same(a, b string) bool { return len(a) == len(b) && sdk.Within(a, b) }

// isWorkspace reports whether path is the top of the workspace, its repository or a worktree.
func isWorkspace(e *sdk.Effects, path string) bool {
	isTop := func(top string) bool { return same(path, top) }
	return isTop(e.Workspace) || slices.ContainsFunc(e.Roots, isTop) || slices.ContainsFunc(e.Repository, isTop)
}

// isOurs reports whether the agent may change path as it may the workspace.
func isOurs(e *sdk.Effects, path string) bool {
	return e.InWorkspace(path) || slices.ContainsFunc(e.Repository, func(top string) bool { return sdk.Within(path, top) }) || isScratch(e, path)
}

// notes holds the agents' own plans and notes.
var notes = sdk.MustMatcher(
	"~/.claude/{plans,todos,projects/*/memory,agent-memory}/", "~/{.codex/memories,.gemini/tmp,.cursor/plans,.copilot/session-state}/",
)

// isScratch compares in the folder's own spelling too, since a [sdk.Matcher] takes more spellings than may be trusted.
func isScratch(e *sdk.Effects, path string) bool {
	return e.InCache(path) || sdk.Within(path, e.Home) && len(notes.AppendHits(nil, e, path, false)) > 0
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
