package api_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAuditQueriesSurviveTheWire(t *testing.T) {
	at := time.Date(2030, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600))
	for _, want := range []audit.Query{{}, {
		Types: []audit.Type{audit.Gap, "custom"}, Severities: []audit.Severity{audit.Warn}, Session: "a&b, c", Tool: "Bash",
		Verdict: sdk.Deny, Since: at, Until: at.Add(time.Hour), After: 1, Before: 9, Tail: 3, Limit: 2, Newest: true,
		Except: []audit.Type{audit.CallRan}, Agent: "codex", Rule: "git.*", Project: "/w", Text: "a b", Loose: true, Handled: audit.Asked,
	}} {
		got, err := api.ParseAuditQuery(api.AuditParams(want), time.Now())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestAuditTimes(t *testing.T) {
	now := time.Date(2030, 1, 9, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"90m":                  "2030-01-09 08:30:00",
		"7d":                   "2030-01-02 10:00:00",
		"2030-01-02":           "2030-01-01 22:00:00",
		"2030-01-02 15:04":     "2030-01-02 13:04:00",
		"2030-01-02 15:04:05":  "2030-01-02 13:04:05",
		"2030-01-02T15:04:05Z": "2030-01-02 15:04:05",
	} {
		q, err := api.ParseAuditQuery(url.Values{"since": {text}}, now)
		if got := q.Since.UTC().Format(time.DateTime); err != nil || got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestBadAuditFiltersAreNamed(t *testing.T) {
	for name, value := range map[string]string{
		"severity": "warn,high", "verdict": "allow", "since": "yesterday", "until": "-5m", "after": "-1",
		"limit": "0", "tail": "many", "newest": "yes", "session": "", "sesion": "a",
	} {
		if _, err := api.ParseAuditQuery(url.Values{name: {value}}, time.Now()); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}
