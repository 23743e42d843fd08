package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/confine/supervise"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// inside is where the sandbox has this program, and originals the folders that it must copy.
const inside, originals = "/run/elfhost/elfhost", "/run/elfhost/originals/"

var errNoBubblewrap = errors.New("it needs bubblewrap: install that with `apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`")

// Run runs the command with no network, and nothing to write to but throwaway folders.
func Run(ctx context.Context, o Options) (*Trace, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errNoBubblewrap
	}
	self, err := os.Executable()
	if err = errors.Join(err, supervise.Check()); err != nil {
		return nil, err
	}
	o.Home, o.Dir = realPath(o.Home), realPath(o.Dir)
	// Only a real copy behaves just as the original does. An overlay is instant, and needs bubblewrap 0.11.
	var refusal []byte
	for _, overlay := range slices.Compact([]bool{slices.ContainsFunc(o.Copies, isLarge), false}) {
		args := layout(o, self, overlay)
		if refusal, err = exec.CommandContext(ctx, bwrap, append(args, inside, helperWord)...).CombinedOutput(); err == nil {
			return record(exec.CommandContext(ctx, bwrap, append(args, inside, helperWord, "record")...), o)
		}
	}
	return nil, fmt.Errorf("bubblewrap cannot make a sandbox here, perhaps because user namespaces are switched off: %s", bytes.TrimSpace(refusal))
}

// isLarge reports whether a folder is too much to copy into memory.
func isLarge(folder string) bool {
	const maxBytes, perFile = 256 << 20, 16 << 10
	size := int64(0)
	_ = filepath.Walk(folder, func(_ string, info os.FileInfo, err error) error {
		if err == nil {
			size += info.Size() + perFile
		}
		if size > maxBytes {
			return filepath.SkipAll
		}
		return nil
	})
	return size > maxBytes
}

// realPath returns "" for a folder that is not there.
func realPath(name string) string {
	real, _ := filepath.EvalSymlinks(name)
	return real
}

// layout returns bubblewrap's arguments. Outer folders are mounted first, so that the innermost decides.
func layout(o Options, self string, overlay bool) []string {
	mounts := map[string][]string{}
	for _, folder := range slices.Concat([]string{"/run", "/tmp", o.Home}, o.Temp, o.Empty) {
		folder = realPath(folder)
		copied := slices.ContainsFunc(o.Copies, func(copied string) bool { return sdk.Within(folder, copied) })
		if gone := strings.HasPrefix(folder, o.Home+"/.") && !copied && slices.Contains(o.Empty, folder); len(folder) > 1 && !gone {
			mounts[folder] = []string{"--tmpfs", folder}
		}
	}
	for i, folder := range o.Copies {
		if mounts[folder] = []string{"--overlay-src", folder, "--tmp-overlay", folder}; !overlay {
			mounts[folder] = []string{"--tmpfs", folder, "--ro-bind", folder, originals + strconv.Itoa(i)}
		}
	}
	for _, folder := range o.Empty { // A copy must not bring one of these back.
		for i, copied := range o.Copies {
			if below, ok := strings.CutPrefix(realPath(folder), copied+"/"); ok && !overlay {
				mounts[copied] = append(mounts[copied], "--tmpfs", originals+strconv.Itoa(i)+"/"+below)
			}
		}
	}
	args := []string{"--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	args = append(args, mounts["/run"]...)
	delete(mounts, "/run")
	for _, folder := range slices.Sorted(maps.Keys(mounts)) {
		args = append(args, mounts[folder]...)
	}
	return slices.Clip(append(args, "--ro-bind", self, inside, "--"))
}

func record(bwrap *exec.Cmd, o Options) (*Trace, error) {
	results, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = results.Close() }()
	env := slices.DeleteFunc(append(slices.Clone(o.Env), "HOME="+o.Home), func(setting string) bool { // A proxy would stand in for every host.
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasSuffix(strings.ToLower(name), "_proxy")
	})
	argv := o.Argv
	o.Argv, o.Env = nil, nil
	options, _ := json.Marshal(o, jsontext.AllowInvalidUTF8(true)) // It is plain data.
	bwrap.Args = slices.Concat(bwrap.Args, []string{string(options)}, argv)
	bwrap.Env, bwrap.Stdin, bwrap.Stdout, bwrap.Stderr, bwrap.ExtraFiles = env, o.Stdin, o.Stdout, o.Stderr, []*os.File{theirs}
	if err := errors.Join(bwrap.Start(), theirs.Close()); err != nil {
		return nil, err
	}
	text, _ := io.ReadAll(results) // What is cut short shows below.
	ended := bwrap.Wait()
	var got recording
	if json.Unmarshal(text, &got, jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, fmt.Errorf("the sandbox ended before the command did: %w", ended)
	} else if got.Error != "" {
		return nil, errors.New(got.Error)
	}
	return &got.Trace, nil
}
