package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"aead.dev/minisign"
	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

func releaseFlags(more ...cli.Flag) []cli.Flag {
	return append(more,
		&cli.StringFlag{Name: "key", Value: defaultKeyName + ".key", Usage: "the secret key's `FILE`"},
		passwordFlag(), jsonFlag("print a line of JSON for each release"))
}

func publishCommand() *cli.Command {
	return &cli.Command{
		Name: "publish", Usage: "Sign a set of plugins and rule settings, and release it", ArgsUsage: "[PLUGIN.wasm...]",
		Description: "A release is complete: it takes the place of the one that its nodes have. What would change is shown first.",
		Flags: releaseFlags(
			&cli.StringFlag{Name: "settings", Usage: "a `FILE` of [firewall], [rules], [plugins], [[programs]] and [tools] sections"},
			&cli.StringSliceFlag{Name: "label", Usage: "only for nodes with this `NAME=VALUE`; may be repeated", DefaultText: "all nodes"},
			&cli.BoolFlag{Name: "shadow", Usage: "record its verdicts beside the enforced release"},
			&cli.BoolFlag{Name: "empty", Usage: "release no plugins and no settings"},
			&cli.Uint64Flag{Name: "sequence", Usage: "number it `N`, after the broker has lost count", DefaultText: "the next"},
			yesFlag("publish it even if it drops plugins or settings that nodes enforce"),
		),
		Action: publishRelease,
	}
}

func rollbackCommand() *cli.Command {
	return &cli.Command{
		Name: "rollback", Usage: "Undo the latest release, by signing the one before it again",
		Flags: releaseFlags(&cli.BoolFlag{Name: "shadow", Usage: "undo the latest shadow release"}),
		Action: func(c *cli.Context) error {
			return signReleases(c, func(operator *fleet.Operator, key minisign.PrivateKey) ([]fleet.Published, error) {
				return operator.Rollback(c.Context, c.Bool("shadow"), key)
			})
		},
	}
}

func publishRelease(c *cli.Context) error {
	p, err := readPublication(c)
	if err != nil {
		return err
	}
	p.Review = func(differences []fleet.Difference) error { return reviewRelease(c, differences) }
	return signReleases(c, func(operator *fleet.Operator, key minisign.PrivateKey) ([]fleet.Published, error) {
		return operator.Publish(c.Context, p, key)
	})
}

// reviewRelease shows what changes, and needs a yes for whatever nodes would stop enforcing.
func reviewRelease(c *cli.Context, differences []fleet.Difference) error {
	p, drops := newPrinter(c), false
	if c.Bool("json") {
		p.out.Reset(c.App.ErrWriter)
	}
	for _, d := range differences {
		p.line("Compared with release %d, for %s:", d.From.Sequence, d.From.Labels.Nodes())
		for i, lines := range [][]string{d.Dropped, d.Added, d.Replaced} {
			for _, line := range lines {
				p.line("  %c %s", "-+~"[i], line)
			}
		}
		drops = drops || len(d.Dropped) > 0
	}
	if err := p.flush(); err != nil || !drops || c.Bool("shadow") || confirmed(c, "Publish it?") {
		return err
	}
	return errors.New("a release is complete, so this one would drop the lines marked -; add them to it, or give --yes")
}

func readPublication(c *cli.Context) (p fleet.Publication, err error) {
	p.Shadow, p.Sequence = c.Bool("shadow"), c.Uint64("sequence")
	if p.Labels, err = release.ParseLabels(c.StringSlice("label")); err != nil {
		return p, misuse(c, "--label: %v", err)
	}
	if c.Bool("empty") == (c.Args().Present() || c.IsSet("settings")) {
		return p, misuse(c, "give plugins or --settings, or else --empty")
	}
	if c.IsSet("settings") {
		text, err := textfile.Read(c.String("settings"), config.MaxBytes)
		if err != nil {
			return p, err
		}
		if p.Settings = string(text); strings.TrimSpace(p.Settings) == "" {
			return p, fmt.Errorf("%s is empty; to release no settings, leave --settings out", c.String("settings"))
		}
	}
	for _, path := range c.Args().Slice() {
		wasm, err := author.ReadModule(path)
		if err != nil {
			return p, err
		}
		p.Modules = append(p.Modules, wasm)
	}
	return p, nil
}

func signReleases(c *cli.Context, sign func(*fleet.Operator, minisign.PrivateKey) ([]fleet.Published, error)) error {
	return operate(c, func(operator *fleet.Operator) error {
		key, err := signing.ReadSecretKey(c.String("key"), func() (string, error) { return existingPassword(c) })
		if err != nil {
			return err
		}
		made, err := sign(operator, key)
		p := newPrinter(c)
		for _, r := range made {
			if c.Bool("json") {
				err = cmp.Or(err, p.json(r))
			} else {
				printRelease(p, r)
			}
		}
		return cmp.Or(err, p.flush())
	})
}

func printRelease(p *printer, r fleet.Published) {
	var parts []string
	for _, plugin := range r.Plugins {
		parts = append(parts, plugin.Name+" "+plugin.Version)
	}
	if r.Settings != "" {
		parts = append(parts, "settings")
	}
	verb := "Published release"
	if r.Restores > 0 {
		verb = fmt.Sprintf("Restored release %d as", r.Restores)
	}
	p.line("%s %d (%s) for %s: %s", verb, r.Sequence, r.State(), r.Labels.Nodes(), cmp.Or(strings.Join(parts, ", "), "empty"))
	for _, other := range r.Displaces {
		p.line("It also takes the place of release %d, which was for %s.", other.Sequence, other.Labels.Nodes())
	}
}
