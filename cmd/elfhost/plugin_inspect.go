package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/policy"
)

func pluginInspectCommand() *cli.Command {
	return &cli.Command{
		Name: "inspect", Usage: "Show a plugin's identity, digest, rules, imports, signature and cost a call", ArgsUsage: "[FILE|NAME|oci://REF]",
		Description: "NAME is a plugin in force. " + sourceHelp,
		Flags:       []cli.Flag{jsonFlag("print one JSON object"), plainHTTPFlag()},
		Action:      withTools(inspectPlugin),
	}
}

func inspectPlugin(c *cli.Context, tools author.Tools) error {
	target := cmp.Or(c.Args().First(), ".")
	rules, err := loadRules(c, policy.Options{Replies: true})
	if err != nil {
		return err
	}
	defer func() { _ = rules.Close() }()
	wasm, err := rules.Module(target)
	if _, missing := os.Stat(target); missing == nil || (wasm == nil && err == nil) { // A file of that name comes first.
		wasm, _, err = fetchPlugin(c)
	}
	if err != nil {
		return err
	}
	found, err := author.Inspect(c.Context, wasm, rules.Config.Trust.Keys, tools.Sandbox)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", target, err)
	case c.Bool("json"):
		return printJSON(c, found)
	}
	return printInspection(newPrinter(c), found)
}

func printInspection(p *printer, in author.Inspection) error {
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
