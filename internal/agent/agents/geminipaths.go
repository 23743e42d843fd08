package agents

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxDecodings bounds the layers of percent-encoding in a path. Gemini removes one at each of several steps.
	maxDecodings = 8
	// maxSearchedFolders bounds the search for a bare name. Gemini stops at 50, not counting those that git ignores.
	maxSearchedFolders = 5000
)

// geminiTouches returns the files that Gemini may use in place of the path that it shows to hooks.
// Which one it picks depends on the disk at the time, so all of them count.
func geminiTouches(call *sdk.Call) ([]sdk.Touch, error) {
	var touch sdk.Touch
	switch call.Tool {
	case "Read":
		touch = sdk.Touch{Op: sdk.Read, Path: text(call.Input, "file_path")}
	case "Write", "Edit":
		touch = sdk.Touch{Op: sdk.Write, Path: text(call.Input, "file_path")}
	case "ListDir", "Glob":
		touch = sdk.Touch{Op: sdk.List, Path: text(call.Input, "path")}
	case "Grep":
		touch = sdk.Touch{Op: sdk.Read, Path: text(call.Input, "path"), Recursive: true}
	}
	if touch.Path == "" {
		return nil, nil
	}
	written := touch.Path
	paths, err := readings(call.Cwd, written, call.Tool == "Edit" && call.Input["old_string"] != "")
	if err != nil {
		return nil, err
	}
	// The gate sees the plain reading already. It differs from Gemini's in expanding ~, and in following a link before "..".
	plain := !strings.HasPrefix(written, "~") && !strings.Contains(written, "..")
	var touches []sdk.Touch
	for _, touch.Path = range paths {
		if (!plain || touch.Path != resolve(call.Cwd, written)) && !slices.Contains(touches, touch) {
			touches = append(touches, touch)
		}
	}
	return touches, nil
}

// readings returns every file that Gemini could take written to mean. An edit also searches for it.
func readings(root, written string, search bool) ([]string, error) {
	spellings := []string{strings.ReplaceAll(written, "\x00", "")}
	if rest, marked := strings.CutPrefix(spellings[0], "@"); marked {
		spellings = append(spellings, strings.TrimLeft(rest, `/\`))
	}
	var paths []string
	for _, spelling := range spellings {
		direct := resolve(root, spelling)
		decoded, err := decodings(direct)
		if err != nil {
			return nil, err
		}
		paths = append(paths, decoded...)
		if _, err := os.Stat(direct); err != nil && search && !filepath.IsAbs(spelling) {
			found, err := findByEnding(root, spelling, maxSearchedFolders)
			if err != nil {
				return nil, err
			}
			paths = append(paths, found...)
		}
	}
	return paths, nil
}

// decodings returns path, and what it becomes each time that it is percent-decoded.
func decodings(path string) ([]string, error) {
	var paths []string
	for range maxDecodings + 1 {
		paths = append(paths, path)
		decoded, err := url.PathUnescape(path)
		if err != nil || decoded == path || !utf8.ValidString(decoded) {
			return paths, nil
		}
		path = filepath.Clean(decoded)
	}
	return nil, fmt.Errorf("the path is percent-encoded more than %d times: write it plainly", maxDecodings)
}

// findByEnding returns the files below root that an edit of the missing file ending could fall on.
func findByEnding(root, ending string, limit int) ([]string, error) {
	var found []string
	name := filepath.Base(ending)
	ending = strings.ReplaceAll(ending, `\`, "/")
	folders := []string{root}
	for i := 0; i < len(folders); i++ {
		if i == limit {
			return nil, fmt.Errorf("%s is not in %s, which is too large to search: give the file's full path", ending, root)
		}
		entries, _ := os.ReadDir(folders[i]) // Gemini cannot find what cannot be listed
		for _, entry := range entries {
			path := filepath.Join(folders[i], entry.Name())
			switch {
			case entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules":
				folders = append(folders, path)
			case entry.Name() == name && strings.HasSuffix(filepath.ToSlash(path), ending):
				found = append(found, path)
			}
		}
	}
	return found, nil
}
