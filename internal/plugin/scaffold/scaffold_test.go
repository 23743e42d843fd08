package scaffold_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/scaffold"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	gatetest.Must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	gatetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
}

func TestAGoPluginBuildsAnywhereWithNoDownload(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	parent := filepath.Join(t.TempDir(), "my rules")
	write(t, filepath.Join(parent, "go.work"), "go 1.24\n")
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-race -mod=vendor")
	gatetest.Must(t, scaffold.New(parent, "frozen", "go"))
	dir := filepath.Join(parent, "frozen")

	wasm, err := scaffold.Compile(t.Context(), dir, t.Output())
	gatetest.Must(t, err)
	cases, err := eval.ReadFile(filepath.Join(dir, scaffold.CasesFile))
	gatetest.Must(t, err)
	report, err := eval.Test(t.Context(), wasm, cases, host.Options{CacheDir: wasmtest.CacheDir()})
	if err != nil || len(cases) == 0 || report.Err() != nil || len(report.Unfired) > 0 {
		t.Errorf("error %v, report:\n%s", err, report)
	}

	native := exec.CommandContext(t.Context(), "go", "test")
	native.Dir, native.Env = dir, append(os.Environ(), "GOWORK=off", "GOFLAGS=")
	if output, err := native.CombinedOutput(); err != nil {
		t.Errorf("go test: %v\n%s", err, output)
	}

	write(t, filepath.Join(dir, "broken.go"), "package main\nvar _ = missing\n")
	var log bytes.Buffer
	if _, err := scaffold.Compile(t.Context(), dir, &log); err == nil || !strings.Contains(log.String(), "broken.go:2") {
		t.Errorf("error %v, log %q", err, &log)
	}
}

func TestTheCarriedSDKIsCurrent(t *testing.T) {
	parent := t.TempDir()
	gatetest.Must(t, scaffold.New(parent, "p", "go"))
	source := func(dir string) (all []byte) {
		names, err := filepath.Glob(filepath.Join(dir, "plugins", "sdk", "*.go"))
		gatetest.Must(t, err)
		for _, name := range names {
			text, err := os.ReadFile(name)
			gatetest.Must(t, err)
			if !strings.HasSuffix(name, "_test.go") {
				all = append(all, text...)
			}
		}
		return all
	}
	if want := source("../../.."); len(want) == 0 || !bytes.Equal(source(filepath.Join(parent, "p", "third_party", "elfhost")), want) {
		t.Error("carried.zip is stale: run go generate ./internal/plugin/scaffold")
	}
}

func TestNewRefuses(t *testing.T) {
	parent, longest := t.TempDir(), strings.Repeat("a", 64)
	gatetest.Must(t, scaffold.New(parent, longest, "rust"))
	for _, c := range []struct{ name, language, want string }{
		{"", "go", "invalid name"}, {"../../..", "go", "not a path"}, {`a\b`, "go", "not a path"}, {`a"b`, "go", "invalid name"},
		{"1st", "go", "starting with a letter"}, {longest + "a", "go", "up to 64"},
		{"p", "common", "use go or rust"}, {longest, "go", "already exists"},
	} {
		if err := scaffold.New(parent, c.name, c.language); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %s: error %v, want %q", c.name, c.language, err, c.want)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(parent, "*", "go.mod")); len(left) > 0 {
		t.Errorf("a refusal wrote %v", left)
	}
}

func TestCompileNamesWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", "")
	for _, c := range []struct{ file, want string }{{"notes.txt", "no plugin in"}, {"main.go", "needs go"}, {"Cargo.toml", "needs cargo"}} {
		write(t, filepath.Join(dir, c.file), "")
		if _, err := scaffold.Compile(t.Context(), dir, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: error %v, want %q", c.file, err, c.want)
		}
	}
}

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var runs atomic.Int32
		go scaffold.Watch(ctx, []string{dir, ""}, func() { runs.Add(1) })
		for _, step := range []struct {
			file string
			want int32
		}{{"p.wasm", 1}, {"src/lib.rs", 2}, {"target/out", 2}, {".main.go.swp", 2}, {"cases.jsonl", 3}} {
			synctest.Wait()
			write(t, filepath.Join(dir, step.file), "text")
			time.Sleep(time.Second)
			synctest.Wait()
			if got := runs.Load(); got != step.want {
				t.Errorf("after saving %s: %d runs, want %d", step.file, got, step.want)
			}
		}
	})
}
