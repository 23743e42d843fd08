package walk

import (
	"path"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

const (
	// maxIgnoreBytes bounds an ignore file. A larger one is not honoured, so more is searched.
	maxIgnoreBytes = 1 << 20
	// fewWildcards is how many rules with wildcards may be tried on every folder.
	fewWildcards = 100
)

// ignores holds the rules of one folder's ignore files, and links to those above it.
type ignores struct {
	dir   string
	rules []Rule
	// byName finds the rules whose last part is plain, by their positions. The rest are in wildcards.
	byName    map[string][]int
	wildcards []ignoreWildcard
	// cost counts the wildcards here and above.
	cost       int
	repository bool
	parent     *ignores
}

type ignoreWildcard struct {
	position int
	name     wildcard.Pattern
}

// ignoresAbove loads the ignore files of the folders above dir.
func ignoresAbove(view *disk.View, dir string) *ignores {
	parent := disk.Parent(dir)
	if parent == dir {
		return &ignores{}
	}
	return ignoresAbove(view, parent).enter(view, parent)
}

// enter adds the ignore files of dir. A .gitignore only counts inside its own repository.
func (i *ignores) enter(view *disk.View, dir string) *ignores {
	inner := &ignores{dir: dir, byName: map[string][]int{}, cost: i.cost, repository: i.repository, parent: i}
	if view.Kind(disk.Child(dir, ".git")) != disk.Missing {
		inner.repository, inner.parent, inner.cost = true, nil, 0
		inner.load(view, ".git/info/exclude")
	}
	if inner.repository {
		inner.load(view, ".gitignore")
	}
	inner.load(view, ".ignore")
	inner.load(view, ".rgignore")
	if len(inner.rules) == 0 && inner.parent != nil {
		return i
	}
	return inner
}

func (i *ignores) load(view *disk.View, name string) {
	data, _ := view.ReadFile(disk.Child(i.dir, name), maxIgnoreBytes) // an unreadable file ignores nothing
	for line := range strings.Lines(data) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		rule := GlobRule(line)
		rule.Exclude = !rule.Exclude
		last := wildcard.Compile(path.Base(rule.Pattern))
		if strings.Contains(rule.Pattern, "{") {
			last = wildcard.Compile("*")
		}
		if last.Plain() {
			i.byName[last.Prefix] = append(i.byName[last.Prefix], len(i.rules))
		} else {
			i.wildcards, i.cost = append(i.wildcards, ignoreWildcard{len(i.rules), last}), i.cost+1
		}
		i.rules = append(i.rules, rule)
	}
}

// ignored reports whether the ignore files leave out a path, and how many rules that took.
func (i *ignores) ignored(file string, folder bool) (ignored bool, tried int) {
	name := path.Base(file)
	for ; i != nil; i = i.parent {
		relative, last := strings.TrimPrefix(strings.TrimPrefix(file, i.dir), "/"), -1
		try := func(position int) {
			if position > last && decide(i.rules[position:position+1], true, relative, folder) != undecided {
				last = position
			}
		}
		for _, position := range i.byName[name] {
			try(position)
		}
		for _, rule := range i.wildcards {
			if rule.name.Match(name) {
				try(rule.position)
			}
		}
		if tried += len(i.byName[name]) + len(i.wildcards); last >= 0 {
			return i.rules[last].Exclude, tried
		}
	}
	return false, tried
}
