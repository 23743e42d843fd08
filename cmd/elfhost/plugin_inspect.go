package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/plugintest"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

func pluginInspectCommand() *cli.Command {
	return &cli.Command{
		Name: "inspect", Usage: "Show a plugin's identity, digest, rules, imports, signature and cost a call", ArgsUsage: "[FILE|NAME|oci://REF]",
		Description: "NAME is a plugin in force. " + sourceHelp,
		Flags:       []cli.Flag{jsonFlag("print one JSON object"), plainHTTPFlag()},
		Action:      inspectPlugin,
	}
}

func inspectPlugin(c *cli.Context) error {
	target, options, err := authorSetup(c)
	if err != nil {
		return err
	}
	rules, err := loadRules(c, policy.Options{Replies: true})
	if err != nil {
		return err
	}
	defer func() { _ = rules.Close() }()
	wasm, err := findModule(c, rules, target)
	if err != nil {
		return err
	}
	found, err := plugintest.Inspect(c.Context, wasm, rules.Config.Trust.Keys, options)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", target, err)
	case c.Bool("json"):
		return printJSON(c, found)
	}
	return printInspection(newPrinter(c), found)
}

// findModule reads a plugin in force by its name, unless a file or folder has that name.
func findModule(c *cli.Context, rules *policy.Generation, target string) ([]byte, error) {
	named := slices.IndexFunc(rules.Plugins, func(p *judge.Plugin) bool { return p.Name == target })
	switch _, err := os.Stat(target); {
	case err == nil || named < 0:
		wasm, _, err := fetchPlugin(c)
		return wasm, err
	case rules.Plugins[named].File != "":
		place, err := placeOf(c)
		if err != nil {
			return nil, err
		}
		return readPluginFile(place.Dir.Join(rules.Plugins[named].File))
	case target == judge.FirewallRules:
		return builtin.FirewallRules, nil
	}
	return builtin.ReplyParser, nil
}

func printInspection(p *printer, in plugintest.Inspection) error {
	var programs []string
	for _, program := range in.Programs {
		programs = append(programs, program.Name)
	}
	list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
	p.table(
		[]string{"name", in.Name},
		[]string{"version", in.Version},
		[]string{"kind", fmt.Sprintf("%s, ABI %d", in.Kind, in.ABI)},
		[]string{"digest", in.Digest},
		[]string{"size", fmt.Sprint(in.Bytes, " bytes")},
		[]string{"signature", in.Signature},
		[]string{"cases", fmt.Sprint(in.Cases)},
		[]string{"cost", cmp.Or(in.Failure, fmt.Sprint(in.Cost.Round(100*time.Nanosecond), " a call"))},
		[]string{"watches", list(in.Watch)},
		[]string{"programs", list(programs)},
		[]string{"imports", list(in.Imports)},
	)
	if len(in.Rules) > 0 {
		rows := [][]string{{}, {"RULE", "VERDICT", "REASON"}}
		for _, rule := range in.Rules {
			rows = append(rows, []string{rule.ID, string(rule.Verdict), rule.Reason})
		}
		p.table(rows...)
	}
	return p.flush()
}
