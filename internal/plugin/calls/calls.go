// Package calls reads files of tool calls, which are JSON Lines, and judges long runs of them, session by
// session. Replay, scan, eval and a plugin's tests all run on it.
package calls

import (
	"cmp"
	"fmt"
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
	Call   sdk.Call
	// Session, if not empty, ties the call to earlier lines, whose labels it carries.
	Session string
}

// Read yields a call or an error for each line that is not blank.
func Read(r io.Reader, workspace string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for text, err := range textfile.Lines(r, strictjson.MaxBytes) {
			line := Line{Number: text.Number}
			if err == nil {
				line, err = Parse(text, workspace)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}

// Parse reads one line. A call that names no folder runs in the given workspace; one that names
// only its cwd has that as its workspace.
func Parse(text textfile.Line, workspace string) (Line, error) {
	var fields struct {
		sdk.Call
		Session any `json:"session"`
		// Seen is in the records of elfhost trace.
		Seen *sdk.Observed `json:"observed"`
	}
	err := strictjson.Decode(text.Text, &fields)
	if err == nil {
		err = CheckInput(text.Text, fields.Input)
	}
	if fields.Tool == sdk.ToolProgram {
		fields.Observed = fields.Seen
	}
	fields.Workspace = cmp.Or(fields.Workspace, fields.Cwd, workspace)
	line := Line{Number: text.Number, Call: fields.Call}
	if fields.Session != nil {
		line.Session = fmt.Sprint(fields.Session)
	}
	return line, err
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
