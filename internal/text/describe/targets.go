package describe

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Target is a file whose whole content a call would set, as it is on disk now. Such a call reads
// the same whether it makes a file or wipes one out.
type Target struct {
	Path string
	// File is set if a regular file is there.
	File fs.FileInfo
	// Replaces says what would be lost. It is empty only if nothing is there.
	Replaces string
}

// IsWrite reports whether a tool puts its "content" argument in a file.
func IsWrite(tool string) bool { return tool == "Write" || strings.HasSuffix(tool, "__write_file") }

// Targets looks up the files that a Write names, and those that a patch adds or moves a file to.
func Targets(call sdk.Call, effects *sdk.Effects) (targets []Target) {
	if effects == nil {
		return nil
	}
	added := addedByPatch(call)
	for _, a := range effects.Accesses {
		if a.Op == sdk.Write && (IsWrite(call.Tool) || added[filepath.Clean(a.Path)]) {
			targets = append(targets, lookUp(a, call.Remote))
		}
	}
	return targets
}

func addedByPatch(call sdk.Call) map[string]bool {
	patch, _ := call.Input["command"].(string)
	if call.Tool != "apply_patch" {
		return nil
	}
	added := map[string]bool{}
	for text := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(text), ":")
		if header != "*** Add File" && header != "*** Move to" {
			continue
		}
		path = strings.TrimSpace(path)
		for _, folder := range []string{call.Cwd, call.Workspace} {
			if !filepath.IsAbs(path) {
				path = filepath.Join(folder, path)
			}
		}
		added[filepath.Clean(path)] = true
	}
	return added
}

func lookUp(a sdk.Access, remote bool) Target {
	target, path := Target{Path: a.Resolved}, word(a.Path)
	if remote {
		target.Replaces = "whatever is in " + path + ", on another machine"
		return target
	}
	judged, err := os.Lstat(a.Resolved)
	reached, reachErr := os.Stat(a.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && errors.Is(reachErr, fs.ErrNotExist):
	case err != nil && reachErr != nil:
		target.Replaces = "whatever is in " + path + ", which cannot be looked up"
	case !os.SameFile(judged, reached):
		target.Replaces = "whatever " + path + " leads to, which is no longer the file that was judged"
	case !judged.Mode().IsRegular():
		target.Replaces = path + ", which is not a regular file"
	default:
		target.File, target.Replaces = judged, "all of "+path+", a file of "+humanize.Comma(judged.Size())+" bytes"
	}
	return target
}
