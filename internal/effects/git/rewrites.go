package git

import (
	"cmp"
	"slices"
)

// Rewrites reports whether a command may change or remove one file on disk, by taking it from another
// commit, stashing it or matching it with a pathspec. Ask before [Session.Run], whose Loss has the edits that
// are discarded. What a pull will bring cannot be known, and does not count.
func (s *Session) Rewrites(command Command, name string) bool {
	defer s.begin()()
	verb := command.normalise()
	c := &call{Command: command, cwd: s.resolve(command.Dir)}
	c.tree = s.locate(c.cwd, c.option("--git-dir", "GIT_DIR"), c.option("--work-tree", "GIT_WORK_TREE"))
	if c.top == "" || !within(name, c.top) || c.has("-h", "--help") {
		return false
	}
	c.config, _ = c.configure(verb, c.settings()) // Run reports what is not understood.
	in := func(commit string) treeEntry {
		entry, _ := c.objects.find(c.rootOf(commit), c.rel(name))
		return entry
	}
	head := func() treeEntry { return in(c.id(c.head())) }
	differs := func(revision string) bool {
		switch revision {
		case "":
			return false
		case "-", "@{-1}":
			revision = c.lastCheckedOut()
		}
		commit := c.revision(revision)
		if remote := c.remoteBranch(revision); commit == unresolved && remote != "" {
			commit = c.revision(remote)
		}
		return commit == unresolved || in(commit) != head()
	}
	changes := func(revision string) bool {
		commit := c.revision(revision)
		return commit == unresolved || in(commit) != in(c.parent(commit, 0))
	}
	among := func(paths []string) bool { return c.pathspec(paths).matches(c.rel(name), false) }
	if creating := map[string][]string{"checkout": {"-b", "-B", "--orphan"}, "switch": {"-c", "-C", "--create", "--force-create", "--orphan"}}[verb]; creating != nil {
		c.creates(creating...) // The new branch's name is no revision.
	}
	words := c.words()
	switch verb {
	case "checkout":
		revision, paths := c.revisionAndPaths()
		return among(paths) && differs(revision)
	case "switch":
		return differs(at(words, 0)) || c.has("--orphan") && head().mode != 0
	case "restore":
		return (c.has("-W", "--worktree") || !c.has("-S", "--staged")) && among(words) && differs(c.value("-s", "--source"))
	case "reset":
		return c.has("--hard", "--merge", "--keep") && differs(at(words, 0))
	case "read-tree":
		return c.has("-u") && (c.has("--empty") || slices.ContainsFunc(words, differs))
	case "merge", "rebase":
		return slices.ContainsFunc(append(words, c.value("--onto")), differs)
	case "revert", "cherry-pick":
		return slices.ContainsFunc(words, changes)
	case "rm":
		return !c.dry() && !c.has("--cached") && among(words) && c.loadIndex().lookup(c.rel(name)) != nil
	case "stash":
		before, paths, _ := c.split()
		switch at(before, 0) {
		case "pop", "apply":
			return len(*c.stashList()) > 0 && c.fullName("stash") != "" && changes(cmp.Or(stashName(at(before, 1)), "stash"))
		case "push":
			paths = words[1:]
		case "", "save":
		default:
			return false
		}
		return (head().mode != 0 || c.has("-u", "--include-untracked", "-a", "--all") || c.loadIndex().lookup(c.rel(name)) != nil) &&
			among(paths) && !c.holds(name, head().id)
	}
	return false
}

// stashName spells "2" as "stash@{2}".
func stashName(word string) string {
	if isHex(word, 1, 3) {
		return "stash@{" + word + "}"
	}
	return word
}
