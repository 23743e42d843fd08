package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/fleet/release"
)

func fleetStatus(c *cli.Context) error {
	return operate(c, func(operator *fleet.Operator) error {
		nodes, err := operator.Nodes(c.Context)
		if err != nil {
			return err
		}
		headings := []string{"NODE", "RELEASE", "SHADOW", "HEALTH", "LAST CONTACT", "AUDIT LAG", "GUARDED", "UNGUARDED", "LABELS"}
		if err := printList(c, nodes, headings, nodeRow); err != nil || c.Bool("json") {
			return err
		}
		return printNodeNotes(c, nodes)
	})
}

func nodeRow(n fleet.NodeStatus) []string {
	number := func(sequence uint64) string {
		if sequence == 0 {
			return "none"
		}
		return fmt.Sprint(sequence)
	}
	agents := func(guarded bool) string {
		if n.Agents == nil {
			return "unknown"
		}
		return cmp.Or(strings.Join(n.AgentNames(guarded), ","), "none")
	}
	contact := fmt.Sprint(max(0, time.Since(n.Contact)).Round(time.Second), " ago")
	return []string{
		n.Name, number(release.InForce(n.Releases, false)), number(release.InForce(n.Releases, true)), n.Health, contact, fmt.Sprint(n.Lag),
		agents(true), agents(false), n.Labels.String(),
	}
}

func printNodeNotes(c *cli.Context, nodes []fleet.NodeStatus) error {
	p := newPrinter(c)
	for _, n := range nodes {
		for _, refusal := range n.Refused {
			p.line("%s: %v", n.Name, refusal)
		}
		for _, agent := range n.Agents {
			if !agent.Guarded {
				p.line("%s: %s is unguarded: %s", n.Name, agent.Name, agent.Cause)
			}
		}
		for _, problem := range n.Problems {
			p.line("%s: %s", n.Name, problem)
		}
		for _, ignored := range n.Ignored {
			p.line("%s: ignores %s", n.Name, ignored)
		}
	}
	return p.flush()
}

func fleetAuditFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "fleet", Usage: "read what the fleet's nodes have forwarded"},
		&cli.StringFlag{Name: "node", Usage: "with --fleet, read only the node with this `NAME`"},
	}
}

func readsFleet(c *cli.Context) bool { return c.Bool("fleet") || c.IsSet("node") }

// readFleetAudit runs read on the records that [fleetAuditFlags] choose.
func readFleetAudit(c *cli.Context, read func(fleet.Audit) error) error {
	switch err := release.CheckName(c.String("node")); {
	case err != nil && c.IsSet("node"):
		return misuse(c, "--node: %v", err)
	case c.Bool("offline") || c.IsSet("from"):
		return misuse(c, "--fleet reads from the broker, not from a copy or a file")
	case c.Bool("follow") && c.IsSet("limit"):
		return misuse(c, "with --fleet and --follow, give --since instead of --limit")
	}
	return operate(c, func(operator *fleet.Operator) error {
		return read(fleet.Audit{Operator: operator, Node: c.String("node")})
	})
}

func verifyFleet(c *cli.Context, source fleet.Audit) error {
	chains, err := source.Verify(c.Context, c.String("head"))
	switch {
	case len(chains) == 0 && err != nil:
		return err
	case len(chains) == 0 && source.Node != "":
		return fmt.Errorf("the broker has no records of a node named %s; `elfhost fleet status` lists the nodes", source.Node)
	}
	if at := slices.IndexFunc(chains, func(chain fleet.Chain) bool { return !chain.OK }); at >= 0 {
		err = fmt.Errorf("%s: %w", chains[at].Node, chains[at].Broken)
	}
	return cmp.Or(printList(c, chains, []string{"NODE", "LOG", "RECORDS", "GAPS", "HEAD", "CHAIN"}, func(chain fleet.Chain) []string {
		state := "ok"
		if !chain.OK {
			state = fmt.Sprintf("BROKEN at %d: %s", chain.Broken.Seq, chain.Broken.Reason)
		}
		return []string{chain.Node, chain.Log, fmt.Sprintf("%d to %d", chain.First, chain.Last), fmt.Sprint(chain.Gaps), chain.Head, state}
	}), err)
}
