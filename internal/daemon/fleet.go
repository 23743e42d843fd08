package daemon

import (
	"context"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/policy/config"
)

func (s *Server) fleetServices() []service {
	return []service{{
		name:     "fleet",
		settings: func(c *config.Config) any { return c.Fleet },
		run: func(ctx context.Context, c *config.Config, report func(string, error)) error {
			if c.Fleet.Name == "" {
				if c.Fleet.URL != "" {
					report("not a node, since [fleet] gives no name", nil)
				}
				return nil
			}
			return fleet.Node{
				Config: c.Fleet, Version: api.Version(), Report: report,
				Policy: s.gate.Policy(), Audit: s.gate, Log: s.gate.Log(),
			}.Run(ctx)
		},
	}}
}
