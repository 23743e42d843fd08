package task

import (
	"path"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// Manager is a package manager for JavaScript.
type Manager uint8

// The managers. Yarn stands for all its versions, and so runs whatever any of them does.
const (
	NPM Manager = iota
	PNPM
	Yarn
	Bun
)

// lifecycles gives the project's own scripts that each command runs, by Manager.
var lifecycles = []struct {
	command string
	scripts [4]string
}{
	{"install", [4]string{
		NPM:  "predependencies dependencies postdependencies preinstall install postinstall prepublish preprepare prepare postprepare",
		PNPM: "pnpm:devPreinstall preinstall install postinstall preprepare prepare postprepare",
		Yarn: "preinstall install postinstall prepublish prepare",
		Bun:  "preinstall install postinstall preprepare prepare postprepare",
	}},
	{"pack", [4]string{"prepack prepare postpack", "prepack prepare postpack", "prepack postpack", "prepack prepare postpack"}},
	{"publish", [4]string{
		NPM:  "prepublishOnly prepack prepare postpack publish postpublish",
		PNPM: "prepublishOnly prepublish prepack prepare postpack publish postpublish",
		Yarn: "prepublish prepare prepublishOnly prepack postpack publish postpublish",
		Bun:  "prepublishOnly prepack prepare postpack publish postpublish",
	}},
	{"version", [4]string{"preversion version postversion", "preversion version postversion", "preversion version postversion", "preversion version postversion"}},
}

// ScriptCall is a command such as "npm run NAME -- ARGS".
type ScriptCall struct {
	Manager Manager
	Name    string
	Args    []string
	// NoHooks leaves out the pre and post scripts, as npm's --ignore-scripts does.
	NoHooks bool
	// Pattern says that a star in Name stands for any text.
	Pattern bool
}

// Script plans a script of the nearest package.json.
func (project Project) Script(call ScriptCall) Plan {
	p := newPlanner(project)
	p.script(call)
	return p.plan
}

// Lifecycle plans the scripts of the nearest package.json that a command runs by itself. The
// command is "install", "pack", "publish" or "version". Found says whether there are any.
func (project Project) Lifecycle(manager Manager, command string) Plan {
	p := newPlanner(project)
	for _, lifecycle := range lifecycles {
		if lifecycle.command == command && manager <= Bun {
			pkg := p.readPackage()
			for name := range strings.FieldsSeq(lifecycle.scripts[manager]) {
				pkg.run(name, nil)
			}
			p.plan.Found = len(p.plan.Steps) > 0
			return p.plan
		}
	}
	p.problem("the command's scripts are not known")
	return p.plan
}

func (p *planner) script(call ScriptCall) {
	pkg := p.readPackage()
	if p.knownName(call.Name) {
		if call.Manager == PNPM && len(call.Name) > 2 && call.Name[0] == '/' && strings.HasSuffix(call.Name, "/") {
			pkg.runMatching(call, call.Name[1:len(call.Name)-1])
		} else if call.Pattern && strings.Contains(call.Name, "*") {
			pkg.runMatching(call, "^"+strings.NewReplacer(`\*\*`, ".*", `\*`, "[^:]*").Replace(regexp.QuoteMeta(call.Name))+"$")
		} else {
			p.plan.Found = pkg.runWithHooks(call)
		}
	}
}

type packageFile struct {
	*planner
	manifest
	scripts map[string]hujson.Value
	// env has the variables that describe the package to its scripts.
	env map[string]string
}

func (p *planner) readPackage() packageFile {
	pkg := packageFile{planner: p, env: map[string]string{"INIT_CWD": p.Dir}}
	if file := p.find("package.json"); file != "" {
		pkg.manifest = p.readManifest(file)
	}
	top := members(pkg.root)
	pkg.scripts = members(top["scripts"])
	pkg.env["npm_package_name"], pkg.env["npm_package_version"] = textOf(top["name"]), textOf(top["version"])
	for name, value := range members(top["config"]) {
		pkg.env["npm_package_config_"+name] = textOf(value)
	}
	return pkg
}

// runWithHooks reports whether the script exists.
func (pkg packageFile) runWithHooks(call ScriptCall) bool {
	_, exists := pkg.scripts[call.Name]
	restarts := call.Name == "restart" && (call.Manager == PNPM || call.Manager == NPM && !exists)
	serves := call.Name == "start" && !exists && call.Manager != Bun && pkg.file != ""
	if serves {
		_, serves = pkg.read(path.Join(path.Dir(pkg.file), "server.js"))
	}
	if !exists && !serves && (!restarts || pkg.file == "") {
		return false
	}
	if !call.NoHooks {
		pkg.run("pre"+call.Name, nil)
	}
	if restarts {
		pkg.runWithHooks(ScriptCall{Manager: call.Manager, Name: "stop", NoHooks: call.NoHooks})
	}
	if pkg.run(call.Name, call.Args); serves {
		pkg.at = position{pkg.file, 1}
		pkg.step("node server.js"+quote(call.Args...), path.Dir(pkg.file), nil)
	}
	if restarts {
		pkg.runWithHooks(ScriptCall{Manager: call.Manager, Name: "start", Args: call.Args, NoHooks: call.NoHooks})
	}
	if !call.NoHooks {
		pkg.run("post"+call.Name, nil)
	}
	return true
}

// runMatching runs the scripts whose names match a regular expression.
func (pkg packageFile) runMatching(call ScriptCall, pattern string) {
	for _, call.Name = range pkg.matching(pattern, pkg.scripts) {
		pkg.plan.Found = pkg.runWithHooks(call)
	}
}

func (pkg packageFile) run(name string, args []string) {
	if !pkg.spend(0) {
		return
	}
	code := textOf(pkg.scripts[name])
	if code == "" {
		return
	}
	// Only the variables that the script names, since the rest would be noise on every command.
	var env map[string]string
	pkg.env["npm_lifecycle_event"] = name
	for word := range strings.FieldsFuncSeq(code, func(char rune) bool { return !isShellName("_" + string(char)) }) {
		if value := pkg.env[word]; value != "" {
			if env == nil {
				env = map[string]string{}
			}
			env[word] = value
		}
	}
	pkg.at = pkg.position(pkg.scripts[name])
	pkg.step(code+quote(args...), path.Dir(pkg.file), env)
}
