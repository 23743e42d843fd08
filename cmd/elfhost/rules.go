package main

import (
	"cmp"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/project"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name: "rules", Usage: "List the rules in force, with their IDs, grades and reasons",
		Flags: []cli.Flag{
			jsonFlag("print one JSON object a line"),
			&cli.StringFlag{Name: "workspace", Usage: "the `FOLDER` of the project whose own rules are listed too", DefaultText: "the current folder"},
		},
		Action: withRules(func(c *cli.Context, rules *policy.Generation) error {
			workspace, _ := filepath.Abs(c.String("workspace")) // A folder that is gone has no rules.
			files := rules.Projects(workspace)
			return cmp.Or(printList(c, rules.List(files...), []string{"RULE", "GRADE", "PLUGIN", "REASON"}, func(r judge.RuleInfo) []string {
				return []string{r.ID, r.Grade, r.Plugin, r.Reason}
			}), project.Errors(files))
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
