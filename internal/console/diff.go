package console

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// What is larger is shown as it was sent, whole, with no diff.
const (
	maxDiffBytes = 512 << 10
	maxDiffLines = 5000
	maxEdits     = 100
)

// Diff is one change to a file.
type Diff struct {
	Title string `json:"title"`
	Lines []Line `json:"lines"`
}

// Line is a line of a diff. Its Kind is "insert", "delete", "equal" or "note".
type Line struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// takeDiffs returns a request's edits as diffs, and removes from input the arguments that those show whole.
func takeDiffs(input map[string]any, request permission.Pending) []Diff {
	switch tool := request.Tool; {
	case tool == "apply_patch":
		return takePatch(input)
	case tool == "Write" || strings.HasSuffix(tool, "__write_file"):
		return takeWrite(input, request)
	}
	if diff, names, ok := replacement(input); ok {
		delete(input, names[0])
		delete(input, names[1])
		return []Diff{diff}
	}
	return takeEdits(input)
}

// replacement compares an old and a new text, under the names that edit tools give them.
func replacement(arguments map[string]any) (_ Diff, names [2]string, ok bool) {
	for _, names := range [][2]string{{"old_string", "new_string"}, {"oldText", "newText"}, {"old_str", "new_str"}} {
		before, hasBefore := arguments[names[0]].(string)
		after, hasAfter := arguments[names[1]].(string)
		if hasBefore && hasAfter && before != after && fits(before) && fits(after) {
			return Diff{names[0] + " → " + names[1], compare(before, after, maxDiffLines)}, names, true
		}
	}
	return Diff{}, names, false
}

func takeEdits(input map[string]any) (diffs []Diff) {
	edits, _ := input["edits"].([]any)
	whole, lines := len(edits) > 0, 0
	for i, edit := range edits {
		arguments, _ := edit.(map[string]any)
		diff, _, ok := replacement(arguments)
		if lines += len(diff.Lines); !ok || len(edits) > maxEdits || lines > maxDiffLines {
			return nil
		}
		diffs = append(diffs, Diff{fmt.Sprintf("edit %d of %d", i+1, len(edits)), diff.Lines})
		whole = whole && len(arguments) == 2
	}
	if whole {
		delete(input, "edits")
	}
	return diffs
}

// takePatch colours a patch, which is a diff already.
func takePatch(input map[string]any) []Diff {
	patch, _ := input["command"].(string)
	if patch == "" || !fits(patch) {
		return nil
	}
	kinds := map[byte]string{'+': "insert", '-': "delete", ' ': "equal"}
	var lines []Line
	for text := range strings.Lines(patch) {
		line := Line{"note", strings.TrimSuffix(text, "\n")}
		// Agents accept an indented header, which must not pass for an unchanged line.
		if kind, ok := kinds[text[0]]; ok && !strings.HasPrefix(strings.TrimSpace(text), "*** ") {
			line = Line{kind, line.Text[1:]}
		}
		lines = append(lines, line)
	}
	delete(input, "command")
	return []Diff{{"patch", lines}}
}

// takeWrite compares new contents with the file that they would replace.
func takeWrite(input map[string]any, request permission.Pending) []Diff {
	after, ok := input["content"].(string)
	if !ok || !fits(after) || request.Remote || request.Effects == nil {
		return nil
	}
	written := slices.DeleteFunc(slices.Clone(request.Effects.Accesses), func(a sdk.Access) bool { return a.Op != sdk.Write })
	if len(written) != 1 {
		return nil
	}
	before, err := readText(written[0].Resolved)
	switch {
	case errors.Is(err, fs.ErrNotExist) && after != "":
		delete(input, "content")
		return []Diff{{"content of a new file", compare("", after, 0)}}
	case err != nil:
		return nil
	case before == after:
		return []Diff{{"change", []Line{{"note", "The file already has this content."}}}}
	}
	return []Diff{{"change to the file as it is now", compare(before, after, udiff.DefaultContextLines)}}
}

// readText never waits, as opening a pipe would.
func readText(path string) (string, error) {
	errNoText := errors.New("not a small text file")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", errors.Join(err, errNoText)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, maxDiffBytes+1))
	if err != nil || !utf8.Valid(data) || !fits(string(data)) {
		return "", errors.Join(err, errNoText)
	}
	return string(data), nil
}

func fits(text string) bool {
	return len(text) <= maxDiffBytes && strings.Count(text, "\n") <= maxDiffLines
}

func compare(before, after string, context int) (lines []Line) {
	// A missing last line feed is worth a note only where the two sides differ in it.
	ends := func(text string) bool { return strings.HasSuffix(text, "\n") }
	noteEnd := before != "" && after != "" && ends(before) != ends(after)
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), context) // fails only for edits of another text
	for _, hunk := range diff.Hunks {
		if hunk.FromLine > 1 {
			lines = append(lines, Line{"note", fmt.Sprint("from line ", hunk.FromLine)})
		}
		for _, line := range hunk.Lines {
			lines = append(lines, Line{line.Kind.String(), strings.TrimSuffix(line.Content, "\n")})
			if noteEnd && !ends(line.Content) {
				lines = append(lines, Line{"note", "no line feed at the end"})
			}
		}
	}
	return lines
}
