package main

import (
	"github.com/hashicorp/go-hclog"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/registry"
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
	return fetchPluginAt(c, c.Args().First())
}

func fetchPluginAt(c *cli.Context, source string) (wasm []byte, _ string, err error) {
	if registry.IsReference(source) {
		wasm, err = registryOf(c).Pull(c.Context, source, host.MaxModuleBytes)
		return wasm, source, err
	}
	return author.FindModule(source)
}

// withTools gives an action an author's tools, whose sandbox shows the plugin's log.
func withTools(action func(*cli.Context, author.Tools) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		place, err := placeOf(c)
		if err != nil {
			return err
		}
		logger := hclog.New(&hclog.LoggerOptions{Output: c.App.ErrWriter, Level: hclog.Info, DisableTime: true})
		return action(c, author.Tools{Sandbox: host.Options{CacheDir: place.Dir.Cache(), Logger: logger}, Log: c.App.ErrWriter})
	}
}
