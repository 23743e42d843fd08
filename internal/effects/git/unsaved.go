package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

// Unsaved returns the files at or below a path that git could not restore, sorted: those that are
// edited, untracked, ignored or in no repository. It leaves out dependencies, build output and
// caches. A folder has none unless recursive is set. If the folder holds a whole repository with
// stashes or unpushed commits, then all of that repository's files are unsaved.
func (s *Session) Unsaved(name string, recursive bool) ([]string, error) {
	defer s.begin()()
	name = join("", name)
	name = path.Join(s.resolve(path.Dir(name)), path.Base(name))
	if !isAbs(name) {
		return nil, errors.New(name + ": not an absolute path")
	} else if info, err := s.disk.Lstat(name); err == nil && info.IsDir() && !recursive {
		return nil, nil
	}
	if files := s.unsaved(name); s.err == nil {
		return files, nil
	}
	return nil, s.err
}

func (s *Session) unsaved(name string) (names []string) {
	info, err := s.disk.Lstat(name)
	if err != nil {
		if !absent(err) {
			s.fail(name, err)
		}
		return nil
	}
	whole := &file{path: name, kind: untracked, folder: info.IsDir(), output: isOutput(info.Name(), info.IsDir(), untracked)}
	files := []*file{whole}
	switch t := s.locate(path.Dir(name), "", ""); {
	case !info.IsDir() && !storable(info.Mode()):
		return nil
	case t.gitDir == "" && !errors.Is(t.err, errNoRepository):
		s.err = cmp.Or(s.err, t.err)
	case info.IsDir() && s.nested(name) != nil:
		whole.output = false
	case t.top == "" || !within(name, t.top) || within(name, t.dir) || path.Base(name) == ".git":
	case t.files == nil && t.pending == nil:
		files = t.scan(t.rel(name))
	default:
		files = t.status()
	}
	for _, f := range files {
		if f.folder && f.path != name && within(name, f.path) { // only this much of the folder
			whole.kind, whole.output = max(f.kind, untracked), f.output
			for here := name; here != f.path; here = path.Dir(here) {
				whole.output = whole.output || isOutput(path.Base(here), here != name || whole.folder, whole.kind)
			}
			f = whole
		}
		if within(f.path, name) && !f.output {
			s.each(f, true, func(f *file) {
				if !f.output && !f.missing {
					names = append(names, f.path)
				}
			})
		}
	}
	slices.Sort(names)
	return names
}

// each visits the files with work in them that f stands for, and with repos those of other repositories.
func (s *Session) each(f *file, repos bool, visit func(*file)) {
	if !f.folder {
		if f.kind != tracked || f.changed() {
			visit(f)
		}
	} else if f.kind != ignored || !f.output {
		s.eachBelow(*f, repos, false, visit)
	}
}

// eachBelow visits the files in a folder. It enters folders of output only if told to.
func (s *Session) eachBelow(folder file, repos, output bool, visit func(*file)) {
	if t := s.nested(folder.path); t != nil {
		if !repos {
			return
		} else if !within(t.dir, folder.path) || t.unpushed()+len(*t.stashList()) == 0 {
			for _, f := range t.status() {
				if f.path != folder.path {
					s.each(f, repos, visit)
				} else {
					s.fail(f.path, errors.New("cannot be read"))
				}
			}
			return
		}
	}
	for _, entry := range s.list(folder.path) {
		f := file{path: path.Join(folder.path, entry.Name()), kind: max(folder.kind, untracked), inNew: true, inTheWay: folder.inTheWay}
		f.output = folder.output || isOutput(entry.Name(), entry.IsDir(), f.kind) && !strings.Contains(f.path, "/.git/")
		if entry.IsDir() && (output || !f.output) {
			s.eachBelow(f, repos, output, visit)
		} else if storable(entry.Type()) && s.spend(fileCost) {
			visit(&f)
		}
	}
}
