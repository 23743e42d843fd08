// Package git works out what a git command would lose and where it would push, from the
// repository's files alone. It never runs git, which would run the repository's own filters and
// monitors. It reads only regular files, within a budget, and reports as unknown whatever it cannot
// work out. Split and sparse indexes, reftable and SHA-256 are unknown.
//
// Paths are absolute and use forward slashes. Those that it returns have their links resolved.
package git

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Session follows the git commands of one call, each of which is taken to succeed. Make one for
// each call, and use it from one goroutine. Once it has met a damaged repository or spent its
// budget, every later answer that depends on the disk is unknown.
type Session struct {
	// Home is the user's home folder.
	Home string
	// ConfigHome is XDG_CONFIG_HOME, if the user sets it.
	ConfigHome string
	// Disk is [Local] if nil.
	Disk Disk

	reader
	repositories map[string]*repository // by their shared git folder
	trees        map[[2]string]*tree    // by git folder and top
	created      map[string]*tree       // by top: those that the call makes
	settings     config                 // what the call sets for every repository
}

// Facts is what one command would do.
type Facts struct {
	// Top is the top folder of the working tree, if there is one.
	Top string
	// Branch is checked out when the command starts. It is empty if HEAD is detached or unknown.
	Branch string
	// Remote is set for push, fetch and pull.
	Remote *Remote
	Loss   Loss
}

// Loss is the work that a command would destroy.
type Loss struct {
	// Edits counts tracked files with changes, staged or not. A deletion is not work.
	Edits     int
	Untracked int
	// Ignored leaves out dependencies, build output and caches.
	Ignored int
	Stashes int
	// Commits counts those that no branch, tag, remote branch or HEAD would hold any more.
	Commits int
	// History is true if the command rewrites the history throughout.
	History bool
	// Files are the files on disk whose contents would be lost, sorted.
	Files []string
	// SingleFiles is true if the command names each file: no folder, glob or whole tree.
	SingleFiles bool
	// Unknown, if not empty, says why more may be lost than is counted.
	Unknown string
}

// None reports whether it is certain that nothing would be lost.
func (l Loss) None() bool {
	return l.Edits+l.Untracked+l.Ignored+l.Stashes+l.Commits == 0 && !l.History && l.Unknown == ""
}

// call is one command as it is being worked out.
type call struct {
	Command
	*tree
	cwd     string
	config  config // the tree's, with the command's own settings
	facts   Facts
	risky   bool     // the command can lose work, so a failure to read matters
	doubt   error    // why the command's settings are not understood
	dropped []string // commits that the command takes a ref away from
}

// Run returns the facts of a command, given those that the session has run before it.
func (s *Session) Run(command Command) Facts {
	defer s.begin()()
	verb := command.normalise()
	c := &call{Command: command}
	c.cwd = s.resolve(c.Dir)
	c.tree = s.locate(c.cwd, c.option("--git-dir", "GIT_DIR"), c.option("--work-tree", "GIT_WORK_TREE"))
	c.facts = Facts{Top: c.top, Branch: c.branch()}
	if handle := handler(verb); handle != nil && !c.has("-h", "--help") {
		c.config, c.doubt = c.configure(verb, c.settings())
		handle(c)
	}
	loss := &c.facts.Loss
	loss.Commits += c.orphans(c.dropped, c.holders)
	slices.Sort(loss.Files)
	loss.Files = slices.Compact(loss.Files)
	if err := cmp.Or(c.err, c.doubt); err != nil {
		if c.risky {
			loss.Unknown = err.Error()
		}
		if c.facts.Remote != nil {
			c.facts.Remote.Unknown = err.Error()
		}
	}
	return c.facts
}

// handler returns nil for a verb that neither loses work nor changes what a later one would lose.
func handler(verb string) func(*call) {
	return map[string]func(*call){
		"checkout": checkout, "switch": switchBranch, "restore": restore, "reset": reset, "clean": clean,
		"rm": remove, "checkout-index": checkoutIndex, "read-tree": readTree,
		"worktree": worktree, "submodule": submodule, "init": initialise, "clone": clone,
		"branch": branch, "tag": tag, "update-ref": updateRef, "merge": merge,
		"reflog": reflog, "gc": gc, "prune": prune, "filter-branch": filterBranch, "filter-repo": filterRepo,
		"add": add, "stage": add, "mv": move, "commit": commit, "stash": stash,
		"push": push, "fetch": fetch, "pull": fetch, "remote": remote, "config": setConfig,
	}[verb]
}

// begin prepares the session for use, and returns what closes the files that the use leaves open.
func (s *Session) begin() (end func()) {
	if s.trees == nil {
		if s.disk = s.Disk; s.disk == nil {
			s.disk = Local{}
		}
		s.repositories, s.trees, s.created = map[string]*repository{}, map[[2]string]*tree{}, map[string]*tree{}
		s.settings = config{}
	}
	return s.closeAll
}

// unknown records that the command may lose more than is counted.
func (c *call) unknown(reason string) {
	c.risky, c.facts.Loss.Unknown = true, reason
}

var errRunTime = errors.New("a word of the command is known only at run time")

func atRunTime(word string) bool { return strings.Contains(word, "$") }
