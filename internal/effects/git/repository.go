package git

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// repository is what a repository's worktrees share: as it is on disk, and as the call changes it.
type repository struct {
	*reader
	session *Session
	dir     string
	objects objects
	packed  map[string]string
	commits map[string]*node
	shallow map[string]bool // commits whose parents were not fetched

	moved    map[string]string // refs that the call has set, or deleted with ""
	doubtful map[string]bool   // refs that the call may have deleted
	cloned   bool              // by the call, so that its refs are not known, and hold no work
	fetched  bool
	expired  bool     // the call has emptied the reflogs
	local    config   // what the call has set
	pending  []func() // changes to files and stashes, which are applied only once they matter
	stashes  *[]*stashEntry
}

// tree is one working tree. A bare repository has one without a top.
type tree struct {
	*repository
	gitDir, top string
	onDisk      config
	index       *index
	ignores     map[[2]string]rules // by file and folder
	files       []*file             // nil until the status is needed
	previous    string              // what HEAD was before the call switched it
	carried     carried
	committed   []file // what the call has committed; nil if it has made no commit
	renamed     bool   // the call has moved files, so their paths are not known
}

var errNoRepository = errors.New("not in a git repository")

// locate returns the tree that holds dir. If there is none, its tree has an error and reads nothing.
func (s *Session) locate(dir, gitDir, top string) *tree {
	if !isAbs(dir) || atRunTime(gitDir+top) || atRunTime(dir) && !s.exists(dir) {
		return s.nowhere(errRunTime)
	}
	if top != "" {
		top = s.resolve(join(dir, top))
	}
	if gitDir != "" {
		if gitDir = s.gitFolder(join(dir, gitDir)); gitDir != "" {
			return s.treeAt(gitDir, dir, top)
		}
		return s.nowhere(errNoRepository)
	}
	for here, previous := dir, ""; isAbs(here) && here != previous && s.spend(fileCost); here, previous = path.Dir(here), here {
		dotGit := path.Join(here, ".git")
		if t := s.created[here]; t != nil && top == "" {
			return t
		} else if gitDir = s.gitFolder(dotGit); gitDir != "" {
			return s.treeAt(gitDir, here, top)
		} else if s.exists(dotGit) {
			return s.nowhere(cmp.Or(s.err, fmt.Errorf("%s: %w", dotGit, errDamaged)))
		} else if s.isFolder(here+"/objects") && s.gitFolder(here) != "" {
			return s.treeAt(here, "", top)
		}
	}
	return s.nowhere(cmp.Or(s.err, errNoRepository))
}

func (s *Session) nowhere(err error) *tree {
	return &tree{repository: s.newRepository("", &reader{disk: s.disk, spent: budget, err: err})}
}

func (s *Session) newRepository(dir string, r *reader) *repository {
	return &repository{reader: r, session: s, dir: dir, objects: objects{reader: r, dir: dir + "/objects"},
		commits: map[string]*node{}, moved: map[string]string{}, doubtful: map[string]bool{}, local: config{}}
}

// gitFolder returns the git folder that is at name, or that a file there points to, or "".
func (r *reader) gitFolder(name string) string {
	if info, err := r.disk.Stat(name); err != nil {
		return ""
	} else if info.Mode().IsRegular() {
		name = join(path.Dir(name), strings.TrimPrefix(r.line(name), "gitdir: "))
	}
	if !r.exists(name + "/HEAD") {
		return ""
	} else if shared := r.sharedFolder(name); !r.isFolder(shared+"/objects") || !r.isFolder(shared+"/refs") {
		return ""
	} else if head := r.line(name + "/HEAD"); !strings.HasPrefix(head, "ref: refs/") && !isHex(head, 40, 64) {
		return ""
	}
	return r.resolve(name)
}

func (r *reader) sharedFolder(gitDir string) string {
	return r.resolve(join(gitDir, r.line(gitDir+"/commondir")))
}

// treeAt opens a git folder that was found from the folder found. The config or top may override that.
func (s *Session) treeAt(gitDir, found, top string) *tree {
	key := [2]string{gitDir, found + "\x00" + top}
	if s.trees[key] != nil {
		return s.trees[key]
	}
	shared := s.sharedFolder(gitDir)
	if s.repositories[shared] == nil {
		s.repositories[shared] = s.newRepository(shared, &s.reader)
	}
	t := &tree{repository: s.repositories[shared], gitDir: gitDir, top: cmp.Or(top, found)}
	if top == "" && gitDir == shared {
		if named := t.config().get("core.worktree"); named != "" {
			t.top = s.resolve(join(gitDir, named))
		} else if t.config().isTrue("core.bare") {
			t.top = ""
		}
	}
	// However it was reached, one tree has one state.
	same := [2]string{gitDir, t.top}
	s.trees[same] = cmp.Or(s.trees[same], t)
	s.trees[key] = s.trees[same]
	return s.trees[key]
}

// nested returns the tree whose top is dir, or nil.
func (s *Session) nested(dir string) *tree {
	if s.created[dir] == nil && s.gitFolder(dir+"/.git") == "" {
		return nil
	} else if t := s.locate(s.resolve(dir), "", ""); t.top == dir {
		return t
	}
	return nil
}

// Worktrees returns the top folder of the working tree that holds dir, then those of the
// repository's other trees. A link counts only if its other end points back, since anyone who can
// write in one folder can claim another.
func (s *Session) Worktrees(dir string) []string {
	defer s.begin()()
	dir = s.resolve(dir)
	t := s.locate(dir, "", "")
	tops := t.worktrees()
	if i := slices.IndexFunc(tops, func(top string) bool { return top == t.top && within(dir, top) }); i >= 0 {
		return slices.Concat(tops[i:i+1], tops[:i], tops[i+1:])
	} else if t.top != "" && within(dir, t.top) && s.gitFolder(t.top+"/.git") == t.gitDir {
		return []string{t.top}
	}
	return nil
}

func (r *repository) worktrees() (tops []string) {
	for _, gitDir := range r.gitFolders() {
		top := path.Dir(gitDir)
		if gitDir != r.dir {
			top = path.Dir(join(gitDir, r.line(gitDir+"/gitdir")))
		} else if path.Base(gitDir) != ".git" && r.err == nil {
			top = r.session.treeAt(gitDir, "", "").top // a submodule's config names it
		}
		if top != "" && r.gitFolder(top+"/.git") == gitDir {
			tops = append(tops, r.resolve(top))
		}
	}
	return tops
}

// gitFolders returns the git folder of each working tree.
func (r *repository) gitFolders() []string {
	folders := []string{r.dir}
	for _, entry := range r.list(r.dir + "/worktrees") {
		folders = append(folders, r.dir+"/worktrees/"+entry.Name())
	}
	slices.Sort(folders)
	return folders
}

func (t *tree) abs(name string) string { return path.Join(t.top, name) }

// rel returns the part of an absolute path that is below the top.
func (t *tree) rel(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, t.top), "/")
}
