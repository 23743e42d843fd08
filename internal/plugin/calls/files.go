package calls

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// Files is a list of JSON Lines files, which are read one line at a time.
type Files struct {
	Paths []string
	size  int64
	read  atomic.Int64
}

// Find lists each file that is named, and the .jsonl files below each folder. "-" is standard input.
func Find(paths ...string) (*Files, error) {
	f := &Files{}
	for _, root := range paths {
		info, err := os.Stat(root)
		switch {
		case root == "-":
			f.Paths = append(f.Paths, root)
		case err != nil:
			return nil, err
		case !info.IsDir():
			f.Paths, f.size = append(f.Paths, root), f.size+info.Size()
		default:
			if err := f.addFolder(root); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (f *Files) addFolder(root string) error {
	before := len(f.Paths)
	// The separator makes the walk follow a root that is a link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".jsonl" {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				f.Paths, f.size = append(f.Paths, path), f.size+info.Size()
			}
		}
		return err
	})
	if err == nil && len(f.Paths) == before {
		return fmt.Errorf("%s holds no .jsonl files", root)
	}
	return err
}

// Lines yields the lines of one of the files. A file that does not open gives one error, on line 0.
func (f *Files) Lines(path string) iter.Seq2[textfile.Line, error] {
	return func(yield func(textfile.Line, error) bool) {
		file := os.Stdin
		if path != "-" {
			var err error
			if file, err = os.Open(path); err != nil {
				yield(textfile.Line{}, err)
				return
			}
			defer func() { _ = file.Close() }()
		}
		for line, err := range textfile.Lines(file, strictjson.MaxBytes) {
			if f.read.Add(int64(len(line.Text) + 1)); !yield(line, err) {
				return
			}
		}
	}
}

// Percent says about how much has been read, if the size is known. It may be called during reading.
func (f *Files) Percent() (percent int, known bool) {
	if f == nil || f.size == 0 {
		return 0, false
	}
	return int(min(100, 100*f.read.Load()/f.size)), true
}

// maxSkips keeps the list of unreadable lines short.
const maxSkips = 5

// Faults counts the lines that could not be read, and describes the first few in words that are safe to print.
type Faults struct {
	Skipped int      `json:"skipped"`
	Skips   []string `json:"skips,omitempty"`
}

// Skip counts a line.
func (f *Faults) Skip(where string, cause error) {
	if f.Skipped++; len(f.Skips) < maxSkips {
		f.Skips = append(f.Skips, plain.Line(where+": "+plain.Shorten(redact.Text(cause.Error()), 2*summaryLength)))
	}
}
