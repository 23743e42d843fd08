package author

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/elfhost/elfhost/host"
)

// ReadModule reads a module, which may come from a pipe, and no more of it than could load.
func ReadModule(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	wasm, err := io.ReadAll(io.LimitReader(file, host.MaxModuleBytes+1))
	if len(wasm) > host.MaxModuleBytes {
		return nil, fmt.Errorf("%s is too large: the limit for a module is %d MiB", path, host.MaxModuleBytes>>20)
	}
	return wasm, err
}

// FindModule reads the module at path, or the only one in the folder at path, which is the current one by default.
func FindModule(path string) (wasm []byte, file string, err error) {
	file = cmp.Or(path, ".")
	if isFolder(file) {
		modules, _ := fs.Glob(os.DirFS(file), "*.wasm") // Only a malformed pattern is an error.
		if len(modules) != 1 {
			return nil, "", fmt.Errorf("the folder %q holds %d .wasm files: run `elfhost plugin build`, or name the plugin's file", file, len(modules))
		}
		file = filepath.Join(file, modules[0])
	}
	wasm, err = ReadModule(file)
	return wasm, file, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
