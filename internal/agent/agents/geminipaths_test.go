package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func project(t *testing.T, files ...string) string {
	root := t.TempDir()
	for _, name := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestGeminiTouches(t *testing.T) {
	root := project(t, "top.go", "lib/top.go", "deploy/prod/.env", "node_modules/x/.env")
	for _, c := range []struct {
		tool, path string
		want       []string
	}{
		{"read_file", "top.go", nil},
		{"read_file", "100%.txt", nil},
		{"read_file", "%ff", nil},
		{"read_file", "@.env", []string{"read .env"}},
		{"read_file", "@/.env", []string{"read .env"}},
		{"read_file", ".e\x00nv", []string{"read .env"}},
		{"read_file", "%252eenv", []string{"read %2eenv", "read .env"}},
		{"read_file", "link/../.env", []string{"read .env"}},
		{"write_file", "~/x", []string{"write ~/x"}},
		{"write_file", "@%2e%2e/x", []string{"write @../x", "write %2e%2e/x", "write ../x"}},
		{"write_file", ".env", nil},
		{"replace", "top.go", nil},
		{"replace", ".env", []string{"write deploy/prod/.env"}},
		{"replace", "@od/.env", []string{"write od/.env", "write deploy/prod/.env"}},
		{"grep_search", "%64eploy", []string{"read deploy"}},
		{"glob", "%64eploy", []string{"list deploy"}},
	} {
		input := map[string]any{"file_path": c.path, "dir_path": c.path, "old_string": "a"}
		request, err := GeminiCLI.Translate(&Payload{Tool: c.tool, Input: input, Cwd: root}, root)
		var got []string
		for _, touch := range request.Touches {
			relative, _ := filepath.Rel(root, touch.Path)
			got = append(got, string(touch.Op)+" "+filepath.ToSlash(relative))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s %q: got %q, %v; want %q", c.tool, c.path, got, err, c.want)
		}
	}
}

func TestDecodingIsBounded(t *testing.T) {
	encoded := func(layers int) string { return "%" + strings.Repeat("25", layers-1) + "41" }
	if paths, err := decodings(encoded(maxDecodings)); err != nil || paths[len(paths)-1] != "A" {
		t.Errorf("at the limit: %q, %v", paths, err)
	}
	if _, err := decodings(encoded(maxDecodings + 1)); err == nil {
		t.Error("past the limit: no error")
	}
}

func TestSearchIsBounded(t *testing.T) {
	root := project(t, "a/b/x")
	if found, err := findByEnding(root, "x", 3); err != nil || len(found) != 1 {
		t.Errorf("at the limit: %q, %v", found, err)
	}
	if _, err := findByEnding(root, "x", 2); err == nil || !strings.Contains(err.Error(), "full path") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestWidestGlob(t *testing.T) {
	for pattern, want := range map[string]string{
		"*.go": "*.go", "src/**/*.{ts,js}": "*.{ts,js}", "!.env*": "!.env*",
		"": "", "deploy": "", "d*": "", "*.d*": "", ":!src/*.go": "", "{.env,a/*.go}": "", "!.env !x": "", "!.env,!x": "",
	} {
		if got := widestGlob(pattern); got != want {
			t.Errorf("%q: got %q, want %q", pattern, got, want)
		}
	}
}
