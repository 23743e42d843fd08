package replay

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Source yields the calls to replay. An error from it ends the replay.
type Source iter.Seq2[Item, error]

// Item is a call that has been recorded, one that is yet to be analysed, or a fault where one should be.
type Item struct {
	Where   string
	Session string
	Record  *audit.Record
	Call    *sdk.Call
	Fault   error
}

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

func recorded(record *audit.Record) Item {
	item := Item{Where: WhereIs(record), Record: record}
	if record.Session != "" {
		item.Session = record.Node + " " + record.Session
	}
	return item
}

func isCall(record *audit.Record) bool { return record.Effects != nil || record.Decision != nil }

// WhereIs names a record so that it can be found again.
func WhereIs(record *audit.Record) string {
	if record.Node != "" {
		return fmt.Sprint(record.Node, " record ", record.Seq)
	}
	return fmt.Sprint("record ", record.Seq)
}

// Lines is the source for JSON Lines of calls, as `elfhost check --jsonl` takes them, or of
// exported audit records. A call that names no folder is taken to be made in workspace.
func Lines(r io.Reader, workspace string) Source {
	return func(yield func(Item, error) bool) {
		for line, err := range calls.Read(r, workspace) {
			item := Item{Where: fmt.Sprint("line ", line.Number), Session: line.Session, Call: &line.Call, Fault: err}
			if line.Call.Input == nil {
				if record, err := audit.Parse(line.Text); err == nil {
					item = recorded(&record)
				} else if item.Fault == nil && line.Call.Tool == "" {
					item.Fault = errors.New(`a call needs "tool" and "input"`)
				}
			}
			if item.Record != nil && !isCall(item.Record) {
				continue
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}
