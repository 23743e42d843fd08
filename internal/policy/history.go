package policy

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/plugin/signing"
)

const (
	historyFolder = "kept"
	historyIndex  = "index.json"
	// maxEarlier is how many replaced versions of a plugin stay on disk for rolling back.
	maxEarlier = 5
)

// history records what was last in force, to fall back on, and what was before, to roll back to.
type history struct {
	Version int    `json:"version"`
	Config  string `json:"config"`
	// Files maps a module's path from the state folder to its last good contents.
	Files map[string]pastModule `json:"files"`
	// Earlier holds, by plugin, the versions that were enforced and are no longer, newest first.
	Earlier map[string][]pastModule `json:"earlier"`
	// Newest holds, by plugin, the highest signed version ever enforced.
	Newest map[string]string `json:"newest"`
	// System is the system folder as it was last in force.
	System *pastSystem `json:"system,omitzero"`

	folder archive.Folder
	// unsaved holds modules in force that could not be written, by digest.
	unsaved map[string][]byte
}

type pastSystem struct {
	Config string `json:"config"`
	// Modules holds their digests.
	Modules []string `json:"modules"`
}

type pastModule struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
	Shadow  bool   `json:"shadow,omitzero"`
}

func readHistory(dir state.Dir) (*history, error) {
	h := &history{folder: archive.Folder(dir.Join(historyFolder))}
	if _, err := h.folder.ReadRecord(historyIndex, h); err != nil {
		return nil, fmt.Errorf("%s: %w; deleting it forgets the last good rules and the versions to roll back to", h.folder.Path(historyIndex), err)
	}
	return h, nil
}

func (h *history) exists() bool { return h.Version != 0 }

func (h *history) enforced(digest string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(h.Files)), func(m pastModule) bool { return m.Digest == digest && !m.Shadow })
}

func (h *history) module(digest string) ([]byte, error) {
	if wasm, ok := h.unsaved[digest]; ok {
		return wasm, nil
	}
	return h.folder.Module(digest)
}

// after returns the history once g, built from these modules, is in force.
func (h *history) after(g *Generation, modules map[string][]byte) *history {
	next := &history{
		Version: archive.Version, Config: string(g.Config.Text), folder: h.folder, unsaved: map[string][]byte{},
		Files: map[string]pastModule{}, Earlier: map[string][]pastModule{}, Newest: map[string]string{},
	}
	maps.Copy(next.Earlier, h.Earlier)
	maps.Copy(next.Newest, h.Newest)
	if g.floor != nil {
		next.System = &pastSystem{Config: g.floor.Settings}
		for _, wasm := range g.floor.Modules {
			digest := host.Digest(wasm)
			next.System.Modules, next.unsaved[digest] = append(next.System.Modules, digest), wasm
		}
	}
	for _, plugin := range g.Plugins {
		if plugin.File == "" {
			continue
		}
		module := pastModule{plugin.Name, plugin.Description().Version, plugin.Digest(), plugin.Shadow}
		next.Files[plugin.File], next.unsaved[module.Digest] = module, modules[module.Digest]
		newest := next.Newest[module.Name]
		if plugin.Signer != "" && !plugin.Shadow && (newest == "" || signing.Older(newest, module.Version)) {
			next.Newest[module.Name] = module.Version
		}
	}
	for _, old := range h.Files {
		if !old.Shadow && !next.enforced(old.Digest) {
			others := slices.DeleteFunc(slices.Clone(next.Earlier[old.Name]), func(m pastModule) bool { return m == old })
			next.Earlier[old.Name] = append([]pastModule{old}, others[:min(len(others), maxEarlier-1)]...)
		}
	}
	return next
}

// save writes the history, then deletes the modules that it no longer names.
func (h *history) save() error {
	if err := h.folder.Write(historyIndex, h, slices.Collect(maps.Values(h.unsaved))); err != nil {
		return err
	}
	h.unsaved = nil
	var named []string
	if h.System != nil {
		named = slices.Clone(h.System.Modules)
	}
	for _, module := range slices.AppendSeq(slices.Concat(slices.Collect(maps.Values(h.Earlier))...), maps.Values(h.Files)) {
		named = append(named, module.Digest)
	}
	return h.folder.Prune(named)
}

// errConfigVanished stands for a config that is valid, but is more often a save under way or a
// write that failed than a wish for no rules.
var errConfigVanished = errors.New("the file is missing or empty, and had settings before; put it back, or run `elfhost reload` to do without them")

// vanished reports whether a config with this text has nothing in it, unlike the last good one.
func (h *history) vanished(text []byte) bool {
	return len(bytes.TrimSpace(text)) == 0 && strings.TrimSpace(h.Config) != ""
}

// ForgetVanishedConfig does for a state folder with no daemon what [Store.Reload] does: it accepts
// that config.toml is missing or empty. It reports whether there was anything to accept.
func ForgetVanishedConfig(dir state.Dir) (bool, error) {
	h, err := readHistory(dir)
	if err != nil {
		return false, err
	}
	text, err := readConfig(dir)
	if err != nil || !h.vanished(text) {
		return false, err
	}
	if err := dir.CheckOwner(); err != nil {
		return false, err
	}
	h.Config = string(text)
	return true, h.save()
}
