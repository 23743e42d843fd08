package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/permission"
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

// extractDiffs returns a request's edits as diffs, and what it would overwrite beyond those. It removes
// from input the arguments that the diffs show whole.
func extractDiffs(input map[string]any, request permission.Pending) (_ []Diff, replaces []string) {
	targets := describe.Targets(request.Call, request.Effects)
	if describe.IsWrite(request.Tool) && len(targets) == 1 {
		return extractWrite(input, targets[0])
	}
	for _, target := range targets {
		if target.Replaces != "" {
			replaces = append(replaces, target.Replaces)
		}
	}
	if request.Tool == "apply_patch" {
		return extractPatch(input), replaces
	}
	if diff, names, ok := replacement(input); ok {
		delete(input, names[0])
		delete(input, names[1])
		return []Diff{diff}, replaces
	}
	return extractEdits(input), replaces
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

func extractEdits(input map[string]any) (diffs []Diff) {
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

// extractPatch colours a patch, which is a diff already.
func extractPatch(input map[string]any) []Diff {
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

// extractWrite compares new contents with the file that they would replace.
func extractWrite(input map[string]any, target describe.Target) (_ []Diff, replaces []string) {
	after, _ := input["content"].(string)
	switch {
	case target.Replaces == "" && (after == "" || !fits(after)):
		return nil, nil
	case target.Replaces == "":
		delete(input, "content")
		return []Diff{{"content of a new file", compare("", after, 0)}}, nil
	case target.File == nil || after == "":
		return nil, []string{target.Replaces}
	}
	before, err := readStart(target.Path)
	obstacle := ""
	switch {
	case err != nil:
		obstacle = "it cannot be read"
	case !fits(before) || !fits(after):
		obstacle = "the old or the new content is too long"
	case !utf8.ValidString(before):
		obstacle = "it is not UTF-8 text"
	case before == after:
		return []Diff{{"change", []Line{{"note", "The file already has this content."}}}}, nil
	default:
		return []Diff{{"change to the file as it is now", compare(before, after, udiff.DefaultContextLines)}}, nil
	}
	return nil, []string{target.Replaces + ". No diff is shown, as " + obstacle}
}

// readStart reads one byte more than fits in a diff. It never waits, as opening a pipe would.
func readStart(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, maxDiffBytes+1))
	return string(data), err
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
