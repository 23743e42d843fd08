package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
)

func status(c *cli.Context, daemon client.Client) error {
	s, err := daemon.Status(c.Context)
	if err != nil {
		return err
	}
	if err := printStatus(c, s); err != nil {
		return err
	}
	if parts := s.FailingParts(); len(parts) > 0 {
		return fmt.Errorf("failing: %s", strings.Join(parts, ", "))
	}
	return nil
}

func printStatus(c *cli.Context, s api.Status) error {
	if c.Bool("json") {
		return printJSON(c, s)
	}
	firewall := "enforcing"
	if s.Observe {
		firewall = "only observing"
	}
	rows := [][]string{
		{"Daemon", fmt.Sprintf("%s, pid %d, running since %s", s.Version, s.PID, clock(s.Started))},
		{"Firewall", fmt.Sprintf("%s generation %d since %s", firewall, s.Generation, clock(s.Since))},
		{"Guardian", guardianState(s.Guardian)},
		{"Permission", fmt.Sprintf("mode %s, %d pending", cmp.Or(s.Mode, "left to the caller"), s.Pending)},
		{"Audit", auditState(s.Audit)},
	}
	if e := s.Export; e != nil {
		rows = append(rows, []string{"Export", strings.TrimSuffix(fmt.Sprintf("lag %d, %d missed; last %s", e.Lag, e.Missed, e.Cause), "; last ")})
	}
	for _, service := range s.Services {
		if service.Error != "" {
			service.Detail = "FAILING: " + service.Error
		}
		rows = append(rows, []string{"Service", service.Name + ": " + service.Detail})
	}
	if s.System != "" {
		rows = append(rows, []string{"System", s.System + " is in force, and local settings can only tighten it"})
	}
	for _, release := range s.Releases {
		rows = append(rows, []string{"Release", fmt.Sprintf("%d (%s) for %s, signed by %s", release.Sequence, release.State(), release.Labels.Nodes(), release.Signer)})
	}
	for _, ignored := range s.Ignored {
		rows = append(rows, []string{"Ignored", ignored})
	}
	for _, problem := range append(s.Problems, s.Projects...) {
		rows = append(rows, []string{"PROBLEM", problem.Error()})
	}
	p := newPrinter(c)
	p.table(rows...)
	p.text("")
	return cmp.Or(p.flush(), printList(c, s.Plugins, pluginHeadings(), pluginRow))
}

func guardianState(h guardian.Health) string {
	if h.Mode == guardian.Off && h.MessageMode == guardian.Off {
		return "off"
	}
	text := fmt.Sprintf("%s with %s: %d reviews, %d blocked, %d errors, %d failed open", h.Mode, h.Model, h.Reviews, h.Blocked, h.Errors, h.FailedOpen)
	if h.Failing {
		text = "FAILING, " + text
	}
	if h.LastError != "" {
		text += fmt.Sprintf("; last error at %s: %s", clock(h.LastErrorAt), h.LastError)
	}
	return text
}

func auditState(s audit.Stats) string {
	text := fmt.Sprintf("%d records, %d events lost", s.Last-max(s.First, 1)+1, s.Dropped)
	if s.Error != "" {
		text = "FAILING, " + text + ": " + s.Error
	}
	return text
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }
