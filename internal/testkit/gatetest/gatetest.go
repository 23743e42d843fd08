// Package gatetest sets up scratch state folders for tests.
package gatetest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Scratch is a home folder with a state folder and a project in it.
type Scratch struct {
	state.Place
	Workspace string
}

// New makes a scratch home with this config.toml, if any. Its path is short enough for a
// socket, and it shares one compilation cache with other tests.
func New(tb testing.TB, config string) Scratch {
	tb.Helper()
	root, err := os.MkdirTemp("", "elf")
	Must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	Must(tb, err)
	home := filepath.Join(root, "home")
	place, err := state.NewPlace(filepath.Join(home, ".elfhost"), home, filepath.Join(root, "tmp"))
	Must(tb, err)
	s := Scratch{Place: place, Workspace: filepath.Join(home, "project")}
	for _, folder := range []string{s.Dir.Plugins(), s.Workspace, s.Temp[0], wasmtest.CacheDir()} {
		Must(tb, os.MkdirAll(folder, 0o700))
	}
	Must(tb, os.Symlink(wasmtest.CacheDir(), s.Dir.Cache()))
	if config != "" {
		s.Put(tb, "config.toml", []byte(config))
	}
	return s
}

// Put replaces a file in the state folder, all at once.
func (s Scratch) Put(tb testing.TB, name string, data []byte) {
	tb.Helper()
	Must(tb, os.MkdirAll(filepath.Dir(s.Dir.Join(name)), 0o700))
	Must(tb, atomic.WriteFile(s.Dir.Join(name), bytes.NewReader(data)))
}

// Bash is a call of a shell command in the project.
func (s Scratch) Bash(command string) sdk.Call { return s.Call("Bash", "command", command) }

// Call is a call in the project, with its arguments' names and values in turn.
func (s Scratch) Call(tool string, arguments ...string) sdk.Call {
	call := sdk.Call{Tool: tool, Input: map[string]any{}, Workspace: s.Workspace}
	for pair := range slices.Chunk(arguments, 2) {
		call.Input[pair[0]] = pair[1]
	}
	return call
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually waits for a condition that another goroutine or process brings about. Its limit
// only keeps a failing test from hanging.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for !holds() {
		if ctx.Err() != nil {
			tb.Fatalf("never happened: %s", what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Events is an audit sink that keeps what it gets.
type Events struct {
	mu     sync.Mutex
	events []audit.Event
}

// Record keeps an event.
func (e *Events) Record(event audit.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.events = append(e.events, event)
}

// Of returns the events of these types, oldest first.
func (e *Events) Of(types ...audit.Type) []audit.Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.events), func(event audit.Event) bool { return !slices.Contains(types, event.Type) })
}
