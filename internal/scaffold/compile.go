// Package scaffold starts a plugin's folder and compiles it.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// CompileGo builds the Go plugin in dir. One Go version gives the same bytes in any folder.
// The compiler's messages go to log.
func CompileGo(ctx context.Context, dir string, log io.Writer) (wasm []byte, err error) {
	scratch, err := os.MkdirTemp("", "elfhost-build-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	output := filepath.Join(scratch, "plugin.wasm")
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -buildid=", "-o", output)
	// An enclosing go.work, or flags meant for native builds, would break the build or change its bytes.
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-mod=readonly")
	if err := run(cmd, dir, log); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

func run(cmd *exec.Cmd, dir string, log io.Writer) error {
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", cmd.Args[0], cmd.Args[1], err)
	}
	return nil
}
