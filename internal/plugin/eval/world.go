package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

const (
	defaultHome      = "/home/dev"
	defaultWorkspace = defaultHome + "/project"
	temp             = "/tmp"
	// placeholder is the text of a file that a case only names.
	placeholder = "placeholder\n"

	// MaxPathBytes bounds the name of a file or link that a case lays out, and maxPaths their number.
	MaxPathBytes = 512
	maxPaths     = 20_000
	maxStashes   = 1000
)

// World is the imaginary machine on which a case happens, so that it has one result everywhere.
type World struct {
	Home      string `json:"home,omitzero"`
	Workspace string `json:"workspace,omitzero"`
	// Files, Contents and Symlinks are all that is on the disk. A final slash makes a folder.
	Files    []string          `json:"files,omitzero"`
	Contents map[string]string `json:"contents,omitzero"`
	Symlinks map[string]string `json:"symlinks,omitzero"`
	// Git makes the workspace a repository. It is a state's name, or a [git.State].
	Git jsontext.Value `json:"git,omitzero"`
}

func (w World) home() string      { return disk.Clean(cmp.Or(w.Home, defaultHome)) }
func (w World) workspace() string { return disk.Clean(cmp.Or(w.Workspace, defaultWorkspace)) }

// absolute places a path that a case names.
func (w World) absolute(name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return w.home() + name[1:]
	case disk.IsAbs(name):
		return name
	}
	return w.workspace() + "/" + name
}

// repository returns nil if the case has none.
func (w World) repository() (*git.State, error) {
	var name string
	if len(w.Git) == 0 || w.Git.Kind() == 'n' {
		return nil, nil
	} else if json.Unmarshal(w.Git, &name) == nil {
		if state, known := git.NamedState(name); known {
			return &state, nil
		}
	}
	var state git.State
	if json.Unmarshal(w.Git, &state, json.RejectUnknownMembers(true)) != nil {
		return nil, errors.New(`"git" must be "clean", "dirty", or an object with the text "branch", the number "stashes" and the lists "edits", "untracked" and "unmerged"`)
	}
	if state.Stashes < 0 || state.Stashes > maxStashes {
		return nil, fmt.Errorf(`"stashes" must be from 0 to %d`, maxStashes)
	}
	return &state, nil
}

func (w World) validate() error {
	state, err := w.repository()
	if err != nil {
		return err
	}
	var names []string
	if state != nil {
		names = slices.Concat(state.Edits, state.Untracked, state.Unmerged, []string{cmp.Or(state.Branch, "main")})
	}
	if at := slices.IndexFunc(names, func(name string) bool { return !fs.ValidPath(name) || name == "." }); at >= 0 {
		return fmt.Errorf(`%.80q in "git" must be a plain name within the repository, such as src/app.js`, names[at])
	}
	names = slices.Concat(names, w.Files, slices.Collect(maps.Keys(w.Contents)), slices.Collect(maps.Keys(w.Symlinks)), []string{w.Home, w.Workspace})
	switch {
	case !disk.IsAbs(cmp.Or(w.Home, defaultHome)) || !disk.IsAbs(cmp.Or(w.Workspace, defaultWorkspace)):
		return errors.New(`"home" and "workspace" must be absolute paths`)
	case len(names) > maxPaths:
		return fmt.Errorf("the case lays out more than %d paths", maxPaths)
	case slices.ContainsFunc(names, func(name string) bool { return len(name) > MaxPathBytes }):
		return fmt.Errorf("a path that the case lays out is longer than %d bytes", MaxPathBytes)
	}
	return nil
}

// machine lays out a valid world. The files that it only names hold a placeholder if filled is set,
// and otherwise what they hold is unknown.
func (w World) machine(filled bool) judge.Machine {
	paths, links := []string{w.workspace() + "/", temp + "/"}, map[string]string{}
	for name, target := range w.Symlinks {
		if strings.HasPrefix(target, "~") { // any other relative target starts from the link's folder
			target = w.absolute(target)
		}
		links[w.absolute(name)] = target
	}
	texts, written := map[string]string{}, map[string]string{}
	for _, name := range w.Files {
		if name = w.absolute(name); !strings.HasSuffix(name, "/") {
			texts[disk.Clean(name)] = placeholder
		}
		paths = append(paths, name)
	}
	named := maps.Clone(texts)
	for name, text := range w.Contents {
		written[disk.Clean(w.absolute(name))] = text
	}
	if state, _ := w.repository(); state != nil {
		delete(texts, w.workspace()+"/.gitignore") // A placeholder would ignore nothing.
		maps.Copy(texts, written)
		state.Files = map[string]string{}
		for name, text := range texts {
			if name, inside := strings.CutPrefix(name, w.workspace()+"/"); inside && !disk.Within("/"+name, "/.git") {
				state.Files[name] = text
			}
		}
		maps.Copy(texts, git.Layout(w.workspace(), *state))
	}
	maps.Copy(texts, written)
	fixture := disk.NewFixture(paths, links)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if filled || texts[name] != placeholder || named[name] == "" || written[name] != "" {
			fixture.Write(name, texts[name])
		}
	}
	return judge.Machine{Home: w.home(), Temp: temp, Workspace: w.workspace(), Disk: fixture, Git: git.InMemory(texts)}
}
