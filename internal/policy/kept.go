package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/signing"
)

const (
	keptFolder  = "kept"
	keptIndex   = "index.json"
	keptVersion = 1
	// maxEarlier is how many replaced versions of a plugin stay on disk for rolling back.
	maxEarlier = 5
)

// kept is the record of what was last in force. Modules lie beside it, named by their digests.
type kept struct {
	Version int    `json:"version"`
	Config  string `json:"config"`
	// Files maps a module's path from the state folder to its last good contents.
	Files map[string]keptModule `json:"files"`
	// Earlier holds, by plugin, the versions that were enforced and are no longer, newest first.
	Earlier map[string][]keptModule `json:"earlier"`
	// Newest holds, by plugin, the highest signed version ever enforced.
	Newest map[string]string `json:"newest"`

	dir state.Dir
	// unsaved holds modules in force that could not be written, by digest.
	unsaved map[string][]byte
}

type keptModule struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
	Shadow  bool   `json:"shadow,omitempty"`
}

func readKept(dir state.Dir) (*kept, error) {
	k, name := &kept{dir: dir}, dir.Join(keptFolder, keptIndex)
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return k, nil
	}
	if err == nil {
		err = json.Unmarshal(data, k)
	}
	if err == nil && k.Version != keptVersion {
		err = fmt.Errorf("format %d is unknown to this version of elfhost", k.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; deleting it forgets the last good rules and the versions to roll back to", name, err)
	}
	return k, nil
}

func (k *kept) exists() bool { return k.Version != 0 }

func (k *kept) inForce(digest string) bool {
	for _, module := range k.Files {
		if module.Digest == digest && !module.Shadow {
			return true
		}
	}
	return false
}

func moduleName(digest string) string { return strings.TrimPrefix(digest, "sha256:") + ".wasm" }

func (k *kept) module(digest string) ([]byte, error) {
	if wasm, ok := k.unsaved[digest]; ok {
		return wasm, nil
	}
	name := k.dir.Join(keptFolder, moduleName(digest))
	wasm, err := os.ReadFile(name)
	if err == nil && host.Digest(wasm) != digest {
		return nil, fmt.Errorf("%s has been altered", name)
	}
	return wasm, err
}

// after returns the record once g, built from these modules, is in force.
func (k *kept) after(g *Generation, modules map[string][]byte) *kept {
	next := &kept{
		Version: keptVersion, Config: string(g.Config.Text), dir: k.dir, unsaved: map[string][]byte{},
		Files: map[string]keptModule{}, Earlier: map[string][]keptModule{}, Newest: map[string]string{},
	}
	maps.Copy(next.Earlier, k.Earlier)
	maps.Copy(next.Newest, k.Newest)
	for _, plugin := range g.Plugins {
		if plugin.File == "" {
			continue
		}
		module := keptModule{plugin.Name, plugin.Description().Version, plugin.Digest(), plugin.Shadow}
		next.Files[plugin.File], next.unsaved[module.Digest] = module, modules[module.Digest]
		newest := next.Newest[module.Name]
		if plugin.Signer != "" && !plugin.Shadow && (newest == "" || signing.Older(newest, module.Version)) {
			next.Newest[module.Name] = module.Version
		}
	}
	for _, old := range k.Files {
		if !old.Shadow && !next.inForce(old.Digest) {
			others := slices.DeleteFunc(slices.Clone(next.Earlier[old.Name]), func(m keptModule) bool { return m == old })
			next.Earlier[old.Name] = append([]keptModule{old}, others[:min(len(others), maxEarlier-1)]...)
		}
	}
	return next
}

// save writes the modules before the index that names them, then deletes what it no longer names.
func (k *kept) save() error {
	if err := os.MkdirAll(k.dir.Join(keptFolder), 0o700); err != nil {
		return err
	}
	for digest, wasm := range k.unsaved {
		if err := k.write(moduleName(digest), wasm); err != nil {
			return err
		}
		delete(k.unsaved, digest)
	}
	index, err := json.MarshalIndent(k, "", "  ")
	if err != nil {
		return err
	}
	if err := k.write(keptIndex, index); err != nil {
		return err
	}
	return k.prune()
}

func (k *kept) write(name string, data []byte) error {
	name = k.dir.Join(keptFolder, name)
	if present, err := os.ReadFile(name); err == nil && bytes.Equal(present, data) {
		return nil
	}
	return atomic.WriteFile(name, bytes.NewReader(data))
}

func (k *kept) prune() error {
	named := map[string]bool{keptIndex: true}
	for _, module := range slices.Concat(append(slices.Collect(maps.Values(k.Earlier)), slices.Collect(maps.Values(k.Files)))...) {
		named[moduleName(module.Digest)] = true
	}
	entries, err := os.ReadDir(k.dir.Join(keptFolder))
	for _, entry := range entries {
		if !named[entry.Name()] {
			err = errors.Join(err, os.Remove(k.dir.Join(keptFolder, entry.Name())))
		}
	}
	return err
}
