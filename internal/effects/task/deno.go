package task

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// Deno plans "deno task NAME ARGS". file is the value of --config, or "" for the nearest
// deno.json. A name that is not a task may be a script of package.json.
func (project Project) Deno(file, name string, args []string) Plan {
	p := newPlanner(project)
	if file != "" {
		file = resolve(p.Dir, file)
	} else {
		file = p.find("deno.json", "deno.jsonc")
	}
	var config manifest
	if file != "" {
		config = p.readManifest(file)
	}
	tasks, done := members(members(config.root)["tasks"]), map[string]bool{}
	scripts := sync.OnceValue(p.readPackage)
	var run func(name string, args []string) bool
	run = func(name string, args []string) (found bool) {
		task, exists := tasks[name]
		switch {
		case !exists && strings.Contains(name, "*"):
			for _, match := range p.matching("^"+strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*")+"$", tasks) {
				found = run(match, args)
			}
			return found
		case !exists:
			return scripts().runWithHooks(ScriptCall{Manager: Bun, Name: name, Args: args})
		case done[name] || !p.enter():
			return true
		}
		defer p.leave()
		done[name] = true
		if fields := members(task); len(fields) > 0 {
			for _, dependency := range elements(fields["dependencies"]) {
				if dependency.Value != nil {
					run(textOf(dependency), nil)
				}
			}
			task = fields["command"]
		}
		if p.at = config.position(task); textOf(task) != "" {
			p.step(textOf(task)+quote(args...), path.Dir(file), nil)
		}
		return true
	}
	p.plan.Found = p.knownName(name) && run(name, args)
	return p.plan
}
