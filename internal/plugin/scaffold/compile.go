// Package scaffold starts a plugin's folder, compiles it and watches it.
package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// CasesFile holds the cases of the plugin in its folder.
const CasesFile = "cases.jsonl"

// Compile builds the plugin in dir, in whichever language it is. The compiler's messages go to log.
func Compile(ctx context.Context, dir string, log io.Writer) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	has := func(suffix string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) })
	}
	switch {
	case has("Cargo.toml"):
		return compileRust(ctx, dir, log)
	case has("asconfig.json"):
		return compileTo(dir, log, func(output string) *exec.Cmd {
			return exec.CommandContext(ctx, "npx", "--no-install", "asc", "--outFile", output)
		})
	case has(".go"):
		return compileGo(ctx, dir, log)
	}
	return nil, fmt.Errorf("no plugin in the folder %q: it has no .go file, Cargo.toml or asconfig.json; start one with elfhost plugin new NAME", dir)
}

// compileGo gives the same bytes in any folder, for one Go version.
func compileGo(ctx context.Context, dir string, log io.Writer) ([]byte, error) {
	return compileTo(dir, log, func(output string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-ldflags=-s -buildid=", "-o", output)
		// An enclosing go.work, or flags meant for native builds, would break the build or change its bytes.
		cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false")
		return cmd
	})
}

func compileTo(dir string, log io.Writer, compiler func(output string) *exec.Cmd) (wasm []byte, err error) {
	scratch, err := os.MkdirTemp("", "elfhost-build-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	output := filepath.Join(scratch, "plugin.wasm")
	if err := run(compiler(output), dir, log, log); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// compileRust asks Cargo where it put the module, since its settings can move it.
func compileRust(ctx context.Context, dir string, log io.Writer) ([]byte, error) {
	var messages bytes.Buffer
	cmd := exec.CommandContext(ctx, "cargo", "build", "--quiet", "--release", "--target=wasm32-unknown-unknown", "--message-format=json-render-diagnostics")
	if err := run(cmd, dir, &messages, log); err != nil {
		return nil, err
	}
	module := ""
	for line := range bytes.Lines(messages.Bytes()) {
		var artifact struct{ Filenames []string }
		if err := json.Unmarshal(line, &artifact, json.MatchCaseInsensitiveNames(true)); err != nil {
			return nil, fmt.Errorf("reading Cargo's output: %w", err)
		}
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				module = name
			}
		}
	}
	if module == "" {
		return nil, errors.New(`cargo built no module: set crate-type = ["cdylib"] under [lib] in Cargo.toml`)
	}
	return os.ReadFile(module)
}

func run(cmd *exec.Cmd, dir string, stdout, stderr io.Writer) error {
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	err := cmd.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("building this plugin needs %s: install it and put it on PATH", cmd.Args[0])
	case err != nil:
		return fmt.Errorf("the plugin does not compile: %s: %w", cmd.Args[0], err)
	}
	return nil
}
