package git

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// lose counts a file that the command would destroy.
func (c *call) lose(f *file) {
	loss := &c.facts.Loss
	switch {
	case f.kind == tracked:
		loss.Edits++
	case f.kind == untracked:
		loss.Untracked++
	case f.output:
		return
	default:
		loss.Ignored++
	}
	if !f.missing {
		loss.Files = append(loss.Files, f.path)
	}
}

// discards marks the command as one that destroys files at the given paths, and returns them.
func (c *call) discards(paths []string) pathspec {
	c.risky = true
	spec := c.pathspec(paths)
	c.facts.Loss.SingleFiles = c.single(spec, paths)
	c.settle()
	c.loseCarried(c.carried)
	return spec
}

// fromIndex puts back the index's version of files.
func (c *call) fromIndex(paths []string) {
	c.update(c.discards(paths), func(f *file) bool {
		if f.kind == tracked && f.repo {
			c.recurse(f)
		} else if f.inTheWay {
			c.session.each(f, true, c.lose)
		} else if f.kind == tracked && f.edited && !f.skipped {
			if !f.missing {
				c.lose(f)
			}
			f.edited, f.missing = f.unmerged, false
		}
		return f.inTheWay
	})
}

// overwrite says how files are put back from a commit.
type overwrite struct {
	commit    string
	keepIndex bool
	overlay   bool // files that the commit lacks stay
}

func (c *call) fromCommit(t *tree, spec pathspec, how overwrite) {
	root := t.rootOf(how.commit)
	t.update(spec, func(f *file) bool {
		entry, needed := t.objects.find(root, t.rel(f.path))
		switch {
		case f.kind == tracked && f.repo:
			c.recurse(f)
			return false
		case f.kind != tracked && !f.maybe:
			if how.commit == unresolved && f.kind == untracked && !c.unborn() {
				c.unknown("the commit cannot be worked out, and may replace untracked files")
			}
			if needed || f.inTheWay && !how.overlay {
				c.session.each(f, true, func(f *file) {
					name := t.rel(f.path)
					if entry, needed := t.objects.find(root, name); (needed || f.inTheWay) && spec.matches(name, false) && !t.holds(f.path, entry.id) {
						c.lose(f)
					}
				})
			}
			return needed && !f.folder
		case f.skipped && !f.staged, how.overlay && !needed && isHex(how.commit, 40, 40):
			return false
		}
		onDisk := f.kind != tracked || f.edited && !f.missing || f.staged && f.id.IsZero() && !how.keepIndex
		if onDisk && !t.holds(f.path, entry.id) || f.staged && !how.keepIndex && !f.id.IsZero() && f.id != entry.id {
			c.lose(f)
		}
		f.edited, f.missing = false, false
		return !how.keepIndex || !f.staged
	})
}

// recurse resets a submodule, if the command goes into them.
func (c *call) recurse(submodule *file) {
	if c.has("--recurse-submodules") || c.config.isTrue("submodule.recurse") && !c.has("--no-recurse-submodules") {
		if t := c.session.nested(submodule.path); t != nil {
			c.fromCommit(t, pathspec{}, overwrite{commit: t.id(t.head())})
		}
	}
}

func (t *tree) unborn() bool { return t.id(t.head()) == "" }

func (c *call) resetFiles(commit string) {
	c.fromCommit(c.tree, c.discards(nil), overwrite{commit: commit})
}

// revisionAndPaths divides operands as checkout and reset do. The revision is "" if none is given.
func (c *call) revisionAndPaths() (revision string, paths []string) {
	before, after, separated := c.split()
	first := at(before, 0)
	if separated || first == "" {
		return first, after
	}
	if first == "-" || first == "HEAD" || c.revision(first) != unresolved {
		return first, before[1:]
	}
	// It is neither a known commit nor certainly a path: go by its looks.
	name := join(c.cwd, first)
	if c.exists(name) || strings.ContainsAny(first, "*?[:") || c.top == "" && path.Ext(first) != "" || c.remoteBranch(first) == "" &&
		(c.loadIndex().lookup(c.rel(name)) != nil || c.loadIndex().hasFolder(c.rel(name))) {
		return "", before
	}
	return first, before[1:]
}

func checkout(c *call) {
	created, replaced := c.creates("-b", "--orphan"), c.creates("-B")
	revision, paths := c.revisionAndPaths()
	switch {
	case len(paths) == 0 && !c.has("-p", "--patch", "--pathspec-from-file"):
		// A word known only at run time may be "." as well as a branch.
		if atRunTime(revision) && created+replaced == "" && !c.forced() && !slices.Contains(c.Operands, "--") {
			if c.risky = true; slices.ContainsFunc(c.status(), (*file).changed) {
				c.unknown(errRunTime.Error())
			}
		}
		c.switchTo(revision, created, replaced, c.forced())
	case revision == "":
		c.fromIndex(paths)
	default:
		c.fromCommit(c.tree, c.discards(paths), overwrite{commit: c.revision(revision), overlay: !c.has("--no-overlay")})
	}
}

func switchBranch(c *call) {
	created, replaced := c.creates("-c", "--create", "--orphan"), c.creates("-C", "--force-create")
	c.switchTo(at(c.words(), 0), created, replaced, c.forced() || c.has("--discard-changes"))
}

func restore(c *call) {
	source, staged := c.value("-s", "--source"), c.has("-S", "--staged")
	switch {
	case staged && !c.has("-W", "--worktree"):
		c.unstage(c.words())
	case source == "" && !staged:
		c.fromIndex(c.words())
	default:
		c.fromCommit(c.tree, c.discards(c.words()), overwrite{commit: c.revision(source), keepIndex: !staged, overlay: c.has("--overlay")})
	}
}

func reset(c *call) {
	if !c.has("--hard", "--merge", "--keep") {
		revision, paths := c.revisionAndPaths()
		if revision != "" && revision != "HEAD" && len(paths) == 0 {
			// The commits' work stays in the files, until a later command discards those.
			name, old := c.follow(c.head(), c.ref)
			c.moved[name] = c.revision(revision)
			c.later(func() { c.carried.commits = append(c.carried.commits, old) })
		}
		if !c.has("--soft") {
			c.unstage(paths)
		}
		return
	}
	revision := at(c.words(), 0)
	commit := c.revision(revision)
	switch {
	case c.has("--hard"):
		c.resetFiles(commit)
	case c.has("--merge"): // which keeps what is not staged
		c.update(c.discards(nil), func(f *file) bool {
			gone := f.changed() && (f.unmerged || !f.edited)
			if gone {
				c.lose(f)
			}
			return gone
		})
	default:
		c.unstage(nil)
	}
	if name, _ := c.follow(c.head(), c.ref); revision != "" {
		c.setRef(name, commit)
	}
}

func checkoutIndex(c *call) {
	paths := c.words()
	if c.has("-a", "--all") {
		paths = []string{"."}
	}
	switch {
	case !c.forced() || c.has("--temp") || len(paths) == 0 && !c.has("--stdin"):
	case c.has("--prefix"):
		if len(c.session.unsaved(join(c.top, c.value("--prefix")))) > 0 || atRunTime(c.value("--prefix")) {
			c.unknown("it may overwrite files under the prefix")
		}
	default:
		c.fromIndex(paths)
	}
}

func readTree(c *call) {
	if c.has("--reset") && c.has("-u") && !c.dry() {
		c.resetFiles(c.revision(cmp.Or(last(c.words()), "$")))
	}
}

// remove is git rm, which refuses to lose anything unless it is forced.
func remove(c *call) {
	switch {
	case c.dry():
	case c.has("--cached"):
		spec := c.pathspec(c.words())
		c.later(func() {
			c.update(spec, func(f *file) bool {
				if f.changed() { // where a commit would no longer save it
					*f = file{path: f.path, kind: untracked, missing: f.missing, removed: !f.added}
				}
				return false
			})
		})
	case c.forced():
		c.update(c.discards(c.words()), func(f *file) bool {
			if f.kind == tracked || f.maybe {
				c.session.each(f, true, c.lose)
			}
			return f.kind == tracked
		})
	}
}

func clean(c *call) {
	if c.dry() || !c.forced() && !c.has("-i", "--interactive") && !c.config.isFalse("clean.requireforce") {
		return
	}
	paths := c.words()
	folders, repos := c.has("-d") || len(paths) > 0, len(c.values("-f", "--force")) > 1
	if len(paths) == 0 {
		paths = []string{"."}
	}
	spec := c.discards(paths)
	patterns := c.values("-e", "--exclude")
	extra := c.parseRules(strings.Join(patterns, "\n"), "")
	all, onlyIgnored := c.has("-x") || slices.ContainsFunc(patterns, atRunTime), c.has("-X")
	removes := func(f *file) bool {
		excluded, matched := extra.matchFile(c.rel(f.path))
		if !matched {
			excluded = f.kind == ignored && !all
		}
		return spec.matches(c.rel(f.path), false) && (excluded == onlyIgnored || all && !excluded)
	}
	c.update(spec, func(f *file) bool {
		// Without -d, git leaves whole folders alone, though -X still looks inside those that stay.
		inFolder := f.folder && !within(c.cwd, f.path) || f.inNew && !onlyIgnored && path.Dir(f.path) != c.cwd
		if f.kind == tracked || inFolder && !folders || f.kind == ignored && !all && !onlyIgnored && len(extra) == 0 {
			return false
		}
		c.session.each(f, repos, func(inside *file) {
			if removes(&file{path: inside.path, kind: f.kind}) {
				c.lose(inside)
			}
		})
		return !f.folder && removes(f)
	})
}
