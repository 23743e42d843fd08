package replay

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Source yields the calls to replay. An error from it ends the replay.
type Source = iter.Seq2[Item, error]

// Item is a call that has been recorded, one that is yet to be analysed, or a fault where one should be.
type Item struct {
	Where   string
	Session string
	Record  *audit.Record
	Call    *sdk.Call
	Fault   error
}

// SessionID implements [calls.Item].
func (i Item) SessionID() string { return i.Session }

// Log is the source for the calls among audit records.
func Log(records iter.Seq2[audit.Record, error]) Source {
	return func(yield func(Item, error) bool) {
		for record, err := range records {
			if (err != nil || isCall(&record)) && !yield(recorded(&record), err) {
				return
			}
		}
	}
}

func isCall(record *audit.Record) bool { return record.Effects != nil || record.Decision != nil }

func recorded(record *audit.Record) Item {
	item := Item{Where: WhereIs(record), Record: record}
	if record.Session != "" {
		item.Session = record.Node + "\x00" + record.Session
	}
	return item
}

// WhereIs names a record so that it can be found again.
func WhereIs(record *audit.Record) string {
	if record.Node != "" {
		return fmt.Sprint(record.Node, " record ", record.Seq)
	}
	return fmt.Sprint("record ", record.Seq)
}

// Transcribe starts on an agent's transcript, and returns what finds the calls in each of its lines in turn.
type Transcribe func() func(line []byte) ([]sdk.Call, error)

// transcripts is the source for agents' transcripts. Each file is one session.
func transcripts(files *calls.Files, transcribe Transcribe) Source {
	return func(yield func(Item, error) bool) {
		eachLine(files, transcribe, yield, (*file).transcribed)
	}
}

// Files is the source for JSON Lines of any kind: calls as `elfhost check --jsonl` takes them, exported
// audit records, or transcripts. A call that names no folder is taken to be made in workspace.
func Files(files *calls.Files, transcribe Transcribe, workspace string) Source {
	return func(yield func(Item, error) bool) {
		understood, others := false, false
		finished := eachLine(files, transcribe, yield, func(f *file, text textfile.Line) []Item {
			line, err := calls.Parse(text, workspace)
			item := Item{Where: f.where(text), Session: line.Session, Call: &line.Call, Fault: err}
			if len(files.Paths) == 1 {
				item.Where = fmt.Sprint("line ", text.Number)
			}
			if line.Call.Input == nil {
				if record, err := audit.Parse(text.Text); err == nil && !isCall(&record) {
					return nil
				} else if err == nil {
					item = recorded(&record)
				} else if line.Call.Tool == "" {
					if items := f.transcribed(text); len(items) == 0 || items[0].Fault == nil {
						understood, others = understood || len(items) > 0, true
						return items
					} else if item.Fault == nil {
						item.Fault = errors.New(`a call needs "tool" and "input"`)
					}
				}
			}
			understood = true
			return []Item{item}
		})
		if finished && others && !understood {
			yield(Item{}, noCalls(files))
		}
	}
}

func noCalls(files *calls.Files) error {
	names := strings.Join(files.Paths[:min(3, len(files.Paths))], ", ")
	if len(files.Paths) > 3 {
		names += " or the other files"
	}
	return fmt.Errorf("no tool call was understood in %s; transcripts of Claude Code and Codex are in ~/.claude/projects and ~/.codex/sessions", names)
}

// file is one that is being read.
type file struct {
	path    string
	callsIn func(line []byte) ([]sdk.Call, error)
}

func (f *file) where(line textfile.Line) string { return fmt.Sprintf("%s:%d", f.path, line.Number) }

func (f *file) transcribed(line textfile.Line) (items []Item) {
	found, err := f.callsIn(line.Text)
	for _, call := range found {
		items = append(items, Item{Where: f.where(line), Session: f.path, Call: &call})
	}
	if err != nil {
		items = append(items, Item{Where: f.where(line), Fault: err})
	}
	return items
}

// eachLine yields the items that read makes of each line, and reports whether it got to the end.
func eachLine(files *calls.Files, transcribe Transcribe, yield func(Item, error) bool, read func(*file, textfile.Line) []Item) bool {
	for _, path := range files.Paths {
		f := &file{path, transcribe()}
		for line, err := range files.Lines(path) {
			items := []Item{{Where: f.where(line), Fault: err}}
			if err == nil {
				items = read(f, line)
			}
			for _, item := range items {
				if !yield(item, nil) {
					return false
				}
			}
		}
	}
	return true
}
