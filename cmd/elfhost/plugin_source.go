package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/registry"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const sourceHelp = "A folder stands for the one .wasm file in it, and the default is the current folder."

func plainHTTPFlag() cli.Flag {
	return &cli.BoolFlag{Name: "plain-http", Usage: "reach the registry without TLS", DefaultText: "only on loopback"}
}

func registryOf(c *cli.Context) registry.Client {
	if c.IsSet("plain-http") {
		return registry.Client{PlainHTTP: new(c.Bool("plain-http"))}
	}
	return registry.Client{}
}

// fetchPlugin returns the module that a command's one optional argument names, and where it came from.
func fetchPlugin(c *cli.Context) (wasm []byte, source string, err error) {
	if c.NArg() > 1 {
		return nil, "", wantArgs(c, 1)
	}
	if source = c.Args().First(); registry.IsReference(source) {
		wasm, err = registryOf(c).Pull(c.Context, source, host.MaxModuleBytes)
		return wasm, source, err
	}
	return localPlugin(c, source)
}

// localPlugin reads the module at path, or the one in the folder at path.
func localPlugin(c *cli.Context, path string) (wasm []byte, file string, err error) {
	file = cmp.Or(path, ".")
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		modules := filesIn(file, "*.wasm")
		if len(modules) != 1 {
			return nil, "", misuse(c, "the folder %q holds %d .wasm files: run `elfhost plugin build`, or name the plugin's file", file, len(modules))
		}
		file = filepath.Join(file, modules[0])
	}
	wasm, err = readPluginFile(file)
	return wasm, file, err
}

func filesIn(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // Only a malformed pattern is an error.
	return names
}

// readPluginFile reads a module, which may come from a pipe, and no more of it than could load.
func readPluginFile(path string) ([]byte, error) {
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

func describeModule(c *cli.Context, wasm []byte) (sdk.Description, error) {
	place, err := placeOf(c)
	if err != nil {
		return sdk.Description{}, err
	}
	plugin, err := host.Load(c.Context, wasm, host.Options{CacheDir: place.Dir.Cache()})
	if err != nil {
		return sdk.Description{}, err
	}
	return plugin.Description(), plugin.Close()
}
