// Package calls reads files of tool calls: JSON Lines, one call a line.
package calls

import (
	"cmp"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Line is a call and where it stands in its file.
type Line struct {
	Number int
	Text   []byte
	Call   sdk.Call
	// Session, if not empty, ties the call to earlier lines, whose labels it carries.
	Session string
}

// Read yields a call or an error for each line that is not blank. A call that names no
// folder runs in the given workspace; one that names only its cwd has that as its workspace.
func Read(r io.Reader, workspace string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for text, err := range textfile.Lines(r, strictjson.MaxBytes) {
			line := Line{Number: text.Number, Text: text.Text}
			if err == nil {
				var read struct {
					sdk.Call
					Session string `json:"session"`
				}
				err = strictjson.Decode(text.Text, &read)
				line.Call, line.Session = read.Call, read.Session
			}
			if err == nil {
				err = CheckInput(text.Text, line.Call.Input)
			}
			line.Call.Workspace = cmp.Or(line.Call.Workspace, line.Call.Cwd, workspace)
			if !yield(line, err) {
				return
			}
		}
	}
}

// Summary is a call's tool and main argument, for an overview. It is not the whole call.
func Summary(call sdk.Call) string {
	for _, name := range []string{"command", "file_path", "path", "dir_path", "url", "pattern"} {
		if value, ok := call.Input[name].(string); ok {
			return call.Tool + " " + value
		}
	}
	return call.Tool
}

// summaryLength keeps a call's summary to about a line.
const summaryLength = 160

// MaskedSummary is the [Summary] of an analysed call, masked and cut short. It masks before it cuts, since half a credential is not recognised.
func MaskedSummary(effects *sdk.Effects) string {
	call := sdk.Call{Tool: effects.Tool}
	_ = json.Unmarshal(effects.Args, &call.Input, jsontext.AllowInvalidUTF8(true))
	return plain.Shorten(redact.ForEffects(effects).Text(Summary(call)), summaryLength)
}
