package approver

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// keyboard reads all the time, so that nothing typed can lie in wait for a question.
type keyboard struct {
	in   io.Reader
	keys chan []byte
}

// newKeyboard starts a reader that ends with ctx, though only once its last read returns: a read
// of standard input cannot be interrupted.
func newKeyboard(ctx context.Context, in io.Reader) *keyboard {
	k := &keyboard{in: in, keys: make(chan []byte)}
	go func() {
		defer close(k.keys)
		for err := error(nil); err == nil; {
			keys := make([]byte, 256)
			var n int
			n, err = in.Read(keys)
			select {
			case k.keys <- keys[:n]:
			case <-ctx.Done():
				return
			}
		}
	}()
	return k
}

// drain hands input to discard until none has come for a while. It returns io.EOF if the person leaves.
func (k *keyboard) drain(ctx context.Context, quiet time.Duration, discard func(keys []byte)) error {
	// A terminal holds back a line that lacks its Enter, unless it is in raw mode.
	if file, ok := k.in.(*os.File); ok {
		if cooked, err := term.MakeRaw(int(file.Fd())); err == nil {
			defer func() { _ = term.Restore(int(file.Fd()), cooked) }()
		}
	}
	const ctrlC, ctrlD = "\x03", "\x04"
	for {
		select {
		case keys, open := <-k.keys:
			if !open || bytes.ContainsAny(keys, ctrlC+ctrlD) {
				return io.EOF
			}
			discard(keys)
		case <-time.After(quiet):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
