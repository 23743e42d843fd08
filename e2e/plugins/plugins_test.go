//go:build e2e

// Package plugins_test builds plugins with their real toolchains. Run it with .ci/suites/plugins.
package plugins_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
)

// elfhost keeps the caller's environment, which says where the toolchains are.
func elfhost(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), clitest.Binary(t), append([]string{"--dir", t.TempDir()}, args...)...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("elfhost %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// buildAndTest runs the cases that the built module carries, and with them the conformance vectors.
func buildAndTest(t *testing.T, dir string) {
	t.Helper()
	elfhost(t, dir, "plugin", "build")
	if report := elfhost(t, dir, "plugin", "test", filepath.Base(dir)+".wasm"); strings.Contains(report, "no case fired") {
		t.Errorf("a rule has no case:\n%s", report)
	}
}

func TestExamples(t *testing.T) {
	for _, name := range []string{"no-prod", "platform", "no-leaks", "use-uv", "host-allowlist", "more-replies"} {
		t.Run(name, func(t *testing.T) { buildAndTest(t, filepath.Join(clitest.Root(), "examples", "plugins", name)) })
	}
}

func TestRustTemplate(t *testing.T) {
	parent := t.TempDir()
	elfhost(t, parent, "plugin", "new", "frozen", "--lang", "rust")
	buildAndTest(t, filepath.Join(parent, "frozen"))
}
