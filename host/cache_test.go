package host

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

// cacheable returns a module that is large enough to be cached.
func cacheable(version int) []byte {
	return wasmtest.FirewallIf("a", strconv.Itoa(version), strings.Repeat("x", minCachedBytes))
}

func use(t *testing.T, dir string, version int) {
	t.Helper()
	plugin, err := Load(t.Context(), cacheable(version), Options{CacheDir: dir})
	if err == nil {
		err = errors.Join(try(t, plugin, "{}"), plugin.Close())
	}
	if err != nil {
		t.Error(err)
	}
}

func codeFiles(t *testing.T, dir string) (paths []string) {
	t.Helper()
	noError(t, cacheEntry{path: dir}.eachFile(func(path string) error {
		paths = append(paths, path)
		return nil
	}))
	if len(paths) == 0 {
		t.Fatal("nothing is cached")
	}
	return paths
}

func TestCacheIsPrivateAndUsed(t *testing.T) {
	dir := t.TempDir()
	noError(t, os.Chmod(dir, 0o777))
	use(t, dir, 1)
	if info, err := os.Stat(dir); err != nil || (info.Mode().Perm() != 0o700 && runtime.GOOS != "windows") {
		t.Errorf("the cache is %v, error %v", info, err)
	}
	past := time.Now().Add(-time.Hour).Truncate(time.Minute)
	for _, path := range codeFiles(t, dir) {
		noError(t, os.Chtimes(path, past, past))
	}
	use(t, dir, 1)
	for _, path := range codeFiles(t, dir) {
		if info, err := os.Stat(path); err != nil || !info.ModTime().Equal(past) {
			t.Errorf("%s was compiled again, error %v", path, err)
		}
	}
}

func TestDamagedCacheIsReplaced(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(data []byte) []byte { return data[:len(data)/2] },
		"changed":   func(data []byte) []byte { data[len(data)/2]++; return data },
		// wazero would jump to these.
		"wrong offsets": func(data []byte) []byte { copy(data[32:], "\xff\xff\xff\x7f\xff\xff\xff\x7f"); return data },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			use(t, dir, 1)
			damaged := map[string][]byte{}
			for _, path := range codeFiles(t, dir) {
				data, err := os.ReadFile(path)
				noError(t, err)
				damaged[path] = damage(data)
				noError(t, os.WriteFile(path, damaged[path], 0o600))
			}
			use(t, dir, 1)
			for path, old := range damaged {
				if data, err := os.ReadFile(path); err != nil || bytes.Equal(data, old) {
					t.Errorf("%s was not replaced, error %v", path, err)
				}
			}
		})
	}
}

func TestUnusableCacheIsDoneWithout(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	noError(t, os.WriteFile(file, nil, 0o600))
	use(t, file, 1)
	use(t, filepath.Join(file, "below"), 1)
}

func TestCacheIsSharedWithoutALock(t *testing.T) {
	dir := t.TempDir()
	var loaders sync.WaitGroup
	for range 8 {
		loaders.Go(func() { use(t, dir, 1) })
	}
	loaders.Wait()
	use(t, dir, 1)
	codeFiles(t, dir)
}

func TestCacheKeepsWhatWasUsedLast(t *testing.T) {
	dir := t.TempDir()
	use(t, dir, 1)
	first := codeFiles(t, dir)[0]
	entries, err := filepath.Glob(filepath.Join(dir, "*"))
	noError(t, err)
	noError(t, os.Chtimes(entries[0], time.Time{}, time.Unix(1, 0)))
	for _, name := range append(strings.Fields(strings.Repeat(entryPrefix+" ", maxCacheEntries-1)), "not-ours") {
		other, err := os.MkdirTemp(dir, name)
		noError(t, err)
		noError(t, os.Chtimes(other, time.Time{}, time.Unix(2, 0)))
	}
	use(t, dir, 1) // the oldest becomes the newest
	use(t, dir, 2)
	if _, err := os.Stat(first); err != nil {
		t.Errorf("an entry in use was evicted: %v", err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != maxCacheEntries+1 || !strings.HasPrefix(left[maxCacheEntries].Name(), "not-ours") {
		t.Errorf("%d folders are left, error %v", len(left), err)
	}
}
