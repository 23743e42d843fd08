// Package setup adds elfhost's hooks to an agent's settings, finds them there and takes them out.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

const (
	// MaxSettingsBytes bounds a settings file.
	MaxSettingsBytes = 8 << 20
	// maxLinks bounds a chain of symbolic links, as the kernel does.
	maxLinks = 40
)

// Settings is an agent's settings file, read into memory. Nothing is written before Save.
type Settings struct {
	Agent   agents.Agent
	Setup   agents.Setup
	command Command
	doc     *document
	// saved is the text on disk, and start the document as it was read: "{}" where there is no text.
	saved, start []byte
}

// Open reads the user's settings for an agent. A file that does not exist is empty.
func Open(agent agents.Agent, env agents.Env, command Command) (*Settings, error) {
	s := &Settings{Agent: agent, Setup: agent.Setup(env), command: command}
	var err error
	if s.saved, err = textfile.Read(s.Setup.File, MaxSettingsBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if s.doc, err = parseDocument(s.saved, s.Setup.Comments); err != nil {
		return nil, s.invalid(err)
	}
	s.start = s.doc.root.Pack()
	return s, nil
}

func (s *Settings) invalid(cause error) error {
	return fmt.Errorf("%s was left as it is: %w; correct the file and try again", s.Setup.File, cause)
}

// Diff shows what Save would change, and is empty if nothing.
func (s *Settings) Diff() string {
	text := s.doc.root.Pack()
	if bytes.Equal(text, s.start) {
		return ""
	}
	return udiff.Unified(s.Setup.File, s.Setup.File, string(s.saved), string(text))
}

// Save replaces the file in one step. It keeps the file's mode, and writes through a link.
func (s *Settings) Save() error {
	path, err := linkTarget(s.Setup.File)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(s.doc.root.Pack()))
}

// linkTarget follows links to the file that holds the text, which need not exist yet.
func linkTarget(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			folder, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return "", fmt.Errorf("%s is a loop of symbolic links", path)
}
