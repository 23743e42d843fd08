// Package effects works out what a tool call would do, without running it.
package effects

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Options is what an Analyser knows beyond the call.
type Options struct {
	Home               string
	Temp, Roots, Watch []string
	Programs           []sdk.Program
	Tools              map[string]Tool
}

// Tool names the arguments of a tool that are paths or shell commands.
type Tool struct{ Reads, Writes, Deletes, Lists, Commands []string }

// Analyser turns calls into effects. It is safe for concurrent use.
type Analyser struct{ options Options }

// New returns an Analyser.
func New(options Options) (*Analyser, error) { return &Analyser{options}, nil }

// Analyse returns the effects of call. An error means that the call must be denied.
func (a *Analyser) Analyse(call sdk.Call) (*sdk.Effects, error) {
	e := &sdk.Effects{ABI: sdk.ABI, Tool: call.Tool, Workspace: call.Workspace, Roots: a.options.Roots, Home: a.options.Home,
		Temp: append([]string{}, a.options.Temp...), Accesses: []sdk.Access{}, Commands: []sdk.Command{}, Hosts: []string{}, Unknowns: []sdk.Unknown{}}
	if call.Cwd == "" {
		call.Cwd = call.Workspace
	}
	add := func(op sdk.Op, name string, recursive bool) {
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = a.options.Home + name[1:]
		}
		if !path.IsAbs(name) {
			name = path.Join(call.Cwd, name)
		}
		name = path.Clean(name)
		resolved, err := filepath.EvalSymlinks(name)
		if err != nil || strings.HasPrefix(name, "/dev/") {
			resolved = name
		}
		e.Accesses = append(e.Accesses, sdk.Access{Op: op, Path: name, Resolved: resolved, Recursive: recursive})
	}
	args := map[string]any{}
	for key, value := range call.Input {
		if key != "content" && key != "old_string" && key != "new_string" {
			args[key] = value
		}
	}
	var err error
	if e.Args, err = json.Marshal(args); err != nil {
		return nil, err
	}
	op := sdk.Read
	if call.Tool == "Write" || call.Tool == "Edit" {
		op = sdk.Write
	}
	for _, key := range []string{"file_path", "path", "dir_path"} {
		if value, ok := call.Input[key]; ok {
			name, ok := value.(string)
			if !ok {
				return nil, fmt.Errorf("the argument %q must be a string", key)
			}
			add(op, name, false)
		}
	}
	for _, touch := range call.Touches {
		add(touch.Op, touch.Path, touch.Recursive)
	}
	if command, ok := call.Input["command"].(string); ok && call.Tool == "Bash" {
		shellEffects(command, e, add)
	}
	return e, nil
}

func shellEffects(command string, e *sdk.Effects, add func(sdk.Op, string, bool)) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		e.Unknowns = append(e.Unknowns, sdk.Unknown{Kind: sdk.UnknownSyntax, Text: err.Error()})
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		argv, err := expand.Fields(nil, call.Args...)
		if err != nil || len(argv) == 0 {
			return true
		}
		elevated := argv[0] == "sudo" && len(argv) > 1
		if elevated {
			argv = argv[1:]
		}
		run := sdk.Command{Program: path.Base(argv[0]), Argv: argv, Elevated: elevated}
		e.Commands = append(e.Commands, run)
		for _, arg := range argv[1:] {
			switch {
			case strings.HasPrefix(arg, "-"):
			case run.Program == "cat":
				add(sdk.Read, arg, false)
			case run.Program == "touch":
				add(sdk.Write, arg, false)
			case run.Program == "rm":
				add(sdk.Delete, arg, strings.HasPrefix(argv[1], "-r"))
			}
		}
		return true
	})
}
