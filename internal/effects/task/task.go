// Package task works out the shell code that a task runner would run, without running anything:
// the scripts of package.json, deno.json and composer.json, and the recipes of makefiles.
//
// Paths have forward slashes. Holes, the characters that stand for text only known at run time,
// may be in arguments and in the environment, and are kept.
package task

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Project is where a runner is started.
type Project struct {
	// Dir is the absolute path of the runner's folder.
	Dir string
	// Env is what is known of the environment. Any other variable may be set, or not.
	Env map[string]string
	// ReadFile returns the UTF-8 text of a regular file, given its absolute path. The error for a
	// missing file must be fs.ErrNotExist. What it returns may end up in a Step.
	ReadFile func(path string) (string, error)
	// Glob returns the existing paths that a shell in dir would expand pattern to, or false if it
	// cannot tell. Only make uses it. If it is nil, any file may exist.
	Glob func(dir, pattern string) ([]string, bool)
}

// Step is code that is handed to a shell of its own.
type Step struct {
	Code string
	Dir  string
	// Env has the variables that the runner adds. One whose value is not wholly known is
	// exported at the start of Code instead. Steps may share the map.
	Env map[string]string
	// File and Line say where the code was written. File is "" for an argument of the call.
	File string
	Line int
	// Captured says that the runner keeps its output, as make does that of $(shell ...).
	Captured bool
}

// Problem is a reason why there may be more steps than were found.
type Problem struct {
	Reason string
	File   string
	Line   int
	// Open says that all that is there was read, and the rest is only known at run time.
	Open bool
}

// Plan is what a runner would do.
type Plan struct {
	// Found says whether the script, or every goal, exists.
	Found bool
	// Steps are in the order of running, without repeats. Those that depend on a condition that
	// is not known follow the rest.
	Steps    []Step
	Problems []Problem
	// Work is about how many bytes were handled to find them.
	Work int
}

// MaxFile is the size of the largest file that is read.
const MaxFile = 2 << 20

const (
	maxFiles    = 500
	maxSteps    = 5000
	maxProblems = 20
	// maxDepth bounds every kind of nesting.
	maxDepth = 200
	// maxWork bounds the bytes that are read, expanded and returned. A small operation costs stepWork.
	maxWork  = 48 << 20
	stepWork = 32
)

type position struct {
	file string
	line int
}

// planner collects a Plan, within the limits.
type planner struct {
	Project
	plan Plan
	// at is what is being read or run.
	at       position
	files    map[string]file
	globs    map[string]globResult
	reported map[string]bool
	work     int
	depth    int
	unknowns unknowns
}

type file struct {
	text string
	err  error
}

func newPlanner(project Project) *planner {
	return &planner{Project: project, files: map[string]file{}, globs: map[string]globResult{}, reported: map[string]bool{}}
}

// spend charges for work, and reports whether to carry on.
func (p *planner) spend(work int) bool {
	if p.work > maxWork {
		return false
	}
	if p.work += min(work, maxWork) + stepWork; p.work > maxWork {
		p.stop("it is too much work to follow")
	}
	p.plan.Work = p.work
	return p.work <= maxWork
}

// stop ends all further work.
func (p *planner) stop(reason string) {
	p.plan.Problems = append(p.plan.Problems, Problem{Reason: reason, File: p.at.file, Line: p.at.line})
	p.work = maxWork + 1
}

// enter goes one level deeper, if it may. The caller must then leave.
func (p *planner) enter() bool {
	if p.depth == maxDepth && p.work <= maxWork {
		p.stop("it is nested too deeply")
	}
	if !p.spend(0) {
		return false
	}
	p.depth++
	return true
}

func (p *planner) leave() { p.depth-- }

func (p *planner) problem(reason string) { p.note(Problem{reason, p.at.file, p.at.line, false}) }

func (p *planner) open(reason string) { p.note(Problem{reason, p.at.file, p.at.line, true}) }

func (p *planner) note(problem Problem) {
	full := len(p.plan.Problems) >= maxProblems && (problem.Open || !p.plan.Problems[len(p.plan.Problems)-1].Open)
	if p.work <= maxWork && !full && p.first(fmt.Sprint(problem)) {
		p.plan.Problems = append(p.plan.Problems, problem)
	}
}

func (p *planner) first(key string) bool {
	seen := p.reported[key]
	p.reported[key] = true
	return !seen
}

// step adds code, in which unknowns become shell expansions.
func (p *planner) step(code, dir string, env map[string]string) {
	if !p.spend(0) || strings.TrimSpace(code) == "" {
		return
	}
	code = p.render(code)
	key := fmt.Sprintf("%v %q %q %q", p.at, code, dir, env)
	switch {
	case !p.spend(len(key)) || !p.first(key):
	case len(p.plan.Steps) == maxSteps:
		p.stop("there are too many steps")
	default:
		p.plan.Steps = append(p.plan.Steps, Step{code, dir, env, p.at.file, p.at.line, false})
	}
}

// read returns a file's text. Any failure but a missing file is reported.
func (p *planner) read(name string) (text string, exists bool) {
	f, seen := p.files[name]
	if !seen {
		switch {
		case len(p.files) >= maxFiles:
			f.err = errors.New("there are too many files")
		case isUnknown(name):
			f.err = fs.ErrNotExist
			p.open("the name of a file is only known at run time")
		default:
			f.text, f.err = p.ReadFile(name)
		}
		if len(f.text) > MaxFile {
			f.err = errors.New("it is too large")
		} else if strings.Contains(f.text, "\x00") {
			f.err = errors.New("it is not text")
		}
		if f.err != nil {
			f.text = ""
		}
		f.text = withoutMarks(strings.ReplaceAll(strings.TrimPrefix(f.text, "\ufeff"), "\r\n", "\n"))
		p.files[name] = f
	}
	if errors.Is(f.err, fs.ErrNotExist) {
		return "", false
	}
	if f.err != nil {
		p.problem("cannot read " + p.render(path.Base(name)) + ": " + f.err.Error())
	}
	return f.text, true
}

// find returns the first of the names that exists in the nearest folder, from Dir upwards.
func (p *planner) find(names ...string) (found string) {
	for dir := path.Clean(p.Dir); ; dir = path.Dir(dir) {
		for _, name := range names {
			p.at = position{file: path.Join(dir, name)}
			if _, exists := p.read(p.at.file); exists {
				return p.at.file
			}
		}
		if dir == path.Dir(dir) || path.Dir(dir) == "." {
			return ""
		}
	}
}

func resolve(dir, name string) string {
	if path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// quote returns words as shell code, each with a space before it.
func quote(words ...string) string {
	var code strings.Builder
	for _, word := range words {
		code.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
	}
	return code.String()
}

// isShell reports whether a command line such as "/usr/bin/env bash -e" starts a POSIX shell.
func isShell(command string) bool {
	for word := range strings.FieldsSeq(command) {
		switch name := strings.TrimSuffix(path.Base(word), ".exe"); {
		case name == "sh", name == "bash", name == "dash", name == "zsh", name == "ksh", name == "ash":
			return true
		case name != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "="):
			return false
		}
	}
	return false
}
