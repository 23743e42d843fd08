package shadow

import (
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

// The details are spelled out, because logs hold them so.
func TestShadowsReadsStoredVerdicts(t *testing.T) {
	records := func(yield func(audit.Record, error) bool) {
		for i, details := range []map[string]string{
			{"digest": "sha256:new", "verdict": "pass", "live_verdict": "pass", "would_verdict": "pass"},
			{"digest": "sha256:old", "verdict": "deny", "live_verdict": "pass", "would_verdict": "deny"},
			{"digest": "sha256:new", "missed": "7"},
			{
				"digest": "sha256:new", "call": "Bash make deploy", "verdict": "ask", "live_verdict": "pass",
				"would_verdict": "ask", "would_rule": "acme.deploy", "would_reason": "it is Friday",
			},
		} {
			if !yield(audit.Record{Seq: uint64(i + 1), Event: audit.Event{Type: "shadow_verdict", Details: details}}, nil) {
				return
			}
		}
	}
	reports, err := Reports([]judge.PluginInfo{
		{Name: "acme", Version: "1.0.0", Digest: "sha256:old", State: "enforced"},
		{Name: "acme", Version: "2.0.0", Digest: "sha256:new", State: "shadow"},
	}, records, 1)
	want := `acme 2.0.0 sha256:new
calls judged: 2, objected to: 1
newly stopped: 1
  1  acme.deploy (pass to ask)
      record 4: Bash make deploy
        it is Friday
not judged exactly: 0, not judged at all: 7
  7  the shadow plugin was behind, or resting after a failure, or its labels could not be kept
      record 3
`
	if err != nil || len(reports) != 1 || reports[0].String() != want {
		t.Errorf("got %v, %v; want:\n%s", reports, err, want)
	}
}
