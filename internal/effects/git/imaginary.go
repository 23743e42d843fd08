package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing"
	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
)

// State describes an imaginary repository. Its one commit is pushed to origin, and is also on the
// branch "merged" and on the branch "wt", which a worktree beside it, TOP-wt, has checked out.
// Paths are relative to the top.
type State struct {
	// Branch is checked out. It is "main" if empty.
	Branch string `json:"branch"`
	// Files gives texts by path, beside README.md, src/app.js and a .gitignore that covers .env and
	// the usual output. Each is committed, unless it is ignored or listed in Untracked.
	Files map[string]string `json:"-"`
	// Edits and Untracked are in both worktrees.
	Edits     []string `json:"edits"`
	Untracked []string `json:"untracked"`
	Stashes   int      `json:"stashes"`
	// Unmerged names branches that each have a commit of their own.
	Unmerged []string `json:"unmerged"`
}

// NamedState returns the state "clean" or "dirty".
func NamedState(name string) (State, bool) {
	if name == "dirty" {
		return State{Edits: []string{"src/app.js"}, Untracked: []string{"notes.txt"}, Stashes: 1, Unmerged: []string{"unmerged"}}, true
	}
	return State{}, name == "clean"
}

// Imagine returns a disk in memory that holds only this repository. It is in git's own formats, so
// a case exercises the same code as a real call.
func Imagine(top string, state State) Disk { return InMemory(Layout(top, state)) }

// Layout returns the texts of an imaginary repository's files, git's own included, by absolute path.
func Layout(top string, state State) map[string]string {
	m, branch, gitDir := layout{}, cmp.Or(state.Branch, "main"), top+"/.git"
	files := map[string]string{"README.md": "An app.\n", "src/app.js": "export const app = 1\n",
		".gitignore": ".env\n.env.local\nnode_modules/\nbuild/\ndist/\ntarget/\n.venv/\n*.log\n"}
	for _, name := range slices.Concat(state.Edits, state.Untracked) {
		files[name] = "placeholder\n"
	}
	maps.Copy(files, state.Files)
	store := func(kind string, data []byte) plumbing.Hash {
		var packed bytes.Buffer
		writer, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
		_, _ = fmt.Fprintf(writer, "%s %d\x00%s", kind, len(data), data)
		_ = writer.Close()
		id := hashObject(kind, data)
		m.write(gitDir+"/objects/"+id.String()[:2]+"/"+id.String()[2:], packed.String())
		return id
	}

	rules := (&tree{repository: &repository{reader: &reader{}}, onDisk: config{}}).parseRules(files[".gitignore"], "")
	index := gitindex.Index{Version: 2}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, isNew, isEdited := files[name], slices.Contains(state.Untracked, name), slices.Contains(state.Edits, name)
		excluded, _ := rules.matchFile(name)
		if isEdited { // what was committed is the text that is not on disk
			text = "before the edit\n"
		}
		if isEdited || !isNew && !excluded {
			index.Entries = append(index.Entries, &indexEntry{Name: name, Mode: modeFile, Hash: store("blob", []byte(text))})
		}
		if m.write(top+"/"+name, files[name]); isEdited || isNew || !excluded {
			m.write(top+"-wt/"+name, files[name])
		}
	}
	root := buildTree(index.Entries, "", func(_ string, data []byte) plumbing.Hash { return store("tree", data) })
	commit := func(parent, message string) string {
		return store("commit", fmt.Appendf(nil, "tree %s\n%scommitter dev <dev@example.org> 1 +0000\n\n%s\n", root, parent, message)).String()
	}
	first := commit("", "Start")
	for _, name := range []string{heads + "main", heads + branch, heads + "merged", heads + "wt", remotes + "origin/main", remotes + "origin/" + branch} {
		m.write(gitDir+"/"+name, first)
	}
	for _, name := range state.Unmerged {
		m.write(gitDir+"/"+heads+name, commit("parent "+first+"\n", name))
	}
	if state.Stashes > 0 {
		id := commit("parent "+first+"\n", "A stash")
		m.write(gitDir+"/refs/stash", id)
		m.write(gitDir+"/logs/refs/stash", strings.Repeat(first+" "+id+" dev\n", state.Stashes))
	}
	var encoded bytes.Buffer
	_ = gitindex.NewEncoder(&encoded).Encode(&index) // writing to memory cannot fail
	linked := gitDir + "/worktrees/wt"
	for name, text := range map[string]string{
		gitDir + "/HEAD": "ref: " + heads + branch, gitDir + "/index": encoded.String(),
		linked + "/HEAD": "ref: " + heads + "wt", linked + "/index": encoded.String(),
		linked + "/commondir": "../..", linked + "/gitdir": top + "-wt/.git", top + "-wt/.git": "gitdir: " + linked,
		gitDir + "/config": fmt.Sprintf("[remote \"origin\"]\nurl = https://example.org/acme/app.git\n"+
			"fetch = +refs/heads/*:refs/remotes/origin/*\n[branch %q]\nremote = origin\nmerge = %q\n", branch, heads+branch),
	} {
		m.write(name, text)
	}
	return m
}

type layout map[string]string

func (l layout) write(name, text string) { l[name] = text }

// InMemory returns a disk that holds only these texts, by absolute path.
func InMemory(texts map[string]string) Disk {
	m := memory{}
	for name, text := range texts {
		m[m.key(name)] = &fstest.MapFile{Data: []byte(text)}
	}
	return m
}

// memory is a [Disk] without links.
type memory fstest.MapFS

func (memory) key(name string) string { return cmp.Or(strings.TrimPrefix(path.Clean(name), "/"), ".") }

func (m memory) Open(name string) (fs.File, error)      { return fstest.MapFS(m).Open(m.key(name)) }
func (m memory) Stat(name string) (fs.FileInfo, error)  { return fstest.MapFS(m).Stat(m.key(name)) }
func (m memory) Lstat(name string) (fs.FileInfo, error) { return m.Stat(name) }
func (memory) ReadLink(string) (string, error)          { return "", fs.ErrInvalid }
func (memory) Resolve(name string) (string, error)      { return path.Clean(name), nil }
