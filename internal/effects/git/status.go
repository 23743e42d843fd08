package git

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

type kind uint8

const (
	tracked kind = iota
	untracked
	ignored
)

// file is something in a working tree that is not simply as HEAD has it.
type file struct {
	path string // absolute
	kind kind
	id   plumbing.Hash // in the index; zero if the call has staged it

	staged   bool // the index differs from HEAD
	edited   bool // the disk differs from the index
	missing  bool // it is not on disk
	added    bool // it is not in HEAD
	removed  bool // it is in HEAD, and no longer in the index
	unmerged bool // it has a conflict or was added with -N, and so cannot be stashed
	skipped  bool // skip-worktree hides its edits from git
	maybe    bool // the call may have added it

	folder   bool // an ignored or unreadable folder, or another repository, whose files are not listed
	repo     bool // a submodule if tracked, else a nested repository
	output   bool // a dependency, build output or a cache
	inNew    bool // its folder holds no tracked file
	inTheWay bool // a tracked file or folder belongs in its place
}

// changed reports whether a tracked file holds work.
func (f *file) changed() bool {
	return f.kind == tracked && !f.repo && (f.staged || f.edited && !f.missing)
}

// status returns the tree's files after the call's earlier commands.
func (t *tree) status() []*file {
	t.settle()
	if t.files == nil {
		t.files = t.scan("")
	}
	return t.files
}

func (r *repository) later(change func()) { r.pending = append(r.pending, change) }

func (r *repository) settle() {
	pending := r.pending
	r.pending = nil
	for _, change := range pending {
		change()
	}
}

// update calls change for each file that spec matches, and drops those for which it returns true.
func (t *tree) update(spec pathspec, change func(*file) (gone bool)) {
	t.spend(len(t.status()) * 16)
	t.files = slices.DeleteFunc(t.files, func(f *file) bool { return spec.matches(t.rel(f.path), f.folder) && change(f) })
}

// storedRoot returns the tree of HEAD as it is on disk.
func (t *tree) storedRoot() plumbing.Hash {
	_, id := t.follow(t.head(), t.storedRef)
	return t.root(id)
}

// scan reads the status of what is at or below scope, a path from the top.
func (t *tree) scan(scope string) []*file {
	if t.top == "" {
		return []*file{}
	}
	x, settings, root := t.loadIndex(), t.config(), t.storedRoot()
	entries := x.entries
	if scope != "" {
		entries = slices.Concat(x.between(scope, scope+"\x00"), x.between(scope+"/", scope+"0")) // "0" follows "/"
	}

	// Most of the time goes in asking about each tracked file, so that is done beside the walk.
	fileMode := !settings.isFalse("core.filemode") && runtime.GOOS != "windows"
	suspect := make([]bool, len(entries))
	var group sync.WaitGroup
	for start, size := 0, max(len(entries)/4+1, 500); start < len(entries); start += size {
		group.Go(func() {
			for i := start; i < min(start+size, len(entries)); i++ {
				info, err := t.disk.Lstat(t.top + "/" + entries[i].Name)
				suspect[i] = err != nil || !x.vouchesFor(entries[i], info) || !sameMode(entries[i], info, fileMode)
			}
		})
	}
	files := t.others(scope)
	for _, f := range files {
		old, _ := t.objects.find(root, t.rel(f.path))
		f.removed = old.mode > modeFolder && !f.folder
	}
	group.Wait()

	dir, unchanged := "/", false
	for i, e := range entries {
		if i > 0 && e.Name == entries[i-1].Name { // another side of a conflict
			continue
		}
		if parent := e.Name[:max(strings.LastIndexByte(e.Name, '/'), 0)]; parent != dir {
			dir, unchanged = parent, t.unchanged(root, parent)
		}
		f := file{id: e.Hash, repo: e.Mode == modeSubmodule, unmerged: e.Stage != 0 || e.IntentToAdd}
		if !unchanged {
			old, _ := t.objects.find(root, e.Name)
			f.added = old.mode == 0 || old.mode == modeFolder
			f.staged = old != treeEntry{uint32(e.Mode), e.Hash} && !f.unmerged
		}
		if f.folder = f.repo; !f.repo && (suspect[i] || f.unmerged) {
			f.edited, f.missing = t.compare(e, fileMode)
			f.edited = f.edited && (!e.SkipWorktree || !f.missing) || f.unmerged
			f.skipped = e.SkipWorktree && !settings.isTrue("core.sparsecheckout")
		}
		if (f.staged || f.edited || f.repo) && t.spend(fileCost) {
			found := f
			found.path = t.abs(e.Name)
			files = append(files, &found)
		}
	}
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	return files
}

// unchanged reports whether a folder is the same in the index as in a tree, reading no more of
// the tree than it must.
func (t *tree) unchanged(root plumbing.Hash, dir string) bool {
	entry, here := treeEntry{modeFolder, root}, ""
	for part := range strings.SplitSeq(dir, "/") {
		if entry.mode != modeFolder || entry.id == t.index.folders[here] || !t.spend(len(here)) {
			break
		}
		entry, here = t.objects.tree(entry.id)[part], path.Join(here, part)
	}
	return entry == treeEntry{modeFolder, t.index.folders[here]}
}

// vouchesFor reports whether a file is as it was when it was indexed. One that was written no
// earlier than the index may have changed again within the same tick.
func (x *index) vouchesFor(e *indexEntry, info fs.FileInfo) bool {
	changed, known := changedAt(info)
	return uint32(info.Size()) == e.Size && info.ModTime().Equal(e.ModifiedAt) && e.ModifiedAt.Before(x.written) &&
		(!known || changed.Equal(e.CreatedAt))
}

func sameMode(e *indexEntry, info fs.FileInfo, fileMode bool) bool {
	if e.Mode == modeLink { // without core.symlinks it is a file that holds the target
		return info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink
	}
	return info.Mode().IsRegular() && (!fileMode || (info.Mode()&0o100 != 0) == (e.Mode == modeProgram))
}

func (t *tree) compare(e *indexEntry, fileMode bool) (edited, missing bool) {
	info, err := t.disk.Lstat(t.abs(e.Name))
	if absent(err) || err == nil && info.IsDir() {
		return true, true
	}
	// A size of 0 is how git marks an entry that it does not trust.
	return err != nil || !sameMode(e, info, fileMode) || e.Size != 0 && e.Size != uint32(info.Size()) || !t.holds(t.abs(e.Name), e.Hash), false
}

// holds reports whether a file is certain to have a blob's contents. No filter is run, so a file
// that one would change counts as different.
func (t *tree) holds(name string, id plumbing.Hash) bool {
	text, err := t.contents(name)
	if err != nil {
		return false
	}
	return hashObject("blob", []byte(text)) == id || t.config().isTrue("core.autocrlf") && !isBinary(text) &&
		hashObject("blob", []byte(strings.ReplaceAll(text, "\r\n", "\n"))) == id
}

// contents returns a file's text or a link's target.
func (t *tree) contents(name string) (string, error) {
	switch info, err := t.disk.Lstat(name); {
	case err != nil:
		return "", err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := t.disk.ReadLink(name)
		return filepath.ToSlash(target), err
	case info.Size() > maxObject:
		return "", ErrTooLarge
	}
	one := reader{disk: t.disk, spent: t.spent} // one file that cannot be read spoils no other
	text := one.read(name, maxObject)
	t.spend(int(one.spent - t.spent))
	return text, one.err
}

// isBinary is git's test.
func isBinary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }
