// Package scan runs the firewall over the transcripts that Claude Code and Codex keep.
package scan

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Scanner judges recorded calls. It only reads, and holds one line at a time.
type Scanner struct {
	// Judge returns the finding that decides a call, or one whose verdict is Pass, and the call's
	// effects, which show what in it is a password.
	Judge func(ctx context.Context, call sdk.Call) (sdk.Finding, *sdk.Effects)
	// Begin, if set, is called before each transcript, which is one session.
	Begin func()
	// Progress is told, after each line, about how many of all the bytes have been read.
	Progress func(done, total int64, calls int)
	// Examples is how many calls to keep for each rule.
	Examples int
}

// Scan reads each file, and the .jsonl files below each folder.
func (s Scanner) Scan(ctx context.Context, paths []string) (*Report, error) {
	files, total, err := find(paths)
	if err != nil {
		return nil, err
	}
	report := &Report{Files: len(files), Rules: []*Rule{}}
	var done int64
	for _, path := range files {
		s.scanFile(ctx, path, report, func(size int) { done += int64(size); s.Progress(done, total, report.Calls) })
	}
	report.sort()
	return report, ctx.Err()
}

func (s Scanner) scanFile(ctx context.Context, path string, report *Report, advance func(size int)) {
	file, err := os.Open(path)
	if err != nil {
		report.skip(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	if s.Begin != nil {
		s.Begin()
	}
	session := transcript{requested: map[string]bool{}}
	for line, err := range textfile.Lines(file, strictjson.MaxBytes) {
		var calls []sdk.Call
		if err == nil {
			calls, err = session.calls(line.Text)
		}
		where := fmt.Sprintf("%s:%d", path, line.Number)
		if err != nil {
			report.skip(where, err)
		}
		for _, call := range calls {
			finding, effects := s.Judge(ctx, call)
			report.add(call, finding, effects, where, s.Examples)
		}
		if ctx.Err() != nil {
			return
		}
		advance(len(line.Text) + 1)
	}
}

// find lists the transcripts and adds up their sizes. A file that is named counts whatever its extension.
func find(paths []string) (files []string, total int64, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, 0, err
		}
		if !info.IsDir() {
			files, total = append(files, root), total+info.Size()
			continue
		}
		before := len(files)
		// The separator makes the walk follow a root that is a link.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".jsonl" {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					files, total = append(files, path), total+info.Size()
				}
			}
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		if len(files) == before {
			return nil, 0, fmt.Errorf("%s holds no .jsonl transcripts: try ~/.claude/projects or ~/.codex/sessions", root)
		}
	}
	return files, total, nil
}
