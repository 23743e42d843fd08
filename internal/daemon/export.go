package daemon

import (
	"context"
	"net/url"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/export/otlp"
	"github.com/elfhost/elfhost/internal/policy/config"
)

const exportService = "otlp"

// exportAudit is the service that follows [audit.otlp].
func (s *Server) exportAudit(ctx context.Context, c *config.Config, report func(string, error)) error {
	collector, err := url.Parse(c.Audit.OTLP.URL)
	if err != nil || c.Audit.OTLP.URL == "" || s.gate.Log() == nil {
		return err
	}
	exporter, err := otlp.New(ctx, c.Audit.OTLP, s.gate.Log(), s.Dir, api.Version())
	if err != nil {
		return err
	}
	s.exporter.Store(exporter)
	defer s.exporter.Store(nil)
	detail := "exporting to " + collector.Host // The rest of the URL may hold a key.
	report(detail, nil)
	exporter.Run(ctx, func(err error) { report(detail, err) })
	return nil
}
