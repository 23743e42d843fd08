package git

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// carried is saved work that the call has turned back into edits, by popping a stash or by a soft
// reset. Its files are not known, so any later command that discards files is taken to lose it.
type carried struct {
	stashes int
	commits []string
}

func (c *call) loseCarried(work carried) {
	c.facts.Loss.Stashes += work.stashes
	c.dropped = append(c.dropped, work.commits...)
}

func add(c *call) {
	spec, intent := c.pathspec(c.words()), c.has("-N", "--intent-to-add")
	all := c.has("-A", "--all") || len(c.words()) > 0 && !c.has("-u", "--update")
	spec.unsure = spec.unsure || c.has("-p", "--patch", "-i", "--interactive", "-e", "--edit")
	if c.dry() || !all && !spec.unsure && !c.has("-u", "--update") {
		return
	}
	c.later(func() {
		if c.forced() {
			c.openIgnored(spec)
		}
		c.update(spec, func(f *file) bool {
			switch {
			case f.folder || f.skipped || f.kind != tracked && !all && !spec.unsure || f.kind == ignored && !c.forced():
			case spec.unsure:
				f.maybe = true
			case intent && f.kind != tracked:
				f.kind, f.added, f.edited, f.unmerged = tracked, true, true, true
			case !intent && (f.kind != tracked || f.edited):
				gone := f.missing
				*f = file{path: f.path, staged: true, added: f.added || f.kind != tracked && !f.removed, inNew: f.inNew}
				return gone
			}
			return false
		})
	})
}

// openIgnored replaces the ignored folders that spec reaches by the files in them.
func (t *tree) openIgnored(spec pathspec) {
	var inside []*file
	t.update(spec, func(f *file) bool {
		opened := f.kind == ignored && f.folder && !f.repo
		if opened {
			t.session.eachBelow(*f, false, true, func(f *file) { inside = append(inside, f) })
		}
		return opened
	})
	t.files = append(t.files, inside...)
}

func (c *call) unstage(paths []string) {
	spec := c.pathspec(paths)
	c.later(func() {
		c.update(spec, func(f *file) bool {
			switch {
			case f.removed && !spec.unsure:
				*f = file{path: f.path, edited: true}
			case !f.changed():
			case spec.unsure || c.has("-p", "--patch"):
				f.edited, f.maybe = true, true
			case f.added:
				gone := f.missing
				*f = file{path: f.path, kind: untracked, inNew: f.inNew}
				return gone
			default:
				f.staged, f.edited, f.unmerged = false, true, false
			}
			return false
		})
	})
}

func move(c *call) { c.renamed = c.renamed || !c.dry() }

func commit(c *call) {
	if c.has("--dry-run", "--short", "--porcelain", "--long") {
		return
	}
	parents := []string{c.id(c.head())}
	if c.has("--amend") {
		parents = []string{c.parent(parents[0], 0), c.parent(parents[0], 1)}
	}
	c.invent(false, parents...)
	spec, named := c.pathspec(c.words()), len(c.words()) > 0 || c.has("--pathspec-from-file")
	c.later(func() { c.commitFiles(spec, named) })
}

func (c *call) commitFiles(spec pathspec, named bool) {
	unsure := named && spec.unsure || c.has("-p", "--patch", "--interactive")
	all, index := c.has("-a", "--all") || unsure, !named || c.has("-i", "--include")
	c.committed = append([]file{}, c.committed...)
	c.update(pathspec{}, func(f *file) bool {
		fromDisk := f.kind == tracked && !f.skipped && (all || named && spec.matches(c.rel(f.path), false))
		fromIndex := f.staged && index
		f.removed = f.removed && !index
		if f.repo || !fromDisk && !fromIndex && !f.maybe {
			return false
		}
		saved := *f
		if (fromDisk || f.maybe) && (f.edited || f.kind != tracked) {
			saved.id = plumbing.ZeroHash
		}
		if c.committed = append(c.committed, saved); unsure || !fromDisk && !fromIndex {
			return false
		}
		f.staged, f.added = false, false
		return fromDisk || !f.edited
	})
}

// stashEntry is a stash on disk, which is carried work, or one that the call makes.
type stashEntry struct {
	files   []file
	carried carried
}

// stashList returns the stashes after the call's earlier commands, newest first.
func (t *tree) stashList() *[]*stashEntry {
	if t.settle(); t.stashes == nil {
		t.stashes = &[]*stashEntry{}
		count := len(t.log(t.logFile("refs/stash")))
		if count == 0 && t.storedRef("refs/stash") != "" {
			count = 1
		}
		for range count {
			*t.stashes = append(*t.stashes, &stashEntry{carried: carried{stashes: 1}})
		}
	}
	return t.stashes
}

// stashNumber returns the position that a word such as stash@{1} names.
func stashNumber(word string) (n int, ok bool) {
	if _, selector, found := strings.Cut(word, "@{"); found {
		word = strings.TrimSuffix(selector, "}")
	}
	n, err := strconv.Atoi(word)
	return n, word == "" || err == nil && n >= 0
}

// dropStash drops one stash. If it cannot tell which, the last stands in for it.
func (c *call) dropStash(word string) {
	n, ok := stashNumber(word)
	if count := len(*c.stashList()); !ok || n >= count {
		n = max(count-1, 0)
	}
	c.dropStashes(n, n+1)
}

func (c *call) dropStashes(from, to int) {
	c.risky = true
	list := c.stashList()
	to = min(to, len(*list))
	for _, entry := range (*list)[from:to] {
		c.facts.Loss.Stashes++
		c.dropped = append(c.dropped, entry.carried.commits...)
		for _, f := range entry.files {
			if !f.missing && (f.kind != ignored || !f.output) {
				c.facts.Loss.Files = append(c.facts.Loss.Files, f.path)
			}
		}
	}
	*list = slices.Delete(*list, from, to)
}

func stash(c *call) {
	before, paths, _ := c.split()
	switch verb := at(before, 0); verb {
	case "drop":
		c.dropStash(at(c.words(), 1))
	case "clear":
		c.dropStashes(0, len(*c.stashList()))
	case "pop", "apply":
		c.later(func() { c.applyStash(at(before, 1), verb == "pop") })
	case "branch":
		c.switchTo("$", at(before, 1), "", false)
		c.later(func() { c.applyStash(at(before, 2), true) })
	case "push":
		c.pushStash(c.words()[1:])
	case "save":
		c.pushStash(nil)
	case "":
		c.pushStash(paths)
	}
}

func (c *call) pushStash(paths []string) {
	spec, unborn := c.pathspec(paths), c.unborn()
	// It saves only some of the files, so take them to be both in the stash and still in place.
	partial := spec.unsure || c.has("-p", "--patch", "-S", "--staged")
	all := c.has("-a", "--all")
	c.later(func() {
		if unborn || slices.ContainsFunc(c.status(), func(f *file) bool { return f.unmerged }) {
			return
		}
		entry := &stashEntry{}
		if all {
			c.openIgnored(spec)
		}
		c.update(spec, func(f *file) bool {
			others := all || f.removed || f.kind == untracked && c.has("-u", "--include-untracked")
			if f.folder || f.skipped || !f.staged && !f.edited && (f.kind == tracked || !others) {
				return false
			}
			if entry.files = append(entry.files, *f); !partial && f.staged && c.has("-k", "--keep-index") {
				f.edited = false
				return false
			}
			return !partial
		})
		if entry.carried = c.carried; len(paths) == 0 && !partial {
			c.carried = carried{}
		}
		if list := c.stashList(); len(entry.files)+entry.carried.stashes+len(entry.carried.commits) > 0 {
			*list = slices.Insert(*list, 0, entry)
		}
	})
}

func (c *call) applyStash(word string, drop bool) {
	list := c.stashList()
	n, ok := stashNumber(word)
	if !ok || n >= len(*list) {
		if drop && len(*list) > 0 {
			c.carried.stashes++
		}
		return
	}
	entry := (*list)[n]
	back := map[string]bool{}
	for _, f := range entry.files {
		back[f.path] = true
	}
	c.update(pathspec{}, func(f *file) bool { return back[f.path] })
	for _, f := range entry.files {
		if f.kind == tracked { // only new files come back staged
			f.staged, f.edited, f.id = f.added, !f.added, plumbing.ZeroHash
		}
		c.files = append(c.files, &f)
	}
	if drop {
		c.carried.stashes += entry.carried.stashes
		c.carried.commits = append(c.carried.commits, entry.carried.commits...)
		*list = slices.Delete(*list, n, n+1)
	}
}
