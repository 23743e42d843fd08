package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"aead.dev/minisign"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/fleet/release"
)

const (
	fleetFolder = "fleet"
	heldVersion = 1
)

var errOtherModule = errors.New("the module is not the one that was signed")

// heldRelease is a release that this node took, or is trying.
type heldRelease struct {
	*release.Signed
	// modules holds those that are not in the state folder yet, by digest.
	modules map[string][]byte
}

// heldRecord keeps a release with what it was verified by, so that no edit of [fleet] lifts it.
type heldRecord struct {
	Version int                `json:"version"`
	Fleet   string             `json:"fleet"`
	Key     minisign.PublicKey `json:"key"`
	Release string             `json:"release"`
}

func heldFile(dir state.Dir, shadow bool) string {
	return dir.Join(fleetFolder, release.Audience{Shadow: shadow}.State()+".json")
}

func moduleFile(digest string) string { return path.Join(fleetFolder, moduleName(path.Base(digest))) }

// readHeld returns nil if the node has taken no release in this state.
func readHeld(dir state.Dir, shadow bool) (*heldRelease, error) {
	var record heldRecord
	var r heldRelease
	data, err := os.ReadFile(heldFile(dir, shadow))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err == nil && record.Version != heldVersion {
		err = fmt.Errorf("format %d is unknown to this version of elfhost", record.Version)
	}
	if err == nil {
		r.Signed, err = release.Open([]byte(record.Release), record.Fleet, record.Key)
	}
	if err != nil {
		return nil, damaged(heldFile(dir, shadow), err)
	}
	return &r, nil
}

func damaged(file string, cause error) error {
	return fmt.Errorf("%s is damaged (%w); delete its folder, and the node fetches its releases again", file, cause)
}

func (r *heldRelease) module(dir state.Dir, blob release.Blob) ([]byte, error) {
	wasm, inMemory := r.modules[blob.Digest]
	if !inMemory {
		return storedModule(dir, blob)
	} else if release.BlobOf(wasm) != blob {
		return nil, errOtherModule
	}
	return wasm, nil
}

func storedModule(dir state.Dir, blob release.Blob) ([]byte, error) {
	name := dir.Join(moduleFile(blob.Digest))
	wasm, err := os.ReadFile(name)
	if err == nil && release.BlobOf(wasm) != blob {
		err = errOtherModule
	}
	if err != nil {
		return nil, damaged(name, err)
	}
	return wasm, nil
}

// save writes the modules before the record that names them.
func (r *heldRelease) save(dir state.Dir) error {
	if err := os.MkdirAll(dir.Join(fleetFolder), 0o700); err != nil {
		return err
	}
	for _, plugin := range r.Plugins {
		if err := atomic.WriteFile(dir.Join(moduleFile(plugin.Digest)), bytes.NewReader(r.modules[plugin.Digest])); err != nil {
			return err
		}
	}
	record, err := json.MarshalIndent(heldRecord{heldVersion, r.Fleet, r.Key, string(r.Text)}, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(heldFile(dir, r.Shadow), bytes.NewReader(record))
}

// pruneModules deletes the fleet's modules that are not among these plugins.
func pruneModules(dir state.Dir, keep []*Plugin) {
	entries, _ := os.ReadDir(dir.Join(fleetFolder))
	for _, entry := range entries {
		file := path.Join(fleetFolder, entry.Name())
		if filepath.Ext(file) == ".wasm" && !slices.ContainsFunc(keep, func(p *Plugin) bool { return moduleFile(p.Digest()) == file }) {
			_ = os.Remove(dir.Join(file)) // What stays behind only takes room.
		}
	}
}
