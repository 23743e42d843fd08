// Package setup adds elfhost's hooks to an agent's settings, finds them there and takes them out.
package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/daemon/state/hooked"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// MaxSettingsBytes bounds a settings file.
const MaxSettingsBytes = 8 << 20

// Settings is an agent's settings file, read into memory. Nothing is written before Save.
type Settings struct {
	Agent *agents.Agent
	Setup agents.Setup
	// Managed says that the settings hold for every user.
	Managed bool
	command Command
	doc     *document
	// saved is the text on disk, and start the document as it was read: "{}" where there is no text.
	saved, start []byte
	// pinned, unless nil, is every file's change once the pins are added or taken out.
	pinned []change
}

// change is a file's text on disk, and what it is to hold. With no text, there is to be no file.
type change struct {
	file        string
	saved, text []byte
}

// Open reads the user's settings for an agent. A file that does not exist is empty.
func Open(agent *agents.Agent, env agents.Env, command Command) (*Settings, error) {
	return open(&Settings{Agent: agent, Setup: agent.Setup(env), command: command})
}

func open(s *Settings) (_ *Settings, err error) {
	if s.saved, err = textfile.Read(s.Setup.File, MaxSettingsBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	hooks := s.saved
	if s.Setup.Script != "" {
		hooks, err = outOfScript(s.saved)
	} else if s.Setup.Flat {
		hooks, err = outOfFlat(s.saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, s.invalid(err)
	}
	if s.doc, err = parseDocument(hooks, s.Setup.Comments); err != nil {
		return nil, s.invalid(err)
	}
	s.start = s.doc.root.Pack()
	return s, nil
}

func (s *Settings) invalid(cause error) error {
	return fmt.Errorf("%s was left as it is: %w; correct the file and try again", s.Setup.File, cause)
}

// text is what the file is to hold. With none, there is to be no file.
func (s *Settings) text() []byte {
	text := s.doc.root.Pack()
	switch {
	case s.Setup.Script != "" && s.installed():
		return intoScript(s.Setup.Script, text)
	case bytes.Equal(text, s.start):
		return s.saved
	case s.Setup.Own && len(s.Hooks()) == 0, s.Managed && holdsNothing(text):
		return nil
	case s.Setup.Flat:
		return intoFlat(s.Hooks())
	case s.Setup.Script != "":
		return intoScript(s.Setup.Script, text)
	}
	return text
}

func holdsNothing(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) == 0 || string(text) == "{}"
}

func (s *Settings) changes() []change {
	if s.pinned != nil {
		return s.pinned
	}
	return []change{{s.Setup.File, s.saved, s.text()}}
}

// Diff shows what Save would change, and is empty if nothing.
func (s *Settings) Diff() (diff string) {
	for _, c := range s.changes() {
		diff += udiff.Unified(c.file, c.file, string(c.saved), string(c.text))
	}
	return diff
}

// Save writes what has changed, and has the firewall guard the settings for as long as they hold the hook.
func (s *Settings) Save() error {
	if s.Managed {
		return s.write() // The rules know these files by name.
	}
	installed := s.installed()
	guarded, err := hooked.Files(s.command.Dir)
	// A hook that is saved without a usable state folder denies every call.
	if installed {
		if err := cmp.Or(s.command.Dir.Create(), err); err != nil {
			return fmt.Errorf("the state folder is not usable: %w", err)
		}
	}
	if err := errors.Join(err, s.write()); err != nil {
		return err
	}
	own := s.userFiles()
	after := slices.DeleteFunc(slices.Clone(guarded), func(file string) bool { return slices.Contains(own, file) })
	if installed {
		after = append(after, own...)
	}
	if after = slices.Compact(slices.Sorted(slices.Values(after))); slices.Equal(after, guarded) {
		return nil
	}
	return hooked.SetFiles(s.command.Dir, after)
}

// userFiles lists the settings file and the switches beside or above it. The rules know the others by name.
func (s *Settings) userFiles() (own []string) {
	files := []string{s.Setup.File}
	for _, off := range s.Setup.Switches {
		files = append(files, off.Files...)
	}
	for _, file := range files {
		if path, err := filepath.Abs(file); err == nil && agents.Within(filepath.Dir(file), s.Setup.File) {
			own = append(own, path)
		}
	}
	return own
}

// write replaces each changed file in one step. It keeps the file's mode, and writes through a link.
func (s *Settings) write() (err error) {
	for _, c := range s.changes() {
		switch path := resolved(c.file); {
		case err != nil || bytes.Equal(c.saved, c.text):
		case c.text == nil:
			err = os.Remove(c.file)
		case path != "":
			err = atomic.WriteFile(path, bytes.NewReader(c.text))
		case s.Managed:
			err = createShared(c.file, c.text)
		default: // There is no file yet, though there may be a link to one.
			err = cmp.Or(os.MkdirAll(filepath.Dir(c.file), 0o700), os.WriteFile(c.file, c.text, 0o600))
		}
	}
	return err
}
