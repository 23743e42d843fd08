package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
)

// failClosed follows the hook in its shell command. Every agent blocks on status 2 with text on
// stderr, and some run the call on any other failure, such as a binary that has been moved.
const failClosed = " || { echo 'The elfhost hook failed to run. Ask the user to run: elfhost doctor' >&2; exit 2; }"

// failOpen follows the hook that runs after a call, where a failure would hide the tool's result from the model.
const failOpen = " || true"

const smallName = "elfhost-hook"

// Command is the hook as it is installed. Its place goes into flags, because a project can set a hook's environment.
type Command struct {
	Binary string
	state.Place
}

// NewCommand returns the command that this program installs. That runs elfhost-hook if it lies
// beside this program, where it will find its daemon, and otherwise this program.
func NewCommand(place state.Place) (Command, error) {
	if runtime.GOOS == "windows" {
		return Command{}, errors.New("hooks are installed as POSIX shell commands: on Windows, run the agent and elfhost under WSL")
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	named, _ := exec.LookPath(os.Args[0])
	named, _ = filepath.Abs(named)
	if small := socket.Beside(program, smallName); resolved(small) == small && filepath.Base(program) == "elfhost" {
		program, named = small, socket.Beside(named, smallName)
	}
	if resolved(named) == program {
		program = named // A package manager's link outlives the version that it points to.
	}
	return Command{Binary: program, Place: place}, err
}

// resolved returns where a path leads, or nothing.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return target
}

// line returns the shell command that runs the hook for an agent.
func (c Command) line(agent string, managed bool) (string, error) {
	words := []string{c.Binary, "hook", "--system", agent}
	if !managed {
		words = slices.Concat([]string{c.Binary}, c.Flags(), []string{"hook", agent})
	}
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
	call, _, _ := strings.Cut(strings.TrimSuffix(line, failOpen), " || { echo ")
	words, err := shell.Fields(call, func(name string) string {
		if name == "HOME" {
			return c.Home
		}
		return ""
	})
	if err != nil || len(words) == 0 || !slices.Contains(words[1:], agent) {
		return nil
	}
	name := filepath.Base(words[0])
	ourFlags := len(words) > 5 && words[1] == "--dir" && words[3] == "--home"
	ourFlags = ourFlags || len(words) == 4 && words[2] == "--system"
	if name == smallName || slices.Contains(words, "hook") && (name == "elfhost" || words[0] == c.Binary || ourFlags) {
		return words
	}
	return nil
}
