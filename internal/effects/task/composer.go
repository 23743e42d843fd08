package task

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// composerEvents returns the scripts that one of Composer's own commands runs.
func composerEvents(command string) string {
	const autoload = " pre-autoload-dump post-autoload-dump "
	switch command {
	case "install", "i": // with no lock file it updates
		return "pre-install-cmd pre-update-cmd" + autoload + "post-update-cmd post-install-cmd"
	case "update", "u", "upgrade", "require", "r", "remove", "rm", "uninstall":
		return "pre-update-cmd" + autoload + "post-update-cmd"
	case "dump-autoload", "dumpautoload", "reinstall":
		return autoload
	case "status", "archive":
		return "pre-" + command + "-cmd post-" + command + "-cmd"
	}
	return ""
}

// Composer plans "composer NAME ARGS", where NAME is a script or a command such as "install" that
// runs scripts. Found says whether any script exists for it.
func (project Project) Composer(name string, args []string) Plan {
	c := composer{planner: newPlanner(project), running: map[string]bool{}}
	file := c.find("composer.json")
	if other := c.Env["COMPOSER"]; other != "" {
		file = resolve(c.Dir, other)
	}
	if file == "" || !c.knownName(name) {
		return c.plan
	}
	c.manifest = c.readManifest(file)
	c.scripts = members(members(c.root)["scripts"])
	c.run("init", "")
	c.run("pre-command-run", "")
	for event := range strings.FieldsSeq(composerEvents(name)) {
		c.plan.Found = c.run(event, "") || c.plan.Found
	}
	c.plan.Found = c.run(name, quote(args...)) || c.plan.Found
	return c.plan
}

type composer struct {
	*planner
	manifest
	scripts map[string]hujson.Value
	running map[string]bool
	// env is what @putenv has set.
	env map[string]string
}

// run reports whether the script exists. args is shell code.
func (c *composer) run(name, args string) bool {
	script, exists := c.scripts[name]
	if !exists || c.running[name] || !c.enter() {
		return exists
	}
	defer c.leave()
	c.running[name] = true
	defer delete(c.running, name)
	// Symfony's auto-scripts are an object, from each command to what runs it.
	commands := members(script)
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		c.at = c.position(commands[command])
		runner := map[string]string{"symfony-cmd": "php bin/console ", "php-script": "php "}[textOf(commands[command])]
		c.step(runner+command, path.Dir(c.file), c.env)
	}
	for _, line := range elements(script) {
		if c.at = c.position(line); c.spend(len(textOf(line)) + len(args)) {
			c.line(textOf(line), args)
		}
	}
	return true
}

func (c *composer) line(code, args string) {
	first, rest, _ := strings.Cut(code, " ")
	if code == "" || first == `Composer\Config::disableProcessTimeout` {
		return
	}
	if first == "@putenv" {
		env := map[string]string{}
		if c.spend(stepWork * len(c.env)) {
			maps.Copy(env, c.env)
		}
		name, value, _ := strings.Cut(rest, "=")
		env[name], c.env = value, env
		return
	}
	if rest == "" && strings.Contains(first, "::") && first[0] != '@' { // a static method
		c.step("php -r"+quote(first+"();"), path.Dir(c.file), c.env)
		return
	}
	if before, after, found := strings.Cut(code, " @no_additional_args"); found {
		code = before + after
	} else if before, after, found = strings.Cut(code, " @additional_args"); found {
		code = before + args + after
	} else {
		code += args
	}
	name, isReference := strings.CutPrefix(first, "@")
	if !isReference || !c.run(name, code[len(first):]) {
		c.step(strings.TrimPrefix(code, "@"), path.Dir(c.file), c.env) // also @php and @composer
	}
}
