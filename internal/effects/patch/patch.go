// Package patch finds the files that a patch changes, in Codex's format or as a unified diff.
package patch

import (
	"iter"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Change is one thing that a patch does to a file.
type Change struct {
	Op   sdk.Op
	Path string
}

// Codex reads a patch that starts with "*** Begin Patch". Like Codex it accepts indented headers,
// trailing spaces and CRLF, so a context line that looks like a header counts too.
func Codex(patch string) (changes []Change) {
	updated := ""
	for line := range strings.Lines(patch) {
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "***")
		if !ok {
			continue
		}
		verb, name, _ := strings.Cut(header, ":")
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		switch strings.ToLower(strings.TrimSpace(verb)) {
		case "add file":
			changes = append(changes, Change{sdk.Write, name})
		case "update file":
			changes, updated = append(changes, Change{sdk.Write, name}), name
		case "delete file":
			changes = append(changes, Change{sdk.Delete, name})
		case "move to":
			if updated != "" {
				changes = append(changes, Change{sdk.Read, updated}, Change{sdk.Delete, updated})
			}
			changes = append(changes, Change{sdk.Write, name})
		}
	}
	return changes
}

// Unified reads a unified diff, dropping git's a/ and b/ from its paths.
func Unified(diff string) (changes []Change) {
	previous := ""
	for line := range strings.Lines(diff) {
		old, afterOld := strings.CutPrefix(previous, "--- ")
		previous = line
		if name, ok := strings.CutPrefix(line, "+++ "); ok && afterOld {
			if name = diffPath(name, "b/"); name == "/dev/null" {
				changes = append(changes, Change{sdk.Delete, diffPath(old, "a/")})
			} else {
				changes = append(changes, Change{sdk.Write, name})
			}
		} else if name, ok := strings.CutPrefix(line, "rename from "); ok {
			changes = append(changes, Change{sdk.Read, diffPath(name, "")}, Change{sdk.Delete, diffPath(name, "")})
		} else if name, ok := strings.CutPrefix(line, "rename to "); ok {
			changes = append(changes, Change{sdk.Write, diffPath(name, "")})
		}
	}
	return changes
}

// Added yields each file that a patch in either format writes, with the lines that it gains.
func Added(patch string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var added strings.Builder
		name := ""
		for line := range strings.Lines(patch + "\n+++ end") {
			header := Codex(line)
			if next, ok := strings.CutPrefix(line, "+++ "); ok {
				header = []Change{{sdk.Write, diffPath(next, "b/")}}
			}
			if len(header) > 0 {
				if added.Len() > 0 && !yield(name, added.String()) {
					return
				}
				name = header[0].Path
				added.Reset()
			} else if gained, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(gained)
			}
		}
	}
}

func diffPath(field, prefix string) string {
	field, _, _ = strings.Cut(strings.TrimSpace(field), "\t") // a time may follow
	if unquoted, err := strconv.Unquote(field); err == nil {
		field = unquoted
	}
	return strings.TrimPrefix(field, prefix)
}
