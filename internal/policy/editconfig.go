package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// Config returns the config in force. It fails unless that is config.toml as it stands, whose text an edit would otherwise lose.
func (e *Editor) Config() (*config.Config, error) {
	c := e.store.current.Config
	for _, problem := range e.store.Status().Problems {
		if problem.File == configFile {
			return nil, fmt.Errorf("mend this first: %w", problem)
		}
	}
	if text, err := readConfig(e.store.options.Dir); err != nil || !bytes.Equal(text, c.Text) {
		return nil, errors.New(configFile + " is being changed; try again")
	}
	return c, nil
}

// PutConfig replaces config.toml's text and puts it in force, or changes nothing. The file keeps its
// encoding, and a link stays a link.
func (e *Editor) PutConfig(ctx context.Context, text []byte) error {
	s, name := e.store, e.store.options.Dir.Config()
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	before, err := os.ReadFile(name)
	if err != nil && !isAbsent(name) {
		return err
	}
	encoded := textfile.EncodeLike(before, text)
	if len(encoded) > config.MaxBytes {
		return fmt.Errorf("%s would be larger than %d MiB", configFile, config.MaxBytes>>20)
	}
	if err := archive.WriteFile(name, encoded); err != nil {
		return err
	}
	cause := s.reload(ctx, byOperator)
	if bytes.Equal(s.current.Config.Text, text) {
		return nil
	}
	err = archive.WriteFile(name, before)
	_ = s.reload(ctx, onRequest)
	return errors.Join(fmt.Errorf("%s could not be changed: %w", configFile, cause), err)
}
