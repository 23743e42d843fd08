package daemon

import (
	"cmp"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/export/otlp"
)

// A plugin can make up any number of rule names, and each would be a series for ever.
const (
	maxRuleLabels = 256
	otherRules    = "other"
)

type metrics struct {
	handler   http.Handler
	checks    *prometheus.CounterVec
	durations prometheus.Histogram

	mu    sync.Mutex
	rules map[string]bool // those that have a label of their own
}

func newMetrics(s *Server) *metrics {
	m := &metrics{
		rules: map[string]bool{"": true},
		checks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "elfhost_checks_total", Help: "Calls decided, by verdict, the layer that settled them and the rule that objected or advised.",
		}, []string{"verdict", "layer", "rule"}),
		durations: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "elfhost_check_duration_seconds", Help: "Time to decide a call, waits for a model or a person included.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 12),
		}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.checks, m.durations, statusCollector(s.status),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func (m *metrics) observe(decision elfhost.Decision, took time.Duration) {
	m.checks.WithLabelValues(string(decision.Verdict), string(decision.Layer), m.ruleLabel(decision.Rule)).Inc()
	m.durations.Observe(took.Seconds())
}

func (m *metrics) ruleLabel(rule string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.rules[rule] && (len(m.rules) > maxRuleLabels || !utf8.ValidString(rule)) {
		return otherRules
	}
	m.rules[rule] = true
	return rule
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	m.handler.ServeHTTP(w, r)
	return nil
}

// statusCollector reports the figures of the daemon's status.
type statusCollector func() api.Status

func (c statusCollector) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, out) }

func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	s := c()
	export := cmp.Or(s.Export, &otlp.Stats{})
	for _, figure := range []struct {
		name, help string
		kind       prometheus.ValueType
		value      int64
	}{
		{"policy_generation", "Policies put in force since the start.", gauge, int64(s.Generation)},
		{"policy_problems", "Config and plugin files that are not in force as they stand.", gauge, int64(len(s.Problems))},
		{"plugins", "Plugins loaded.", gauge, int64(len(s.Plugins))},
		{"pending_requests", "Requests that wait for a person.", gauge, int64(s.Pending)},
		{"guardian_reviews_total", "Reviews by the guardian.", counter, s.Guardian.Reviews},
		{"guardian_errors_total", "Reviews that got no whole assessment.", counter, s.Guardian.Errors},
		{"guardian_failed_open_total", "Calls and messages that passed although their review failed.", counter, s.Guardian.FailedOpen},
		{"audit_records_total", "Audit records ever written.", counter, int64(s.Audit.Last)},
		{"audit_write_failures_total", "Writes to the audit log that failed.", counter, int64(s.Audit.Failures)},
		{"audit_dropped_total", "Audit events lost.", counter, int64(s.Audit.Dropped)},
		{"audit_export_lag", "Audit records that wait to be sent to the collector.", gauge, int64(export.Lag)},
		{"audit_export_missed_total", "Audit records that the collector will never have whole.", counter, int64(export.Missed)},
	} {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("elfhost_"+figure.name, figure.help, nil, nil), figure.kind, float64(figure.value))
	}
}
