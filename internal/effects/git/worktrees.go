package git

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// create records a tree that the call makes. Its git folder is not on disk, and so reads as empty.
func (s *Session) create(top string, shared *repository, head string) *tree {
	t := &tree{repository: shared, gitDir: top + "/.git", top: top}
	if shared == nil {
		t.repository = s.newRepository(t.gitDir, &s.reader)
	}
	t.moved[t.head()], s.created[top] = head, t
	return t
}

// vacant returns the folder that a word names, if git would agree to check out into it, or "".
func (c *call) vacant(word string) string {
	dir := c.session.resolve(join(c.cwd, word))
	if entries, err := c.session.tryList(dir); err != nil || len(entries) > 0 || atRunTime(dir) || !isAbs(dir) || c.session.created[dir] != nil {
		return ""
	}
	return dir
}

// initialise is git init. Files that are already in the folder become untracked files.
func initialise(c *call) {
	top := c.session.resolve(join(c.cwd, at(c.words(), 0)))
	if !c.session.exists(top+"/.git") && c.session.created[top] == nil && !atRunTime(top) && !c.has("--bare") && c.option("--git-dir", "GIT_DIR") == "" {
		t := c.session.create(top, nil, "")
		t.moved[t.head()] = "ref: " + heads + cmp.Or(c.value("-b", "--initial-branch"), t.config().get("init.defaultbranch"), "master")
	}
}

func clone(c *call) {
	words := c.words()
	name := path.Base(strings.TrimSuffix(strings.TrimRight(at(words, 0), "/"), ".git"))
	if name = name[strings.LastIndex(name, ":")+1:]; c.has("--bare", "--mirror") {
		name += ".git"
	}
	top := c.vacant(cmp.Or(at(words, 1), name))
	if top == "" {
		return
	}
	t := c.session.create(top, nil, "")
	t.invent(true) // stands for all that was fetched, which the remote still has
	if branch := c.value("-b", "--branch"); branch != "" {
		t.moved[heads+branch], t.moved[t.head()] = t.moved[t.head()], "ref: "+heads+branch
	}
	t.local.add("remote."+cmp.Or(c.value("-o", "--origin"), "origin")+".url", at(words, 0))
	t.cloned = true
}

func worktree(c *call) {
	switch at(c.Operands, 0) {
	case "add":
		words, replaced := c.words(), c.value("-B")
		name, revision := cmp.Or(replaced, c.value("-b")), at(words, 2)
		if name == "" && !c.has("-d", "--detach") && (revision == "" || c.fullName(heads+revision) != "") {
			name = cmp.Or(revision, path.Base(at(words, 1)))
		}
		head := c.revision(revision)
		if name != "" {
			c.makeRef(heads+name, head, replaced != "")
			head = "ref: " + heads + name
		}
		if top := c.vacant(at(words, 1)); top != "" && c.gitDir != "" {
			c.session.create(top, c.repository, head).files = []*file{}
		}
	case "remove":
		c.removeWorktree(at(c.words(), 1))
	}
}

func (c *call) removeWorktree(word string) {
	c.risky = c.forced() || c.gitDir != ""
	t := c.session.nested(c.resolve(join(c.cwd, word)))
	for _, top := range c.worktrees() { // git first tries the word as the end of a path
		if strings.HasSuffix(top, "/"+word) {
			t = c.session.nested(top)
		}
	}
	if t == nil {
		if c.forced() && (atRunTime(word) || c.exists(join(c.cwd, word))) {
			c.unknown("the worktree cannot be worked out")
		}
		return
	}
	// Unless it is forced, git refuses to lose anything but ignored files.
	if !c.forced() && slices.ContainsFunc(t.status(), func(f *file) bool { return f.kind == untracked || f.changed() && !f.skipped }) {
		return
	}
	for _, f := range t.status() {
		c.session.each(f, true, c.lose)
		if sub := c.session.nested(f.path); f.kind == tracked && f.repo && sub != nil { // its git folder goes too
			c.facts.Loss.Commits += sub.unpushed()
			c.facts.Loss.Stashes += len(*sub.stashList())
		}
	}
	c.loseCarried(t.carried)
	c.setRef(t.head(), "")
	t.files = []*file{}
}

func submodule(c *call) {
	words := c.words()
	if verb := at(words, 0); c.forced() && (verb == "deinit" || verb == "update") {
		c.risky = true
		c.eachSubmodule(c.tree, c.pathspec(words[1:]), verb == "deinit")
	}
}

func (c *call) eachSubmodule(t *tree, spec pathspec, deinit bool) {
	for _, f := range t.status() {
		if f.kind != tracked || !f.repo || !spec.matches(t.rel(f.path), false) {
			continue
		}
		if deinit {
			c.session.each(f, true, c.lose)
		} else if sub := c.session.nested(f.path); sub != nil {
			old, recorded := sub.ref(sub.head()), at(sub.objects.matching(f.id.String()), 0)
			c.fromCommit(sub, pathspec{}, overwrite{commit: cmp.Or(recorded, unresolved)})
			sub.moved[sub.head()] = recorded
			c.facts.Loss.Commits += sub.orphans([]string{old}, sub.holders)
			if c.has("--recursive") {
				c.eachSubmodule(sub, pathspec{}, false)
			}
		}
	}
}
