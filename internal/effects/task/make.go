package task

import (
	"slices"
	"strings"
)

// MakeCall is a command line of GNU make. The Project's Dir is the folder after -C.
type MakeCall struct {
	// Args are the goals and the assignments, such as "clean" and "OUT=build".
	Args []string
	// Files, IncludeDirs and Evals are the values of -f, -I and --eval.
	Files, IncludeDirs, Evals []string
	// EnvOverrides is -e.
	EnvOverrides bool
	// DryRun is -n, -q or -t, which leave the steps that run regardless: $(shell ...), lines
	// with "+" or $(MAKE), and the recipes of the makefiles themselves.
	DryRun bool
	// Always is -B.
	Always bool
}

// Make plans a call of GNU make, as if every target with a prerequisite were out of date.
//
// $(shell ...) and != are steps of their own, and their values become command substitutions. A
// variable that is not defined becomes ${NAME}, and a value that is worked out from either
// ${UNKNOWN}. $(MAKE) is "make": to follow it, give that step's Env to the next call, which takes
// the assignments and flags from MAKEFLAGS. Of make's built-in rules, only the variables are known.
func (project Project) Make(call MakeCall) Plan {
	p := newPlanner(project)
	call = inherit(call, p.Env["MAKEFLAGS"])
	p.explore(func(g *guesses) {
		m := maker{
			planner: p, guesses: g, MakeCall: call,
			variables: map[string]variable{}, exported: map[string]bool{}, expanding: map[string]bool{},
			targets: map[string][]*rule{}, specific: map[string][]assignment{}, phony: map[string]bool{}, built: map[string]bool{},
		}
		m.run()
	})
	return p.plan
}

// maker is one reading of the makefiles.
type maker struct {
	*planner
	*guesses
	MakeCall

	variables map[string]variable
	// exported has the variables that were named by export or unexport.
	exported  map[string]bool
	exportAll bool
	expanding map[string]bool
	// arguments is how many the innermost $(call) has.
	arguments int

	// targets has the explicit rules, by key.
	targets  map[string][]*rule
	patterns []*rule
	phony    map[string]bool
	// specific has the variables of single targets, and patternSpecific those of patterns.
	specific        map[string][]assignment
	patternSpecific []assignment
	// usesSearchPath is set by vpath, after which a prerequisite may be in another folder.
	usesSearchPath bool
	makefiles      []string
	built          map[string]bool
}

// inherit adds what an outer make passes down.
func inherit(call MakeCall, flags string) MakeCall {
	const space = "\x00"
	var assignments []string
	for i, word := range strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, space, "$$", "$").Replace(flags)) {
		switch {
		case strings.HasPrefix(word, "--"):
		case strings.Contains(word, "="):
			assignments = append(assignments, strings.ReplaceAll(word, space, " "))
		case i == 0 && strings.Trim(word, "-BdeikLnpqrRsStw") == "":
			call.DryRun = call.DryRun || strings.ContainsAny(word, "nqt")
			call.EnvOverrides = call.EnvOverrides || strings.Contains(word, "e")
		}
	}
	call.Args = append(assignments, call.Args...)
	return call
}

// makeflags returns what an inner make inherits.
func (m *maker) makeflags() string {
	flags := ""
	if m.DryRun {
		flags += "n"
	}
	if m.EnvOverrides {
		flags += "e"
	}
	for _, arg := range m.Args {
		if _, ok := parseAssignment(arg); ok && m.spend(len(flags)) {
			flags += " " + strings.NewReplacer(`\`, `\\`, " ", `\ `, "$", "$$").Replace(arg)
		}
	}
	return flags
}

func (m *maker) run() {
	m.at = position{}
	m.defineDefaults()
	var goals []string
	for _, arg := range m.Args {
		if a, ok := parseAssignment(arg); ok {
			m.assign(m.prepare(a), fromCommandLine)
		} else if m.knownName(arg) {
			goals = append(goals, arg)
		}
	}
	m.set("MAKECMDGOALS", strings.Join(goals, " "))
	for _, text := range m.Evals {
		m.parse(text, false)
	}
	m.include(m.value("MAKEFILES"), true)
	m.readMakefiles()

	dryRun := m.DryRun
	m.DryRun = false
	for _, name := range m.makefiles {
		m.build(name, true)
	}
	m.DryRun = dryRun

	if len(goals) == 0 {
		goals = strings.Fields(m.value(".DEFAULT_GOAL"))
	}
	found := len(goals) > 0
	for _, goal := range goals {
		m.adoptUnknownTargets(goal)
		found = m.build(goal, false) && found
	}
	m.plan.Found = m.plan.Found || found
}

func (m *maker) readMakefiles() {
	for _, name := range m.Files {
		if !m.readMakefile(name) {
			m.open("the makefile is missing")
		}
	}
	if len(m.Files) == 0 {
		_ = slices.ContainsFunc([]string{"GNUmakefile", "makefile", "Makefile"}, m.readMakefile)
	}
}

// readMakefile reports whether the file exists.
func (m *maker) readMakefile(name string) bool {
	file := resolve(m.Dir, name)
	text, exists := m.read(file)
	if exists {
		m.makefiles = append(m.makefiles, name)
		m.set("MAKEFILE_LIST", strings.TrimSpace(m.variables["MAKEFILE_LIST"].value+" "+name))
		outer := m.at
		m.at = position{file: file}
		m.parse(text, true)
		m.at = outer
	}
	return exists
}

// include reads the files that an include directive names.
func (m *maker) include(names string, optional bool) {
	for _, word := range m.wildcard(names, true) {
		if !m.spend(0) {
			return
		}
		name := likely(word)
		// Compilers write these, with prerequisites and nothing else.
		generated := slices.ContainsFunc([]string{".d", ".Po", ".Plo"}, func(end string) bool { return strings.HasSuffix(m.render(word), end) })
		switch {
		case generated && (isUnknown(name) || len(m.files) > maxFiles/2), name == "":
		case isUnknown(name):
			m.open("the name of an included file is only known at run time")
		case m.readMakefile(name):
		case slices.ContainsFunc(m.IncludeDirs, func(dir string) bool { return m.readMakefile(resolve(dir, name)) }):
		default:
			if m.makefiles = append(m.makefiles, name); !optional && !generated {
				m.open("an included file is missing")
			}
		}
	}
}
