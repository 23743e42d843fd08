package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// failClosed follows the hook in its shell command. Every agent blocks on status 2 with text on
// stderr, and some run the call on any other failure, such as a binary that has been moved.
const failClosed = " || { echo 'The elfhost hook failed to run. Ask the user to run: elfhost doctor' >&2; exit 2; }"

// Command is the hook as it is installed. Its place goes into flags, because a project can set a hook's environment.
type Command struct {
	Binary string
	state.Place
}

// line returns the shell command that runs the hook for an agent.
func (c Command) line(agent string) (string, error) {
	words := slices.Concat([]string{c.Binary}, c.Flags(), []string{"hook", agent})
	for i, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return "", fmt.Errorf("%q cannot be written in a hook's command: %w", word, err)
		}
		words[i] = quoted
	}
	return strings.Join(words, " "), nil
}

// owns returns the words of a shell command that runs elfhost's hook for agent, and nil for any
// other. It knows an older install, one from another folder and a plain hand-written one.
func (c Command) owns(line, agent string) []string {
	call, _, _ := strings.Cut(line, " || { echo ")
	words, err := shell.Fields(call, func(name string) string {
		if name == "HOME" {
			return c.Home
		}
		return ""
	})
	hook := slices.Index(words, "hook")
	if err != nil || hook < 1 || !slices.Contains(words[hook:], agent) {
		return nil
	}
	ourName := words[0] == c.Binary || filepath.Base(words[0]) == "elfhost"
	ourFlags := hook >= 5 && words[1] == "--dir" && words[3] == "--home"
	if !ourName && !ourFlags {
		return nil
	}
	return words
}
