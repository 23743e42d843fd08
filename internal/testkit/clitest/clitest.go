// Package clitest runs the built elfhost program in tests, with a scratch home and a cleared environment.
package clitest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// Root is the repository's top folder.
func Root() string { return root }

// root is found before any test can change the working folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// build keeps one program for each checkout, so that test packages do not each link their own.
var build = sync.OnceValues(func() (string, error) {
	folder := filepath.Join(os.TempDir(), fmt.Sprintf("elfhost-test-%d-%.6x", os.Getuid(), sha256.Sum256([]byte(Root()))))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	// Building onto the program would touch it, and daemons would take that for an upgrade.
	staged, program := filepath.Join(folder, "staged"), filepath.Join(folder, "elfhost")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	command := exec.Command("go", "build", "-o", staged, "./cmd/elfhost")
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return program, copyIfChanged(staged, program)
})

func copyIfChanged(from, to string) error {
	built, err := os.ReadFile(from)
	if present, _ := os.ReadFile(to); err != nil || bytes.Equal(built, present) {
		return err
	}
	return errors.Join(atomic.WriteFile(to, bytes.NewReader(built)), os.Chmod(to, 0o700))
}

// Binary returns the path of the elfhost program, built from this checkout.
func Binary(tb testing.TB) string {
	tb.Helper()
	program, err := build()
	gatetest.Must(tb, err)
	return program
}

// Env is the whole environment of a process that lives in a scratch home.
func Env(scratch gatetest.Scratch) []string {
	return []string{"HOME=" + scratch.Home, "TMPDIR=" + scratch.Temp[0], "PATH=" + os.Getenv("PATH")}
}

// Command prepares elfhost to run in a scratch home's project. A daemon that it leaves behind is stopped with the test.
func Command(tb testing.TB, scratch gatetest.Scratch, args ...string) *exec.Cmd {
	tb.Helper()
	command := exec.Command(Binary(tb), args...)
	command.Dir, command.Env = scratch.Workspace, Env(scratch)
	tb.Cleanup(func() { StopDaemon(tb, scratch) })
	return command
}

// StopDaemon ends a scratch home's daemon, if it has one.
func StopDaemon(tb testing.TB, scratch gatetest.Scratch) {
	tb.Helper()
	err := client.Client{Place: scratch.Place, Admin: true}.Stop(context.Background())
	if err != nil && !errors.Is(err, client.ErrNotRunning) {
		tb.Errorf("stopping the daemon: %v", err)
	}
}
