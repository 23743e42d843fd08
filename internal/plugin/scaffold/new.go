package scaffold

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:generate go run ./generate

// A template's file loses a final ".txt", which keeps tools from acting on it here, and
// placeholder becomes the plugin's name.
//
//go:embed all:templates
var templates embed.FS

const placeholder = "my-plugin"

// carried holds the SDK and the library that it imports, so that a Go plugin builds with no download.
//
//go:embed carried.zip
var carried []byte

// maxName is the host's bound on a plugin's name.
const maxName = 64

// New makes the folder parent/name, with a working rule in the language, "go" or "rust", and its cases.
func New(parent, name, language string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if name == "" || len(name) > maxName || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"0123456789-_") != "" {
		return fmt.Errorf("invalid name %.80q: a name is not a path; use up to %d letters, digits, '-' and '_', starting with a letter", name, maxName)
	}
	if language != "go" && language != "rust" {
		return fmt.Errorf("no template for the language %q: use go or rust", language)
	}
	dir := filepath.Join(parent, name)
	if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists: choose another name", dir)
	} else if err != nil {
		return err
	}
	err := errors.Join(render(dir, "templates/common", name), render(dir, "templates/"+language, name))
	if err == nil && language == "go" {
		err = unpack(filepath.Join(dir, "third_party"))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}

func render(dir, template, name string) error {
	return fs.WalkDir(templates, template, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, strings.TrimSuffix(strings.TrimPrefix(file, template), ".txt"))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		text, err := templates.ReadFile(file)
		if err != nil {
			return err
		}
		return os.WriteFile(target, bytes.ReplaceAll(text, []byte(placeholder), []byte(name)), 0o644)
	})
}

func unpack(dir string) error {
	archive, err := zip.NewReader(bytes.NewReader(carried), int64(len(carried)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, archive)
}
