package mcp

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxFolders bounds the work for one call, which is analysed once for each folder.
	maxFolders = 64
	// maxPath is the longest path that Linux opens. A longer one is judged as written.
	maxPath = 4096
)

var errTooManyFolders = errors.New("the server was given more than 64 folders; restart it with fewer")

// analyser works out what a call would do.
type analyser interface {
	Analyse(call sdk.Call) (*sdk.Effects, error)
}

// folders follows the folders that a server may resolve a relative path against.
type folders struct {
	analyser             analyser
	cwd, home, workspace string
	// known holds the client's latest roots, then earlier ones, then the command line's folders.
	// None is forgotten, because nothing tells us when, or whether, the server accepted new roots.
	known []string
}

// newFolders starts from the folders among the arguments of a server that runs in cwd. An empty
// workspace means cwd, or the first of those folders if cwd is outside them all.
func newFolders(analyser analyser, args []string, cwd, home, workspace string) *folders {
	f := &folders{analyser: analyser, cwd: cwd, home: home, workspace: workspace}
	var names []string
	for _, arg := range args {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			arg = value
		}
		names = append(names, arg)
	}
	f.add(names)
	if workspace == "" {
		f.workspace = cwd
		holdsCwd := func(folder string) bool { return agents.Within(folder, cwd) }
		if len(f.known) > 0 && !slices.ContainsFunc(f.known, holdsCwd) {
			f.workspace = f.known[0]
		}
	}
	return f
}

// add puts those of names that are folders first.
func (f *folders) add(names []string) {
	for _, name := range slices.Backward(names) {
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = f.home + name[1:]
		}
		folder := filepath.Clean(name)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(f.cwd, folder)
		}
		if info, err := os.Stat(folder); name != "" && err == nil && info.IsDir() && len(f.known) <= maxFolders {
			others := slices.DeleteFunc(f.known, func(known string) bool { return known == folder })
			f.known = slices.Insert(others, 0, folder)
		}
	}
}

// addRoots takes in the roots in a client's message: a response to roots/list in the older
// protocol, or one of a retried request's inputResponses in the newer.
func (f *folders) addRoots(m *message) {
	// Reading more leniently than the server does can only add folders.
	lenient := json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true))
	var params struct{ InputResponses map[string]jsontext.Value }
	_ = json.Unmarshal(m.Params, &params, lenient)
	for _, response := range append(slices.Collect(maps.Values(params.InputResponses)), m.Result) {
		var result struct{ Roots []struct{ URI string } }
		_ = json.Unmarshal(response, &result, lenient)
		var names []string
		for _, root := range result.Roots {
			names = append(names, uriPaths(root.URI)...)
		}
		f.add(names)
	}
}

// locate gives a call its workspace, its likeliest folder, and as touches all that it may reach
// from the others.
func (f *folders) locate(call sdk.Call) (sdk.Call, error) {
	if len(f.known) > maxFolders {
		return call, errTooManyFolders
	}
	candidates := slices.Clone(f.known)
	// Desktop apps start servers in the root folder, where "dev/notes.txt" would name a device.
	if isRoot := filepath.Dir(f.cwd) == f.cwd; len(candidates) == 0 || (!isRoot && !slices.Contains(candidates, f.cwd)) {
		candidates = append(candidates, f.cwd)
	}
	call.Workspace = f.workspace
	seen := map[sdk.Touch]bool{}
	var touches []sdk.Touch
	for i, folder := range candidates {
		call.Cwd = folder
		effects, err := f.analyser.Analyse(call)
		if err != nil {
			return call, err
		}
		for _, access := range effects.Accesses {
			for _, touch := range reached(access, i == 0) {
				if !seen[touch] {
					seen[touch], touches = true, append(touches, touch)
				}
			}
		}
	}
	call.Cwd, call.Touches = candidates[0], touches
	return call, nil
}

// reached returns an access as touches: its path, and the file that the server finds there.
func reached(access sdk.Access, likeliest bool) []sdk.Touch {
	found, exists := find(filepath.FromSlash(access.Path))
	switch {
	case access.Filtered, access.Attributes, access.Op == sdk.Execute, access.Dir && !access.Recursive && !exists:
		return nil // A touch cannot say these things, and would overstate them.
	case likeliest && access.Guess && filepath.ToSlash(found) == access.Resolved:
		return nil // The gate makes the same guess, and knows it for one.
	case !likeliest && !exists && access.Op != sdk.Write:
		return nil // There is nothing here to read or delete.
	}
	touches := []sdk.Touch{{Op: access.Op, Path: access.Path, Recursive: access.Recursive}}
	// Links under /dev and /proc lead somewhere else for each process.
	if !strings.HasPrefix(access.Path, "/dev/") && !strings.HasPrefix(access.Path, "/proc/") {
		touches = append(touches, sdk.Touch{Op: access.Op, Path: filepath.ToSlash(found), Recursive: access.Recursive})
	}
	return touches
}

// find follows a clean path as the filesystem server does: through every link, even the last one
// of a move, and to an equivalent Unicode spelling of a name that is not there.
func find(path string) (found string, exists bool) {
	if found, err := filepath.EvalSymlinks(path); err == nil {
		return found, true
	}
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path || len(path) > maxPath {
		return path, false
	}
	if parent, exists = find(parent); exists {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if norm.NFC.String(entry.Name()) != norm.NFC.String(name) {
				continue
			}
			if found, err := filepath.EvalSymlinks(filepath.Join(parent, entry.Name())); err == nil {
				return found, true
			}
		}
	}
	return filepath.Join(parent, name), false
}
