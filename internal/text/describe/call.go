// Package describe puts calls and their effects into words for the people who judge them.
package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// paddingWidth is the width from which a run of blanks is drawn. Padding that wide could push
	// a command's end out of sight, or wrap it to the margin, where our own text starts.
	paddingWidth = 32
	tabWidth     = 8
)

// leadingArguments are shown first, in this order: they say what the call acts on.
var leadingArguments = []string{"command", "file_path", "notebook_path", "path", "url", "old_string", "new_string"}

// Call shows the whole of a call, with nothing cut and no character hidden. Only our own text
// starts at the margin: arguments are indented, and each line of a longer value follows a bar.
func Call(call sdk.Call) string {
	lines := []string{name(call.Tool)}
	for _, a := range Arguments(call.Input) {
		lines = append(lines, a.lines()...)
	}
	if call.Cwd != "" && call.Cwd != call.Workspace {
		lines = append(lines, "Folder: "+line(call.Cwd))
	}
	if call.Workspace != "" {
		lines = append(lines, "Workspace: "+line(call.Workspace))
	}
	for _, touch := range call.Touches {
		lines = append(lines, "Also "+access(sdk.Access{Op: touch.Op, Path: touch.Path, Recursive: touch.Recursive}))
	}
	return strings.Join(lines, "\n")
}

// Argument is one of a call's arguments. Its Name is safe to show; its Text is whole and not yet escaped.
type Argument struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Arguments lists a call's input, starting with what the call acts on.
func Arguments(input map[string]any) (arguments []Argument) {
	for _, key := range slices.SortedFunc(maps.Keys(input), byProminence) {
		arguments = append(arguments, Argument{name(key), valueText(input[key])})
	}
	return arguments
}

func byProminence(a, b string) int {
	rank := func(key string) uint { return uint(slices.Index(leadingArguments, key)) } // -1 wraps to last
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

func (a Argument) lines() []string {
	label := "  " + a.Name + ":"
	text := showPadding(plain.Text(a.Text))
	if !strings.Contains(text, "\n") {
		return []string{label + " " + text}
	}
	lines := []string{label}
	for part := range strings.SplitSeq(text, "\n") {
		lines = append(lines, "    | "+part)
	}
	return lines
}

func valueText(value any) string {
	if text, ok := value.(string); ok && strings.TrimSpace(text) != "" {
		return text
	}
	if encoded := redact.Encode(value); encoded != "" {
		return encoded
	}
	return fmt.Sprintf("%#v", value)
}

// name quotes a tool's or argument's name unless it is one ordinary word.
func name(s string) string {
	unusual := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-./", r)
	}
	if s == "" || strings.ContainsFunc(s, unusual) {
		return line(strconv.Quote(s))
	}
	return s
}

func line(s string) string { return showPadding(plain.Line(s)) }

// blankRun leaves out runs too short to be padding, even as tabs.
var blankRun = lazy.Regexp("[ \t]{4,}")

// showPadding draws each wide run of blanks.
func showPadding(s string) string {
	return blankRun().ReplaceAllStringFunc(s, func(run string) string {
		if len(run)+(tabWidth-1)*strings.Count(run, "\t") < paddingWidth {
			return run
		}
		return strings.ReplaceAll(strings.ReplaceAll(run, " ", "·"), "\t", "→")
	})
}
