package task

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

// maxWorkspaceFile bounds pnpm's list of members.
const maxWorkspaceFile = 256 << 10

// Members returns the packages of the workspace around Dir that the selectors name, by name or by folder.
// No selector, or one that follows dependencies or history, selects them all.
func (project Project) Members(selectors []string) (selected []Project) {
	p := newPlanner(project)
	top, patterns := p.workspace()
	for _, pattern := range patterns {
		pattern = strings.TrimSuffix(pattern, "/")
		for _, depth := range []string{"*", "*/*", "*/*/*"} {
			files, _ := p.Glob(top, strings.ReplaceAll(pattern, "**", depth)+"/package.json")
			for _, file := range files {
				member := project
				member.Dir = path.Dir(resolve(top, file))
				selects := func(selector string) bool {
					name := textOf(members(p.readManifest(resolve(top, file)).root)["name"])
					return isUnknown(selector) || strings.ContainsAny(selector, "!{[") || strings.Contains(selector, "...") || name == "" ||
						wildcard.Match(selector, name) || selector == path.Base(name) || wildcard.Match(resolve(p.Dir, selector)+"/*", member.Dir+"/")
				}
				if !strings.Contains(file, "node_modules/") && p.first(member.Dir) && (selectors == nil || slices.ContainsFunc(selectors, selects)) {
					selected = append(selected, member)
				}
			}
		}
	}
	if patterns == nil {
		return []Project{project}
	}
	return selected
}

// workspace returns the nearest folder that lists members, and its patterns for their folders.
func (p *planner) workspace() (top string, patterns []string) {
	for top = path.Clean(p.Dir); ; top = path.Dir(top) {
		var pnpm struct{ Packages []string }
		if text, _ := p.read(path.Join(top, "pnpm-workspace.yaml")); len(text) <= maxWorkspaceFile && yaml.Unmarshal([]byte(text), &pnpm) == nil {
			patterns = pnpm.Packages
		}
		listed := members(p.readManifest(path.Join(top, "package.json")).root)["workspaces"]
		for _, pattern := range append(elements(members(listed)["packages"]), elements(listed)...) {
			if textOf(pattern) != "" {
				patterns = append(patterns, textOf(pattern))
			}
		}
		if patterns != nil || top == path.Dir(top) {
			return top, patterns
		}
	}
}
