package git

import (
	"fmt"
	"iter"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Addition is the text that a commit adds to one file.
type Addition struct {
	Path string
	// Text is the lines that HEAD's version of the file does not have.
	Text string
}

// Staged yields what the session's commits add to the tree that holds dir, or if it has run none,
// what "git commit" would add now. So run "git add" and "git commit -a" first. Like git diff, it
// leaves out binary files. A file that cannot be read, or is over 8 MiB, comes with an error, and
// the rest follow. An error without a path is about the whole repository, and is the last.
func (s *Session) Staged(dir string) iter.Seq2[Addition, error] {
	return func(yield func(Addition, error) bool) {
		defer s.begin()()
		t := s.locate(s.resolve(dir), "", "")
		if t.settle(); t.committed == nil {
			// Commit on a copy, so that asking changes nothing.
			trial := *t
			trial.files = []*file{}
			for _, f := range t.status() {
				trial.files = append(trial.files, new(*f))
			}
			t = &trial
			(&call{tree: t}).commitFiles(pathspec{}, false)
		}
		root := t.storedRoot()
		for _, f := range t.committed {
			if t.err != nil {
				break
			}
			text, err := t.added(f, root)
			if err != nil {
				err = fmt.Errorf("%s: %w", f.path, err)
			}
			if (text != "" || err != nil) && !yield(Addition{f.path, text}, err) {
				return
			}
		}
		if t.err != nil {
			yield(Addition{}, t.err)
		}
	}
}

func (t *tree) added(f file, root plumbing.Hash) (text string, err error) {
	if !f.id.IsZero() {
		var data []byte
		_, data, err = t.objects.get(f.id, maxObject, 0)
		text = string(data)
	} else if !f.missing {
		text, err = t.contents(f.path)
	}
	if err != nil || isBinary(text) {
		return "", err
	}
	known := map[string]bool{}
	if entry, _ := t.objects.find(root, t.rel(f.path)); entry.mode > modeFolder {
		_, old, _ := t.objects.get(entry.id, maxObject, 0) // without it, every line is new
		for line := range strings.Lines(string(old)) {
			if t.spend(32) {
				known[strings.TrimRight(line, "\r\n")] = true
			}
		}
	}
	var added strings.Builder
	for line := range strings.Lines(text) {
		if !known[strings.TrimRight(line, "\r\n")] {
			added.WriteString(line)
		}
	}
	return added.String(), nil
}
