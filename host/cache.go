package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/natefinch/atomic"
	"github.com/tetratelabs/wazero"
)

const (
	// minCachedBytes is the size below which a module compiles in about the time that storing it takes.
	minCachedBytes = 32 << 10
	// maxCacheEntries is how many modules' code is kept: about 10 MB each for plugins in Go.
	maxCacheEntries = 32

	entryPrefix    = "module-"
	checksumSuffix = ".crc"
)

// cache is a folder of native code, with an entry for each module. Several processes can share
// it without a lock: wazero writes each file atomically, and whoever loses a race compiles again.
type cache struct {
	dir    string
	logger hclog.Logger
}

// cacheEntry is one module's folder in the cache.
type cacheEntry struct {
	cache
	path string
	code wazero.CompilationCache
}

// open returns a module's entry, cleared of damaged files, unless the cache is not to be used.
func (c cache) open(metered []byte) (entry cacheEntry, ok bool) {
	if c.dir == "" || len(metered) < minCachedBytes {
		return entry, false
	}
	entry = cacheEntry{cache: c, path: filepath.Join(c.dir, fmt.Sprintf("%s%x", entryPrefix, sha256.Sum256(metered)))}
	err := entry.prepare()
	if err == nil {
		entry.code, err = wazero.NewCompilationCacheWithDir(entry.path)
	}
	c.report(err)
	return entry, err == nil
}

func (c cache) report(err error) {
	if err != nil {
		c.logger.Debug("cannot use the compilation cache", "error", err)
	}
}

func (e cacheEntry) prepare() error {
	if err := os.MkdirAll(e.path, 0o700); err != nil {
		return err
	}
	// Whoever can write here can run code as this user.
	if info, err := os.Stat(e.dir); err != nil || info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(e.dir, 0o700); err != nil {
			return err
		}
	}
	// wazero's own checksum leaves out the lengths and offsets in a file, and it trusts them.
	return e.eachFile(func(path string) error {
		want, _ := os.ReadFile(path + checksumSuffix) // a missing checksum matches nothing
		if got, err := checksum(path); err == nil && got == string(want) {
			return nil
		}
		return errors.Join(os.RemoveAll(path+checksumSuffix), os.RemoveAll(path))
	})
}

// commit records the checksums of new files, and makes room.
func (e cacheEntry) commit() {
	e.report(e.eachFile(func(path string) error {
		if _, err := os.Stat(path + checksumSuffix); err == nil {
			return nil
		}
		sum, err := checksum(path)
		if err != nil {
			return err
		}
		return atomic.WriteFile(path+checksumSuffix, strings.NewReader(sum))
	}))
	e.report(os.Chtimes(e.path, time.Time{}, time.Now()))
	e.report(e.evict())
}

func (e cacheEntry) discard() { e.report(os.RemoveAll(e.path)) }

// eachFile visits the files of code, which wazero names by a hash. Those with an extension are
// checksums, or are still being written.
func (e cacheEntry) eachFile(visit func(path string) error) error {
	return filepath.WalkDir(e.path, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || filepath.Ext(path) != "" {
			return err
		}
		return visit(path)
	})
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%08x", hash.Sum32()), errors.Join(err, file.Close())
}

// evict removes the entries that were used longest ago, and nothing that is not an entry.
func (c cache) evict() error {
	files, err := os.ReadDir(c.dir)
	if err != nil || len(files) <= maxCacheEntries {
		return err
	}
	var entries []fs.FileInfo
	for _, file := range files {
		if info, err := file.Info(); err == nil && strings.HasPrefix(file.Name(), entryPrefix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries[min(len(entries), maxCacheEntries):] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.dir, entry.Name())))
	}
	return err
}
