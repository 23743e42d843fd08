package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// setRef moves a ref, or deletes it with "", and counts the commits that only it held.
func (c *call) setRef(name, value string) {
	c.risky = true
	old := c.ref(name)
	if atRunTime(name) {
		c.unknown(errRunTime.Error())
	} else if old == unresolved && value != unresolved && !c.cloned {
		c.unknown("an earlier command moves the ref to a commit that cannot be worked out")
	} else if old != "" && old != value && !strings.HasPrefix(old, "ref: ") {
		c.dropped = append(c.dropped, old)
	}
	c.moved[name] = value
	delete(c.doubtful, name)
}

// makeRef points a new ref at a commit. Unless it is forced, git leaves one that exists alone.
func (c *call) makeRef(name, commit string, forced bool) {
	if forced {
		c.setRef(name, commit)
	} else if c.ref(name) == "" {
		c.moved[name] = commit
	}
}

// creates returns the branch that a flag names, as its value or else as the first operand.
func (c *call) creates(flags ...string) string {
	name := c.value(flags...)
	if name == "" && c.has(flags...) && len(c.Operands) > 0 {
		name, c.Operands = c.Operands[0], c.Operands[1:]
	}
	return name
}

// remoteBranch returns the remote's branch from which git would make a local one of this name.
func (c *call) remoteBranch(name string) string {
	for _, remote := range c.config.subsections("remote", "url") {
		if full := c.fullName(remotes + remote + "/" + name); full != "" {
			return full
		}
	}
	return ""
}

// switchTo moves HEAD to a revision, or to a branch that is created or replaced there.
func (c *call) switchTo(revision, created, replaced string, discard bool) {
	if revision == "-" || revision == "@{-1}" {
		revision = c.lastCheckedOut()
	}
	name, detach := cmp.Or(created, replaced), c.has("-d", "--detach")
	if name == "" && !detach {
		if c.has("-t", "--track") {
			_, name, _ = strings.Cut(strings.TrimPrefix(revision, remotes), "/")
		} else if c.fullName(heads+revision) != "" {
			name, revision = revision, heads+revision
		} else if remote := c.remoteBranch(revision); remote != "" && c.fullName(revision) == "" {
			name, revision = revision, remote
		}
	}
	commit := c.revision(revision)
	if discard {
		c.resetFiles(commit)
	}
	if name == "" && !detach && (revision == "" || revision == "HEAD") {
		return
	}
	old := c.ref(c.head())
	c.previous = strings.TrimPrefix(old, "ref: "+heads)
	if c.moved[c.head()] = commit; name != "" {
		c.moved[c.head()] = "ref: " + heads + name
		if !c.has("--orphan") {
			c.makeRef(heads+name, commit, replaced != "")
		}
	}
	if old != "" && !strings.HasPrefix(old, "ref: ") { // a detached HEAD can be all that holds its commits
		c.risky, c.dropped = true, append(c.dropped, old)
	}
}

func branch(c *call) {
	words, prefix := c.words(), heads
	if c.has("-r", "--remotes") {
		prefix = remotes
	}
	switch moves := c.has("-m", "-M", "--move"); {
	case c.has("-D", "-d", "--delete"):
		for _, name := range words {
			if name == "@{-1}" {
				name = c.lastCheckedOut()
			}
			if c.has("-D") || c.forced() || prefix == remotes {
				c.setRef(prefix+name, "")
			} else { // git refuses if it is not merged, and -D may follow
				c.doubtful[prefix+name] = true
			}
		}
	case len(words) == 0:
	case moves || c.has("-c", "-C", "--copy"):
		from, to := heads+cmp.Or(at(words, len(words)-2), c.branch()), heads+last(words)
		if forced := c.forced() || c.has("-M", "-C"); from != to && (forced || c.ref(to) == "") {
			c.makeRef(to, c.ref(from), forced && (c.ref(to) != "" || atRunTime(to) || c.err != nil && c.gitDir != ""))
			if moves && c.ref(c.head()) == "ref: "+from {
				c.moved[c.head()] = "ref: " + to
			}
			if moves {
				c.moved[from] = ""
			}
		}
	case c.onlyFlags("-t", "--track", "--no-track", "-q", "--quiet") || c.forced():
		c.makeRef(heads+words[0], c.revision(at(words, 1)), c.forced())
	}
}

// onlyFlags reports whether the command has no flags but these. With others, branch and tag may only list.
func (c *call) onlyFlags(names ...string) bool {
	return len(c.values(append(names, "--no-pager", "--git-dir", "--work-tree")...)) == len(c.Flags)
}

func tag(c *call) {
	if words := c.words(); c.has("-d", "--delete") {
		for _, name := range words {
			c.setRef("refs/tags/"+name, "")
		}
	} else if len(words) > 0 && (c.forced() || c.onlyFlags("-a", "--annotate", "-m", "--message", "-s", "--sign")) {
		c.makeRef("refs/tags/"+words[0], c.revision(at(words, 1)), c.forced())
	}
}

func updateRef(c *call) {
	words := c.words()
	name, value := at(words, 0), ""
	if name == "HEAD" {
		name = c.head()
	} else if c.has("--stdin") || !plain(name) || atRunTime(name) {
		c.unknown("the refs that it changes are known only at run time")
		return
	} else if !strings.HasPrefix(name, "refs/") {
		return
	}
	if !c.has("--no-deref") {
		name, _ = c.follow(name, c.ref)
	}
	if !c.has("-d") {
		value = c.revision(at(words, 1))
	}
	if name == "refs/stash" && c.has("-d") {
		c.dropStashes(0, len(*c.stashList()))
	} else {
		c.setRef(name, value)
	}
}

// merge makes HEAD hold the commits that it merges, so that deleting their branch loses nothing.
func merge(c *call) {
	if len(c.words()) > 0 && !c.has("--squash", "--no-commit") {
		parents := []string{c.id(c.head())}
		for _, word := range c.words() {
			parents = append(parents, c.revision(word))
		}
		c.invent(true, parents...)
	}
}

// logged returns the commits in the reflogs of every ref and HEAD, but for the stash.
func (r *repository) logged() (ids []string) {
	for _, gitDir := range r.gitFolders() {
		for _, name := range r.namesBelow(gitDir+"/logs/", "") {
			if name != "refs/stash" {
				ids = append(ids, r.loggedIn(gitDir+"/logs/"+name)...)
			}
		}
	}
	return ids
}

func (r *repository) loggedIn(file string) (ids []string) {
	for _, line := range r.log(file) {
		if id := line[:40]; !plumbing.NewHash(id).IsZero() {
			ids = append(ids, id)
		}
	}
	return ids
}

// expires reports whether a date may be later than two weeks ago, which is git's routine expiry.
func expires(dates ...string) bool {
	return slices.ContainsFunc(dates, func(date string) bool {
		count, unit := 0, ""
		_, _ = fmt.Sscan(strings.ReplaceAll(date, ".", " "), &count, &unit)
		days := count * map[string]int{"day": 1, "week": 7, "month": 30, "year": 365}[strings.TrimSuffix(unit, "s")]
		return days < 14 && date != "" && date != "never" && date != "false"
	})
}

func (c *call) configExpiresLogs() bool {
	return expires(c.config.get("gc.reflogexpire"), c.config.get("gc.reflogexpireunreachable"))
}

func reflog(c *call) {
	words := c.words()
	switch verb := at(words, 0); {
	case c.dry(), verb != "expire" && verb != "delete" && verb != "drop":
		return
	case verb == "expire" && !expires(c.values("--expire", "--expire-unreachable")...) && !c.configExpiresLogs():
		return
	}
	c.risky, c.expired = true, true
	if c.has("--all") || slices.ContainsFunc(words, atRunTime) {
		c.dropped = c.logged()
		c.dropStashes(0, len(*c.stashList()))
		return
	}
	for _, word := range words[1:] {
		name, _, one := strings.Cut(word, "@{")
		switch full := c.fullName(name); {
		case full == "refs/stash" && one:
			c.dropStash(word)
		case full == "refs/stash":
			c.dropStashes(0, len(*c.stashList()))
		case one && c.revision(word) != unresolved:
			c.dropped = append(c.dropped, c.revision(word))
		case full != "":
			c.dropped = append(c.dropped, c.loggedIn(c.logFile(full))...)
		}
	}
}

func gc(c *call) {
	if c.configExpiresLogs() {
		c.risky, c.expired = true, true
	}
	if !c.has("--no-prune") && expires(cmp.Or(c.value("--prune"), c.config.get("gc.pruneexpire"))) {
		prune(c)
	} else if c.risky {
		c.dropped = c.logged()
	}
}

// prune counts the commits that nothing holds, not even a reflog, such as a stash dropped by mistake.
func prune(c *call) {
	if c.dry() {
		return
	}
	c.risky = true
	var all []string
	for first := range 256 {
		for _, id := range c.objects.matching(fmt.Sprintf("%02x", first)) {
			if kind, _, _ := c.objects.get(plumbing.NewHash(id), -1, 0); c.err != nil {
				return
			} else if kind != plumbing.BlobObject && kind != plumbing.TreeObject {
				all = append(all, id)
			}
		}
	}
	c.facts.Loss.Commits += c.orphans(all, func() []string {
		holders := append(c.holders(), c.ref("refs/stash"))
		if !c.expired {
			holders = slices.Concat(holders, c.logged(), c.loggedIn(c.logFile("refs/stash")))
		}
		return holders
	})
}

// filterBranch refuses a tree with edits. Only commits that no remote has are beyond recovery.
func filterBranch(c *call) {
	c.risky, c.facts.Loss.History = true, c.exists(c.dir) || c.err != nil
	c.facts.Loss.Commits += c.unpushed()
}

// filterRepo ends with a hard reset, and by emptying the reflogs.
func filterRepo(c *call) {
	if !c.has("--analyze", "--dry-run", "--version") {
		filterBranch(c)
		c.resetFiles(c.id(c.head()))
		c.dropStashes(0, len(*c.stashList()))
	}
}
