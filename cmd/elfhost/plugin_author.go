package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/scaffold"
)

func pluginAuthorCommands() []*cli.Command {
	return withArgCounts([]*cli.Command{{
		Name: "new", Usage: "Make the folder NAME, with a working rule and its cases", ArgsUsage: "NAME",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "lang", Value: "go", Usage: "the `LANGUAGE`: go or rust"}},
		Action: newPlugin,
	}, {
		Name: "build", Usage: "Compile a plugin's folder into NAME.wasm, which carries its cases", ArgsUsage: "[FOLDER]",
		Action: withTools(buildPlugin),
	}, {
		Name: "test", Usage: "Run a plugin's cases through the analyser and the sandbox", ArgsUsage: "[FOLDER|FILE]",
		Description: "A folder is compiled first. Exits 1 if a case or one of the ABI's conformance vectors fails,\nor if the plugin keeps state between calls.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "watch", Usage: "run again on every save"},
			&cli.StringFlag{Name: "cases", Usage: "run this `FILE` of cases", DefaultText: "the plugin's own"},
		},
		Action: withTools(testPlugin),
	}, pluginInspectCommand()})
}

func newPlugin(c *cli.Context) error {
	name := c.Args().First()
	if err := scaffold.New(".", name, c.String("lang")); err != nil {
		return err
	}
	return say(c, "Made %s. Next: cd %[1]s && elfhost plugin test", name)
}

func buildPlugin(c *cli.Context, tools author.Tools) error {
	dir := cmp.Or(c.Args().First(), ".")
	wasm, cases, err := tools.Build(c.Context, dir)
	if err != nil {
		return err
	}
	plugin, err := tools.Describe(c.Context, wasm)
	if err != nil {
		return err
	}
	file := filepath.Join(dir, plugin.Name+".wasm")
	if err := atomic.WriteFile(file, bytes.NewReader(wasm)); err != nil {
		return err
	}
	return say(c, "Wrote %s: version %s, %d cases, %s", file, plugin.Version, cases, shortDigest(host.Digest(wasm)))
}

func testPlugin(c *cli.Context, tools author.Tools) error {
	target := cmp.Or(c.Args().First(), ".")
	test := func(ctx context.Context) error {
		report, err := tools.Test(ctx, target, c.String("cases"))
		if len(report.Results) == 0 {
			return err
		}
		return errors.Join(printText(c, report.String()), err)
	}
	if !c.Bool("watch") {
		return test(c.Context)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	scaffold.Watch(ctx, []string{target, c.String("cases")}, func() {
		if err := test(ctx); err != nil && ctx.Err() == nil {
			warn(c, "elfhost: %v", err)
		}
		warn(c, "Waiting for a change; Ctrl-C ends this.")
	})
	return nil
}
