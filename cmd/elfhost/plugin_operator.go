package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/plugin/install"
	"github.com/elfhost/elfhost/internal/plugin/replay"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// installReplays bounds the wait before an install, however long the log is.
const installReplays = 50_000

func pluginOperatorCommands() []*cli.Command {
	return withArgCounts(append(pluginVendorCommands(), &cli.Command{
		Name: "install", Usage: "Verify a plugin, run its cases, show what it would change, then put it in force", ArgsUsage: "[FILE|oci://REF]",
		Description: sourceHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "shadow", Usage: "record its verdicts without enforcing them"},
			&cli.BoolFlag{Name: "dry-run", Usage: "stop before putting it in force"},
			yesFlag("enforce it without asking, even if it lets more calls through"),
			maxChangesFlag(), examplesFlag(), plainHTTPFlag(),
		},
		Action: withDaemon(installPlugin),
	}, &cli.Command{
		Name: "report", Usage: "Sum up what shadow plugins would have changed", ArgsUsage: "[NAME]",
		Flags:  []cli.Flag{jsonFlag("print a line of JSON for each plugin"), examplesFlag()},
		Action: withDaemon(reportShadows),
	}, &cli.Command{
		Name: "promote", Usage: "Enforce a shadow plugin", ArgsUsage: "NAME",
		Action: pluginStep("Promoted", func(c *cli.Context, daemon client.Client) (install.Result, error) {
			return daemon.PromotePlugin(c.Context, c.Args().First())
		}),
	}, &cli.Command{
		Name: "rollback", Usage: "Enforce the version of a plugin that was in force before", ArgsUsage: "NAME",
		Action: pluginStep("Rolled back to", func(c *cli.Context, daemon client.Client) (install.Result, error) {
			return daemon.RollbackPlugin(c.Context, c.Args().First())
		}),
	}, &cli.Command{
		Name: "remove", Usage: "Take a plugin out of force; rollback brings it back", ArgsUsage: "NAME",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "shadow", Usage: "remove the version in shadow, and keep the enforced one"}},
		Action: pluginStep("Removed", func(c *cli.Context, daemon client.Client) (install.Result, error) {
			return daemon.RemovePlugin(c.Context, c.Args().First(), c.Bool("shadow"))
		}),
	}))
}

func pluginStep(done string, take func(*cli.Context, client.Client) (install.Result, error)) cli.ActionFunc {
	return withDaemon(func(c *cli.Context, daemon client.Client) error {
		plugin, err := take(c, daemon)
		if err != nil {
			return err
		}
		return say(c, "%s %s (%s): %s", done, strings.TrimSpace(plugin.Name+" "+plugin.Version), plugin.State, plugin.Digest)
	})
}

func installPlugin(c *cli.Context, daemon client.Client) error {
	wasm, origin, err := fetchPlugin(c)
	if err != nil {
		return err
	}
	in := install.Request{Module: wasm, Shadow: c.Bool("shadow"), DryRun: true, Origin: origin}
	plugin, err := daemon.InstallPlugin(c.Context, in)
	if err != nil {
		return fmt.Errorf("%s is not installed: %w", in.Origin, err)
	}
	if err := printChecks(c, plugin); err != nil {
		return err
	}
	if plugin.Kind == sdk.KindFirewall {
		if err := reviewDifference(c, daemon, wasm); err != nil {
			return err
		}
	}
	if in.DryRun = c.Bool("dry-run"); in.DryRun {
		return say(c, "Dry run: nothing was installed.")
	}
	if plugin, err = daemon.InstallPlugin(c.Context, in); err != nil {
		return fmt.Errorf("%s is not installed: %w", in.Origin, err)
	}
	return say(c, "Installed %s %s (%s): %s", plugin.Name, plugin.Version, plugin.State, plugin.Digest)
}

func printChecks(c *cli.Context, plugin install.Result) error {
	cases := fmt.Sprint(plugin.Cases, " passed")
	if plugin.Cases == 0 {
		cases = "none carried"
	}
	rows := [][]string{{"plugin", plugin.Name + " " + plugin.Version}, {"signature", plugin.Signature}, {"cases", cases}}
	if old := plugin.Replaces; old != nil {
		rows = append(rows, []string{"replaces", old.Version + " " + old.Digest})
	}
	p := newPrinter(c)
	p.table(rows...)
	return p.flush()
}

// reviewDifference replays the latest calls, and fails if the threshold or the operator says no.
func reviewDifference(c *cli.Context, daemon client.Client, wasm []byte) error {
	report, err := replayHere(c, wasm, replay.Log(daemon.Audit().List(c.Context, audit.Query{Tail: installReplays, Except: []audit.Type{audit.CallRan}})))
	switch {
	case err != nil, c.Bool("shadow"), c.Bool("dry-run"):
		return err
	case !report.NeedsConsent(isTerminal(c.App.Reader)), confirmed(c, "Enforce it?"):
		return nil
	case report.Loosens():
		return errors.New("nothing was installed: it is less strict on the calls above; give --yes to enforce it all the same")
	}
	return errors.New("nothing was installed")
}

func reportShadows(c *cli.Context, daemon client.Client) error {
	reports, err := daemon.ShadowReports(c.Context, c.Int("examples"))
	if err != nil {
		return err
	}
	name := c.Args().First()
	reports = slices.DeleteFunc(reports, func(r *replay.Report) bool { return name != "" && r.Plugin != name })
	if len(reports) == 0 && name != "" {
		return fmt.Errorf("no plugin named %q runs in shadow; `elfhost plugin list` shows them", name)
	} else if len(reports) == 0 && !c.Bool("json") {
		return say(c, "No plugin runs in shadow; `elfhost plugin install --shadow` starts one.")
	}
	for _, report := range reports {
		err = errors.Join(err, printReport(c, report))
	}
	return err
}
