// Package archive stores modules under their digests, beside the JSON records that name them.
package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// Version is the format of every record, which gives it under the key "version".
const Version = 1

// Folder is the path of an archive.
type Folder string

// Path locates a file in the archive.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// ReadRecord decodes a record into target, if it exists.
func (f Folder) ReadRecord(name string, target any) (found bool, err error) {
	data, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var header struct {
		Version int `json:"version"`
	}
	if err := cmp.Or(err, json.Unmarshal(data, &header)); err != nil {
		return false, err
	} else if header.Version != Version {
		return false, fmt.Errorf("format %d is unknown to this version of elfhost", header.Version)
	}
	return true, json.Unmarshal(data, target)
}

// Write stores the modules first, and then the record that names them.
func (f Folder) Write(name string, record any, modules [][]byte) error {
	for _, wasm := range modules {
		if err := WriteFile(f.Path(moduleName(host.Digest(wasm))), wasm); err != nil {
			return err
		}
	}
	data, err := stablejson.Marshal(record, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return WriteFile(f.Path(name), data)
}

// Module reads a module, and checks it against its digest.
func (f Folder) Module(digest string) ([]byte, error) {
	name := f.Path(moduleName(digest))
	wasm, err := os.ReadFile(name)
	if err == nil && host.Digest(wasm) != digest {
		return nil, fmt.Errorf("%s has been altered", name)
	}
	return wasm, err
}

// Prune deletes all but the records and the modules with these digests.
func (f Folder) Prune(digests []string) error {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".json" && !slices.ContainsFunc(digests, func(digest string) bool { return moduleName(digest) == name }) {
			err = errors.Join(err, os.Remove(f.Path(name)))
		}
	}
	return err
}

func moduleName(digest string) string {
	return strings.TrimPrefix(filepath.Base(digest), "sha256:") + ".wasm"
}

// WriteFile replaces a file all at once, unless it holds data already. It makes a missing folder, for this user alone.
func WriteFile(name string, data []byte) error {
	if present, err := os.ReadFile(name); err == nil && bytes.Equal(present, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(name, bytes.NewReader(data))
}
