package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/daemon/state/rootonly"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// SystemFolder is where a machine's administrator sets a floor for every user. Nothing that a user sets moves it.
const SystemFolder = "/etc/elfhost"

// system is the system folder and its surroundings. Only tests have another than thisSystem.
type system struct {
	dir state.Dir
	// owner is a user who counts as root.
	owner int
	// account returns where the user stands by the system's records.
	account func() (state.Place, error)
}

var thisSystem = &system{dir: SystemFolder, account: sync.OnceValues(state.AccountPlace)}

func (o Options) systemFolder() *system { return cmp.Or(o.system, thisSystem) }

// systemError is a system folder that does not load, for which config.toml is not to blame.
type systemError struct{ error }

func (s *system) absent() bool { return runtime.GOOS == "windows" || isAbsent(string(s.dir)) }

// files lists the folder, and what it holds of the policy. Hidden files are editors' and copiers' scraps.
func (s *system) files() (files []string, err error) {
	if s.absent() {
		return nil, nil
	}
	files = slices.DeleteFunc([]string{string(s.dir), s.dir.Config(), s.dir.Plugins()}, isAbsent)
	entries, err := os.ReadDir(s.dir.Plugins())
	if err != nil && !isAbsent(s.dir.Plugins()) {
		return files, err
	}
	for _, entry := range entries {
		if name := entry.Name(); isModule(name) && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(s.dir.Plugins(), name))
		}
	}
	return files, nil
}

// read returns the folder's contents, whole or not at all, and nil if there is no such folder.
func (s *system) read() (*overlay.Overlay, error) {
	files, err := s.files()
	if err != nil || files == nil {
		return nil, err
	}
	o := s.overlay("")
	for _, file := range files {
		if err := rootonly.Check(file, s.owner); err != nil {
			return nil, err
		}
		if isModule(file) {
			wasm, err := readModule(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			o.Modules, o.Titles = append(o.Modules, wasm), append(o.Titles, file)
		}
	}
	text, err := readConfig(s.dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.dir.Config(), err)
	}
	o.Settings = string(text)
	return o, nil
}

func (s *system) overlay(settings string) *overlay.Overlay {
	o := &overlay.Overlay{Settings: settings, System: s.dir}
	if account, err := s.account(); err == nil {
		o.Home = account.Home
	}
	return o
}

// lastGood returns the version of the folder that a history holds, or nil.
func (s *system) lastGood(h *history) *overlay.Overlay {
	if h == nil || h.System == nil {
		return nil
	}
	o := s.overlay(h.System.Config)
	for _, digest := range h.System.Modules {
		wasm, err := h.module(digest)
		if err != nil {
			return nil
		}
		o.Modules = append(o.Modules, wasm)
	}
	return o
}

// build makes a generation under the system folder, or else under its last good version.
func (b *builder) build(ctx context.Context) (g *Generation, err error) {
	folder := b.systemFolder()
	if b.floor, err = folder.read(); err == nil {
		if g, err = b.underLocalFiles(ctx); !errors.As(err, new(systemError)) {
			return g, err
		}
	}
	problem := Problem{File: string(folder.dir), Cause: err.Error(), LastGood: true}
	if b.floor = folder.lastGood(b.history); b.floor != nil {
		if g, err = b.underLocalFiles(ctx); err == nil {
			g.Problems = append(g.Problems, problem)
			return g, nil
		}
	}
	return nil, folder.failure(errors.New(problem.Cause))
}

func (s *system) failure(cause error) error {
	return systemError{fmt.Errorf("the system folder %s does not load, which the machine's administrator must mend: %w", s.dir, cause)}
}

// checkSystemGrades reports misspelt rules in the system folder. No user's plugin has a part in that.
func checkSystemGrades(rules *judge.Rules) error {
	floor := rules.Config.Floors[0]
	own := slices.DeleteFunc(slices.Clone(rules.Plugins), func(p *judge.Plugin) bool { return p.File != "" || p.Overlay == config.FleetOwner.Name })
	if err := misspeltRules(floor.Settings, own); err != nil {
		return systemError{fmt.Errorf("its settings: %w", err)}
	}
	return nil
}

// accountPlace returns the user's real home and temporary folders if flags or variables have named others, and otherwise nil.
func (s *system) accountPlace(given state.Place) *state.Place {
	place := state.Place{Dir: given.Dir, Home: given.Home, Temp: []string{"/tmp", "/var/tmp"}}
	if account, err := s.account(); err == nil {
		place.Home = account.Home
	}
	if runtime.GOOS == "darwin" && strings.HasPrefix(given.Temp[0], "/var/folders/") { // Each user has a folder there.
		place.Temp = given.Temp
	}
	if place.Home == given.Home && slices.Equal(place.Temp, given.Temp) {
		return nil
	}
	return &place
}
