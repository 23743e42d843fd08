package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/elfhost/elfhost/internal/state"
)

// copyAttempts allows for a running log that moves its files during the copy.
const copyAttempts = 5

// Copy reads a log's folder without locking or changing it.
type Copy struct {
	store   *store
	scratch string
}

// OpenCopy opens the log in dir as it is now, whether that is closed, crashed or in use. The newest
// records are copied to a temporary folder, and the rest, which never change, are read in place.
func OpenCopy(dir string) (c *Copy, err error) {
	if sealed, err := findSegments(dir); err != nil {
		return nil, fmt.Errorf("no audit log: %w", err)
	} else if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil && len(sealed) == 0 {
		return nil, fmt.Errorf("no audit log in %s", dir)
	}
	for range copyAttempts {
		c = &Copy{}
		if c.scratch, err = os.MkdirTemp("", "elfhost-audit-"); err != nil {
			break
		}
		if err = c.load(dir); err == nil {
			return c, nil
		}
		_ = c.Close()
	}
	return nil, fmt.Errorf("copy the audit log: %w", err)
}

func (c *Copy) load(dir string) error {
	sealed, err := findSegments(dir)
	if err != nil {
		return err
	}
	c.store = &store{disk: disk{c.scratch, freeSpace, state.Remember(c.scratch)}, sealed: sealed}
	active := filepath.Join(dir, activeFolder)
	if _, err := os.Stat(active); !errors.Is(err, fs.ErrNotExist) {
		if err := copyDatabase(active, filepath.Join(c.scratch, activeFolder)); err != nil {
			return err
		}
	}
	if again, err := findSegments(dir); err != nil || !slices.Equal(sealed, again) {
		return errors.Join(errors.New("it keeps changing"), err)
	}
	return c.store.seal()
}

// copyDatabase follows the way that a recovery moves records, from the journal to a table that the
// manifest names, so that it misses none in a database that is in use.
func copyDatabase(from, to string) error {
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, suffix := range []string{journalSuffix, badger.ManifestFilename, badger.KeyRegistryFileName, tableSuffix} {
		for _, path := range filesEnding(from, suffix) {
			if err := copyFile(path, filepath.Join(to, filepath.Base(path))); err != nil {
				return err
			}
		}
	}
	_, err := os.ReadDir(from) // a folder that cannot be read is not an empty one
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// List is like [Log.List].
func (c *Copy) List(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return c.store.list(ctx, q)
}

// Verify is like [Log.Verify].
func (c *Copy) Verify(ctx context.Context, head string) (Report, error) {
	return c.store.verify(ctx, head)
}

// Close removes the temporary folder.
func (c *Copy) Close() error { return os.RemoveAll(c.scratch) }
