package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name: "rules", Usage: "List the rules in force, with their IDs, grades and reasons",
		Flags: []cli.Flag{jsonFlag("print one JSON object a line")},
		Action: withRules(func(c *cli.Context, rules *policy.Generation) error {
			return printList(c, rules.List(), []string{"RULE", "GRADE", "PLUGIN", "REASON"}, func(r judge.RuleInfo) []string {
				return []string{r.ID, r.Grade, r.Plugin, r.Reason}
			})
		}),
	}
}

func pluginListCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "List the plugins that the state folder puts in force",
		Flags: []cli.Flag{jsonFlag("print one JSON object a line")},
		Action: func(c *cli.Context) error {
			rules, err := loadRules(c, policy.Options{Replies: true})
			if err != nil {
				return err
			}
			defer func() { _ = rules.Close() }()
			return cmp.Or(printList(c, rules.Plugins.Info(), pluginHeadings(), pluginRow), rules.Err())
		},
	}
}

func pluginHeadings() []string {
	return []string{"PLUGIN", "VERSION", "KIND", "STATE", "DIGEST", "SIGNER", "SOURCE"}
}

func pluginRow(p judge.PluginInfo) []string {
	return []string{p.Name, p.Version, string(p.Kind), p.State, shortDigest(p.Digest), cmp.Or(p.Signer, "-"), p.Source}
}
