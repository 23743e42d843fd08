package otlp

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// rig is a log and a fake collector, for the answers that the real one in e2e/otlp never gives.
type rig struct {
	t        *testing.T
	dir      state.Dir
	log      *audit.Log
	settings config.OTLP

	mu sync.Mutex
	// answer, if set, reports whether the collector keeps the request's records.
	answer func(w http.ResponseWriter, request string) (kept bool)
	// got is each kept record's message, or "note".
	got []string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, dir: state.Dir(t.TempDir())}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.settings.URL = server.URL + "/v1/logs?key=hunter2"
	r.open(r.dir.Audit())
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	unpacked, err := gzip.NewReader(request.Body)
	if err != nil {
		return // As a login page would.
	}
	text, _ := io.ReadAll(unpacked)
	if r.answer != nil && !r.answer(w, string(text)) {
		return
	}
	var sent struct {
		ResourceLogs []struct {
			ScopeLogs []struct {
				LogRecords []struct{ Body struct{ StringValue string } }
			}
		}
	}
	_ = json.Unmarshal(text, &sent)
	for _, entry := range sent.ResourceLogs[0].ScopeLogs[0].LogRecords {
		record, err := audit.Parse([]byte(entry.Body.StringValue))
		if err != nil {
			record.Message = "note"
		}
		if record.Type != audit.Gap && record.Type != audit.Pruned {
			r.got = append(r.got, strings.Trim(record.Message, ". "))
		}
	}
}

func (r *rig) setAnswer(answer func(http.ResponseWriter, string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) open(dir string) {
	if r.log != nil {
		gatetest.Must(r.t, r.log.Close())
	}
	log, err := audit.Open(dir, nil)
	gatetest.Must(r.t, err)
	r.t.Cleanup(func() { _ = log.Close() })
	r.log = log
}

func (r *rig) record(messages ...string) {
	for _, message := range messages {
		r.log.Record(audit.Event{Type: "test", Message: message})
	}
	gatetest.Must(r.t, r.log.Flush(r.t.Context()))
}

func (r *rig) exporter() *Exporter {
	e, err := New(r.t.Context(), r.settings, r.log, r.dir, "test")
	gatetest.Must(r.t, err)
	r.t.Cleanup(e.collector.disconnect)
	return e
}

// export records messages and has a new exporter try once, as after a restart.
func (r *rig) export(messages ...string) (Stats, error) {
	r.record(messages...)
	e := r.exporter()
	err := e.catchUp(r.t.Context())
	return e.Stats(), err
}

// want exports messages, and compares what has arrived since the last comparison.
func (r *rig) want(arrived string, missed uint64, messages ...string) {
	r.t.Helper()
	stats, err := r.export(messages...)
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.got, " "); err != nil || got != arrived || stats.Lag != 0 || stats.Missed != missed || (stats.Cause == "") != (missed == 0) {
		r.t.Fatalf("got %q, %+v, %v; want %q and %d missed", got, stats, err, arrived, missed)
	}
	r.got = nil
}

func answering(status int, body string) func(http.ResponseWriter, string) bool {
	return func(w http.ResponseWriter, _ string) bool {
		w.Header().Set("Location", "/login")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return false
	}
}

func TestAFailureLosesNothing(t *testing.T) {
	r := newRig(t)
	for want, answer := range map[string]func(http.ResponseWriter, string) bool{
		"400 Bad Request: no \\x1b[2J": answering(400, `{"message":"no \u001b[2J"}`),
		"valid credentials":            answering(401, `{"message":"hunter2 is wrong"}`),
		"404":                          answering(404, "hunter2"),
		"413":                          answering(413, ""),
		"429":                          answering(429, ""),
		"503":                          answering(503, ""),
		"302":                          answering(302, ""),
		"not in OTLP":                  answering(200, "<html>Log in</html>"),
		"check the url":                answering(200, `{"partialSuccess":{"rejectedLogRecords":-1}}`),
		"rejects every record: full":   answering(200, `{"partialSuccess":{"rejectedLogRecords":"3","errorMessage":"full"}}`),
		"out of reach":                 func(http.ResponseWriter, string) bool { panic(http.ErrAbortHandler) },
	} {
		r.setAnswer(answer)
		if stats, err := r.export("a", "b", "c"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || stats != (Stats{Lag: 3}) {
			t.Errorf("want %q, got %+v, %v", want, stats, err)
		}
		r.setAnswer(nil)
		r.want("a b c", 0)
	}
}

func TestAMissingFileSendsNothing(t *testing.T) {
	r := newRig(t)
	missing, url := r.dir.Join("missing"), r.settings.URL
	for _, r.settings = range []config.OTLP{{URL: url, HeaderFile: missing}, {URL: url, TLSCA: missing}, {URL: url, TLSCert: missing, TLSKey: missing}} {
		if _, err := r.export("a"); err == nil || !strings.Contains(err.Error(), missing) {
			t.Errorf("%+v: got %v", r.settings, err)
		}
	}
	r.settings = config.OTLP{URL: url}
	r.want("a a a", 0)
}

func TestWhatIsRefusedIsCountedAndHoldsNothingUp(t *testing.T) {
	r := newRig(t)
	r.setAnswer(func(w http.ResponseWriter, request string) bool {
		return len(request) < 3000 || answering(413, "")(w, request)
	})
	r.want("a b c d note e f", 1, "a", "b", "c", "d", strings.Repeat("long ", 1000), "e", "f")
	for i, count := range []string{`1`, `"1"`} {
		r.setAnswer(func(w http.ResponseWriter, request string) bool {
			return !answering(200, `{"partialSuccess":{"rejectedLogRecords":`+count+`}}`)(w, request)
		})
		r.want("g h", uint64(2+i), "g", "h") // Sending these again would double the one that was kept.
	}
}

func TestAFailureAfterHalfABatchDoublesNothing(t *testing.T) {
	r := newRig(t)
	statuses := []int{413, 200, 503, 200}
	r.setAnswer(func(w http.ResponseWriter, _ string) (kept bool) {
		w.WriteHeader(statuses[0])
		kept, statuses = statuses[0] == 200, statuses[1:]
		return kept
	})
	r.record("a", "b", "c", "d")
	if e := r.exporter(); e.catchUp(t.Context()) == nil || e.Stats().Lag != 2 || e.catchUp(t.Context()) != nil {
		t.Errorf("got %+v", e.Stats())
	}
	r.want("a b c d", 0)
}

func TestWhereItResumes(t *testing.T) {
	r := newRig(t)
	r.want("a", 0, "a")
	for _, later := range [][]string{{"x"}, {"x", "y"}, {"x", "y", "z"}} { // Shorter than the copy, as long, and longer.
		backup, live := t.TempDir(), t.TempDir()
		gatetest.Must(t, r.log.Close())
		gatetest.Must(t, os.CopyFS(backup, os.DirFS(r.dir.Audit())))
		gatetest.Must(t, os.CopyFS(live, os.DirFS(r.dir.Audit())))
		gatetest.Must(t, os.RemoveAll(r.dir.Join("otlp")))
		r.open(live)
		r.want("a b c", 0, "b", "c")
		r.open(backup)
		r.want(strings.Join(later, " "), 0, later...)
	}
	r.open(t.TempDir())
	r.want("1 2 3 4 5", 0, "1", "2", "3", "4", "5")
	r.want("", 0)

	gatetest.Must(t, os.WriteFile(r.exporter().file, []byte(`{"seq":5,`), 0o600))
	r.want("1 2 3 4 5", 0)
	r.settings.URL += "&elsewhere"
	r.want("1 2 3 4 5", 0)
}

func TestARemovedSegmentIsCounted(t *testing.T) {
	r := newRig(t)
	r.want("a", 0, "a")
	r.open(r.dir.Audit())
	r.record("b", "c")
	gatetest.Must(t, r.log.Close())
	segments, err := filepath.Glob(filepath.Join(r.dir.Audit(), "*.sst"))
	gatetest.Must(t, err)
	gatetest.Must(t, os.Remove(segments[1]))
	r.open(r.dir.Audit())
	r.want("d", 2, "d")
}

func TestRetentionWaitsForTheExport(t *testing.T) {
	r := newRig(t)
	r.log.KeepUntilExported(true)
	r.log.SetRetention(time.Nanosecond, 1)
	var want []string
	for i := range 5 {
		want = append(want, fmt.Sprint(i))
		r.record(fmt.Sprint(i, strings.Repeat(". ", batchBytes/3)))
	}
	stats, err := r.export() // Its lag may count retention's own record.
	r.mu.Lock()
	got := strings.Join(r.got, " ")
	r.mu.Unlock()
	if err != nil || got != strings.Join(want, " ") || stats.Missed != 0 {
		t.Fatalf("got %q, %+v, %v", got, stats, err)
	}
	gatetest.Eventually(t, "what was sent is removed", func() bool { return r.log.Stats().First > 5 })
}

func TestRunHeedsRetryAfterAndSendsTheLastRecords(t *testing.T) {
	r := newRig(t)
	runOnce := func() {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		r.exporter().Run(ctx, func(error) { r.record("last"); stop() })
	}
	runOnce()
	r.setAnswer(answering(500, ""))
	r.want("last", 0)
	r.record("a")
	for _, header := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		r.setAnswer(func(w http.ResponseWriter, request string) bool {
			r.answer = func(http.ResponseWriter, string) bool { t.Error("it came back too soon"); return false }
			w.Header().Set("Retry-After", header)
			return answering(429, "")(w, request)
		})
		runOnce()
	}
}
