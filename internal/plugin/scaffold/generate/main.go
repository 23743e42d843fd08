// Generate packs the SDK and the library that it imports into carried.zip, as two Go modules.
package main

import (
	"archive/zip"
	"bytes"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
)

const library = "github.com/buger/jsonparser"

func main() {
	if err := pack(); err != nil {
		log.Fatal(err)
	}
}

func pack() error {
	libraryDir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", library).Output()
	if err != nil {
		return err
	}
	files := fstest.MapFS{
		"elfhost/go.mod":    {Data: []byte("module github.com/elfhost/elfhost\n\ngo 1.24\n")},
		"jsonparser/go.mod": {Data: []byte("module " + library + "\n\ngo 1.13\n")},
	}
	for _, source := range []struct{ into, dir, glob string }{
		{"elfhost", "../../..", "LICENSE"},
		{"elfhost/plugins/sdk", "../../../plugins/sdk", "*.go"},
		{"jsonparser", string(bytes.TrimSpace(libraryDir)), "LICENSE"},
		{"jsonparser", string(bytes.TrimSpace(libraryDir)), "*.go"},
	} {
		names, err := filepath.Glob(filepath.Join(source.dir, source.glob))
		if err != nil {
			return err
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			if !strings.HasSuffix(name, "_test.go") {
				files[path.Join(source.into, filepath.Base(name))] = &fstest.MapFile{Data: data}
			}
		}
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := archive.AddFS(files); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile("carried.zip", packed.Bytes(), 0o644)
}
