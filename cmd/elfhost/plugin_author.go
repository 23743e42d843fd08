package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/plugintest"
	"github.com/elfhost/elfhost/internal/plugin/scaffold"
	"github.com/elfhost/elfhost/internal/text/plain"
)

func pluginAuthorCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "new", Usage: "Make the folder NAME, with a working rule and its cases", ArgsUsage: "NAME",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "lang", Value: "go", Usage: "the `LANGUAGE`: go or rust"}},
		Action: newPlugin,
	}, {
		Name: "build", Usage: "Compile a plugin's folder into NAME.wasm, which carries its cases", ArgsUsage: "[FOLDER]",
		Action: buildPlugin,
	}, {
		Name: "test", Usage: "Run a plugin's cases through the analyser and the sandbox", ArgsUsage: "[FOLDER|FILE]",
		Description: "A folder is compiled first. Exits 1 if a case or one of the ABI's conformance vectors fails.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "watch", Usage: "run again on every save"},
			&cli.StringFlag{Name: "cases", Usage: "run this `FILE` of cases", DefaultText: "the plugin's own"},
		},
		Action: testPlugin,
	}, pluginInspectCommand()}
}

func newPlugin(c *cli.Context) error {
	if err := wantArgs(c, 1); err != nil {
		return err
	}
	name := c.Args().First()
	if err := scaffold.New(".", name, c.String("lang")); err != nil {
		return err
	}
	return say(c, "Made %s. Next: cd %[1]s && elfhost plugin test", name)
}

// authorSetup returns a command's one optional argument, and a sandbox that shows the plugin's log.
func authorSetup(c *cli.Context) (target string, options host.Options, err error) {
	if c.NArg() > 1 {
		return "", options, wantArgs(c, 1)
	}
	place, err := placeOf(c)
	logger := hclog.New(&hclog.LoggerOptions{Output: c.App.ErrWriter, Level: hclog.Info, DisableTime: true})
	return cmp.Or(c.Args().First(), "."), host.Options{CacheDir: place.Dir.Cache(), Logger: logger}, err
}

func buildPlugin(c *cli.Context) error {
	dir, _, err := authorSetup(c)
	if err != nil {
		return err
	}
	cases, err := plugintest.ReadFile(filepath.Join(dir, scaffold.CasesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	wasm, err := scaffold.Compile(c.Context, dir, c.App.ErrWriter)
	if err != nil {
		return err
	}
	if wasm, err = plugintest.Embed(wasm, cases); err != nil {
		return err
	}
	plugin, err := describeModule(c, wasm)
	if err != nil {
		return err
	}
	file := filepath.Join(dir, plugin.Name+".wasm")
	if err := atomic.WriteFile(file, bytes.NewReader(wasm)); err != nil {
		return err
	}
	return say(c, "Wrote %s: version %s, %d cases, %s", file, plugin.Version, len(cases), shortDigest(host.Digest(wasm)))
}

func testPlugin(c *cli.Context) error {
	target, options, err := authorSetup(c)
	if err != nil {
		return err
	}
	if !c.Bool("watch") {
		return testPluginOnce(c, target, options)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	c.Context = ctx
	scaffold.Watch(ctx, []string{target, c.String("cases")}, func() {
		if err := testPluginOnce(c, target, options); err != nil && ctx.Err() == nil {
			_, _ = fmt.Fprintln(c.App.ErrWriter, "elfhost:", plain.Text(err.Error()))
		}
		_, _ = fmt.Fprintln(c.App.ErrWriter, "Waiting for a change; Ctrl-C ends this.")
	})
	return nil
}

func testPluginOnce(c *cli.Context, target string, options host.Options) error {
	wasm, cases, err := pluginUnderTest(c, target)
	if err != nil {
		return err
	}
	plugin, err := host.Load(c.Context, wasm, options)
	if err != nil {
		return err
	}
	defer func() { _ = plugin.Close() }()
	if len(cases) == 0 {
		return fmt.Errorf("the plugin has no cases: write some in %s, or give --cases", scaffold.CasesFile)
	}
	report, err := plugintest.Run(c.Context, wasm, cases, options)
	if err != nil {
		return err
	}
	p := newPrinter(c)
	p.text(report.String())
	return errors.Join(p.flush(), report.Err(), plugintest.Conform(c.Context, plugin))
}

func pluginUnderTest(c *cli.Context, target string) (wasm []byte, cases []plugintest.Case, err error) {
	casesFile := c.String("cases")
	if info, statErr := os.Stat(target); statErr == nil && info.IsDir() {
		casesFile = cmp.Or(casesFile, filepath.Join(target, scaffold.CasesFile))
		wasm, err = scaffold.Compile(c.Context, target, c.App.ErrWriter)
	} else {
		wasm, err = readPluginFile(target)
	}
	switch {
	case err != nil:
	case casesFile == "":
		cases, err = plugintest.Cases(wasm)
	default:
		cases, err = plugintest.ReadFile(casesFile)
	}
	return wasm, cases, err
}
