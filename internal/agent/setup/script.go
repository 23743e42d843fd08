package setup

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// In an agent's script, the hooks are the JSON value between these two.
const scriptOpening, scriptClosing = "\nconst settings = ", ";\n"

// outOfScript returns the hooks that a script holds, whichever release wrote it.
func outOfScript(script []byte) ([]byte, error) {
	_, rest, opened := bytes.Cut(bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n")), []byte(scriptOpening))
	hooks, _, closed := bytes.Cut(rest, []byte(scriptClosing))
	if (!opened || !closed) && len(bytes.TrimSpace(script)) > 0 {
		return nil, errors.New("it is not a plugin that elfhost wrote")
	}
	return hooks, nil
}

// intoScript returns the script with these hooks in it.
func intoScript(script string, hooks []byte) []byte {
	head, tail, _ := strings.Cut(script, "SETTINGS")
	return slices.Concat([]byte(head), bytes.TrimSpace(hooks), []byte(tail))
}
