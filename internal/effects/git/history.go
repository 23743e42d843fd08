package git

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// node is a commit, or a tag of one.
type node struct {
	id      string // the commit's
	tree    plumbing.Hash
	parents []string
	time    int64
	merge   bool // the call makes it, and it holds no work of its own
}

// node returns the commit that an object is or tags, or nil.
func (r *repository) node(id string) *node {
	if n, known := r.commits[id]; known || !isHex(id, 40, 40) {
		return n
	}
	if r.shallow == nil {
		r.shallow = map[string]bool{}
		for boundary := range strings.FieldsSeq(r.read(r.dir+"/shallow", maxSmall)) {
			r.shallow[boundary] = true
		}
	}
	r.commits[id] = nil // which also ends a loop of tags
	kind, data, err := r.objects.get(plumbing.NewHash(id), maxObject, 0)
	if kind == plumbing.BlobObject || kind == plumbing.TreeObject {
		return nil
	}
	n := &node{id: id}
	header, _, _ := strings.Cut(string(data), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "object" && kind == plumbing.TagObject:
			r.commits[id] = r.node(strings.Clone(value))
			return r.commits[id]
		case key == "tree":
			n.tree = plumbing.NewHash(value)
		case key == "parent" && !r.shallow[id] && r.spend(fileCost/4):
			n.parents = append(n.parents, strings.Clone(value))
		case key == "committer":
			n.time, _ = strconv.ParseInt(at(strings.Fields(value[strings.LastIndex(value, ">")+1:]), 0), 10, 64)
		}
	}
	if err != nil || n.tree.IsZero() {
		r.fail("commit "+id, cmp.Or(err, errDamaged))
		return nil
	}
	r.commits[id] = n
	return n
}

func (r *repository) peel(id string) string {
	if n := r.node(id); n != nil {
		return n.id
	}
	return unresolved
}

func (r *repository) parent(id string, i int) string {
	if n := r.node(id); n != nil && r.spend(fileCost) {
		return r.peel(at(n.parents, i))
	}
	return unresolved
}

// root returns a commit's tree, or the zero ID.
func (r *repository) root(id string) plumbing.Hash {
	if n := r.node(id); n != nil {
		return n.tree
	}
	return plumbing.ZeroHash
}

// invent moves HEAD to a commit that the call makes. It has no tree of its own: see rootOf.
func (t *tree) invent(merge bool, parents ...string) {
	id := fmt.Sprint("new ", len(t.commits))
	t.commits[id] = &node{id: id, parents: parents, time: math.MaxInt64, merge: merge}
	name, _ := t.follow(t.head(), t.ref)
	t.moved[name] = id
}

// rootOf is root, but takes a commit that the call has made to have its parent's tree.
func (r *repository) rootOf(id string) plumbing.Hash {
	for strings.HasPrefix(id, "new ") && r.commits[id] != nil && r.spend(fileCost) {
		id = at(r.commits[id].parents, 0)
	}
	return r.root(id)
}

// tips returns the IDs of the refs below a prefix. A stash is no home for a commit.
func (r *repository) tips(prefix string) (ids []string) {
	for _, name := range r.refs(prefix) {
		if name != "refs/stash" && !r.doubtful[name] {
			ids = append(ids, r.ref(name))
		}
	}
	return ids
}

// holders returns the IDs of every ref and HEAD.
func (r *repository) holders() []string {
	ids := r.tips("refs/")
	for _, gitDir := range r.gitFolders() {
		ids = append(ids, r.ref(gitDir+"/HEAD"))
	}
	return ids
}

// unpushed counts the commits that no remote is known to have.
func (r *repository) unpushed() int {
	return r.orphans(r.holders(), func() []string { return r.tips(remotes) })
}

// orphans counts the commits that can be reached from tips and from no holder. Like git, it walks
// newest first and stops at the shared history, so a wrong clock can only add to the count.
func (r *repository) orphans(tips []string, holders func() []string) (count int) {
	if len(tips) == 0 {
		return 0
	}
	held := map[string]bool{}
	holding := holders()
	for _, id := range holding {
		held[id] = true
	}
	var queue newestFirst
	lost, open := map[*node]bool{}, map[*node]bool{} // every commit met; those still to expand as lost
	meet := func(id string, isLost bool) {
		n := r.node(id)
		if was, met := lost[n]; n == nil || met && (!was || isLost) {
			return
		}
		if lost[n] = isLost; isLost {
			open[n] = true
		} else {
			delete(open, n)
		}
		heap.Push(&queue, n)
	}
	for _, id := range tips {
		if !held[id] {
			meet(id, true)
		}
	}
	if len(open) == 0 {
		return 0
	}
	for _, id := range holding {
		meet(id, false)
	}
	for oldest := int64(math.MaxInt64); len(queue) > 0 && (len(open) > 0 || queue[0].time >= oldest) && r.spend(fileCost/4); {
		n := heap.Pop(&queue).(*node)
		if delete(open, n); lost[n] {
			oldest = min(oldest, n.time)
		}
		for _, id := range n.parents {
			meet(id, lost[n])
		}
	}
	for n, isLost := range lost {
		if isLost && !n.merge {
			count++
		}
	}
	return count
}

type newestFirst []*node

func (q newestFirst) Len() int           { return len(q) }
func (q newestFirst) Less(i, j int) bool { return q[i].time > q[j].time }
func (q newestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *newestFirst) Push(n any)        { *q = append(*q, n.(*node)) }
func (q *newestFirst) Pop() any {
	n := (*q)[len(*q)-1]
	*q = slices.Delete(*q, len(*q)-1, len(*q))
	return n
}
