package audit

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// Copy reads a log's folder without locking or changing it.
type Copy struct{ reader reader }

// OpenCopy opens the log in dir as it is now, whether that is closed, crashed or in use. The newest
// records are copied to memory, and the rest, which never change, are read in place.
func OpenCopy(dir string) (*Copy, error) {
	s, err := readSnapshot(dir, nil)
	// A log that is in use can seem damaged for an instant.
	for retries := 4; retries > 0 && err == nil && (s.unreadable != nil || s.absent() > s.explained); retries-- {
		s, err = readSnapshot(dir, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("no audit log: %w", err)
	}
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil && s.head.seq == 0 {
		return nil, fmt.Errorf("no audit log in %s", dir)
	}
	return &Copy{func() *snapshot { return &s }}, nil
}

// List is like [Log.List].
func (c *Copy) List(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return c.reader.list(ctx, q)
}

// Verify is like [Log.Verify].
func (c *Copy) Verify(ctx context.Context, head string) (Report, error) {
	return c.reader.verify(ctx, head)
}
