package policy

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/wholefile"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// Where the policy's files lie, from the state folder.
const (
	configFile     = "config.toml"
	enforcedFolder = "plugins"
	shadowFolder   = "plugins/shadow"
)

// moduleFiles lists the modules in the watched folders. Hidden files are editors' and copiers' scraps.
func moduleFiles(dir state.Dir) ([]string, error) {
	var files []string
	for _, folder := range []string{enforcedFolder, shadowFolder} {
		entries, err := os.ReadDir(dir.Join(folder))
		if err != nil && !isAbsent(dir.Join(folder)) {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); isModule(name) && !strings.HasPrefix(name, ".") {
				files = append(files, path.Join(folder, name))
			}
		}
	}
	return files, nil
}

func isModule(name string) bool { return strings.EqualFold(path.Ext(name), ".wasm") }

func readModule(name string) ([]byte, error) {
	return wholefile.Read(name, host.MaxModuleBytes, func(r io.Reader) io.Reader { return r })
}

// isAbsent is false for a link to something that is gone, which may have held rules.
func isAbsent(name string) bool {
	_, err := os.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// readConfig reads no file as an empty one.
func readConfig(dir state.Dir) ([]byte, error) {
	if isAbsent(dir.Config()) {
		return nil, nil
	}
	return wholefile.Read(dir.Config(), config.MaxBytes, textfile.NewReader)
}

// ModuleFile is the path, from the state folder, at which a plugin of this name is installed.
func ModuleFile(name string, shadow bool) string {
	if shadow {
		return path.Join(shadowFolder, name+".wasm")
	}
	return path.Join(enforcedFolder, name+".wasm")
}
