package walk

import (
	"os"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
)

// maxIgnoreBytes bounds an ignore file. A larger one is not honoured, so more is searched.
const maxIgnoreBytes = 64 << 10

// ignores holds the rules of one folder's ignore files, and links to those above it.
type ignores struct {
	dir        string
	rules      []Rule
	repository bool
	parent     *ignores
}

// ignoresAbove loads the ignore files of the folders above dir.
func ignoresAbove(dir string) *ignores {
	parent := disk.Parent(dir)
	if parent == dir {
		return &ignores{}
	}
	return ignoresAbove(parent).enter(parent)
}

// enter adds the ignore files of dir. A .gitignore only counts inside its own repository.
func (i *ignores) enter(dir string) *ignores {
	inner := &ignores{dir: dir, repository: i.repository, parent: i}
	if _, err := os.Lstat(disk.Child(dir, ".git")); err == nil {
		inner.repository, inner.parent = true, nil
		inner.load(".git/info/exclude")
	}
	if inner.repository {
		inner.load(".gitignore")
	}
	inner.load(".ignore")
	inner.load(".rgignore")
	if len(inner.rules) == 0 && inner.parent != nil {
		return i
	}
	return inner
}

func (i *ignores) load(name string) {
	name = disk.Child(i.dir, name)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoreBytes {
		return
	}
	data, _ := os.ReadFile(name) // an unreadable file ignores nothing
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
			rule := GlobRule(line)
			rule.Exclude = !rule.Exclude
			i.rules = append(i.rules, rule)
		}
	}
}

func (i *ignores) ignored(name string, folder bool) bool {
	for ; i != nil; i = i.parent {
		relative := strings.TrimPrefix(strings.TrimPrefix(name, i.dir), "/")
		if found := decide(i.rules, true, relative, folder); found != undecided {
			return found == excluded
		}
	}
	return false
}
