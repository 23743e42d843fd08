package session

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"
)

const version = 1

// header starts each file.
type header struct {
	Version int `json:"version"`
}

func (h header) readable() bool { return h.Version == version }

func fileOf(folder, id string) string {
	hash := sha256.Sum256([]byte(id))
	return filepath.Join(folder, fmt.Sprintf("%x.json", hash[:16]))
}

// load leaves record as it is if there is no such file.
func load(file string, record interface{ readable() bool }) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && (json.Unmarshal(data, record) != nil || !record.readable()) {
		return fmt.Errorf("%s is damaged or from a newer elfhost: delete it", file)
	}
	return err
}

// save replaces a file in one step, so that reading needs no lock.
func save(file string, record any) error {
	data, err := json.Marshal(record)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700)); err != nil {
		return err
	}
	return atomic.WriteFile(file, bytes.NewReader(data))
}
