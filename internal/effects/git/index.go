package git

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
)

type indexEntry = gitindex.Entry

type index struct {
	entries []*indexEntry // sorted by name
	written time.Time
	folded  map[string]string        // names by their lower case, if case is ignored
	folders map[string]plumbing.Hash // the tree that each would be committed as; the top is ""
}

func (t *tree) loadIndex() *index {
	if t.index != nil {
		return t.index
	}
	t.index = &index{folders: map[string]plumbing.Hash{}}
	name := t.gitDir + "/index"
	file, size := t.open(name)
	if file == nil {
		return t.index
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || size > maxLarge || !t.spend(int(size)) {
		t.fail(name, cmp.Or(err, ErrTooLarge))
		return t.index
	}
	guard := &indexGuard{source: io.LimitReader(file, size)}
	err = gitindex.NewDecoder(guard).Decode(&guard.index)
	if source, ok := file.(io.ReaderAt); ok && errors.Is(err, gitindex.ErrInvalidChecksum) {
		var sum plumbing.Hash
		if n, _ := source.ReadAt(sum[:], size-20); n == len(sum) && sum.IsZero() { // index.skipHash
			err = nil
		}
	} else if errors.Is(err, gitindex.ErrUnknownExtension) {
		err = errors.New("a split or sparse index is not supported")
	}
	entries := guard.index.Entries
	if err == nil && (!slices.IsSortedFunc(entries, func(a, b *indexEntry) int { return strings.Compare(a.Name, b.Name) }) ||
		slices.ContainsFunc(entries, func(e *indexEntry) bool { return !plain(e.Name) })) {
		err = errDamaged
	}
	if err != nil {
		t.fail(name, err)
		return t.index
	}
	t.index.entries, t.index.written = entries, info.ModTime()
	buildTree(entries, "", func(dir string, data []byte) plumbing.Hash {
		if !t.spend(fileCost) {
			return plumbing.ZeroHash
		}
		t.index.folders[dir] = hashObject("tree", data)
		return t.index.folders[dir]
	})
	return t.index
}

// indexGuard stops the decoder once the names grow too long. In version 4 each name repeats part of
// the one before, so a small file can stand for gigabytes.
type indexGuard struct {
	source      io.Reader
	index       gitindex.Index
	seen, total int
}

func (g *indexGuard) Read(p []byte) (int, error) {
	for ; g.seen < len(g.index.Entries); g.seen++ {
		size := len(g.index.Entries[g.seen].Name)
		if g.total += size; size > maxPath || g.total > maxLarge {
			return 0, ErrTooLarge
		}
	}
	n, err := g.source.Read(p)
	if n >= maxPath && bytes.IndexByte(p[:n], 0) < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

// buildTree makes the tree of the entries below prefix, and passes it and each subtree to store.
func buildTree(entries []*indexEntry, prefix string, store func(dir string, data []byte) plumbing.Hash) plumbing.Hash {
	var data []byte
	for len(entries) > 0 {
		first, count := entries[0], 1
		name, _, nested := strings.Cut(first.Name[len(prefix):], "/")
		entry := treeEntry{uint32(first.Mode), first.Hash}
		if nested {
			below := first.Name[:len(prefix)+len(name)+1]
			for count < len(entries) && strings.HasPrefix(entries[count].Name[len(prefix):], below[len(prefix):]) {
				count++
			}
			entry = treeEntry{modeFolder, buildTree(entries[:count], below, store)}
		}
		data = append(strconv.AppendUint(data, uint64(entry.mode), 8), ' ')
		data = append(append(append(data, name...), 0), entry.id[:]...)
		entries = entries[count:]
	}
	return store(strings.TrimSuffix(prefix, "/"), data)
}

func hashObject(kind string, data []byte) plumbing.Hash {
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "%s %d\x00", kind, len(data))
	_, _ = sum.Write(data)
	return plumbing.Hash(sum.Sum(nil))
}

// position returns where the first entry of a name is, or would be.
func (x *index) position(name string) (int, bool) {
	return slices.BinarySearchFunc(x.entries, name, func(e *indexEntry, name string) int { return strings.Compare(e.Name, name) })
}

func (x *index) between(from, to string) []*indexEntry {
	start, _ := x.position(from)
	end, _ := x.position(to)
	return x.entries[start:end]
}

func (x *index) lookup(name string) *indexEntry {
	if i, found := x.position(name); found {
		return x.entries[i]
	}
	return nil
}

func (x *index) hasFolder(name string) bool {
	_, found := x.folders[name]
	return found
}
