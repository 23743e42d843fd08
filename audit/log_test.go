package audit

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestARecordHoldsItsEvent(t *testing.T) {
	l, _ := openLog(t, t.TempDir(), nil)
	event := call(1)
	event.Type, event.Severity, event.Actor, event.Message = "vendor_thing", Critical, "ann", "<ünïcode>\n"
	event.Project = "/home/ann/shop"
	event.Details = map[string]string{"effects": "{", "hash": "x"}
	event.Decision.Findings = []Finding{{"vendor", sdk.Finding{Verdict: sdk.Ask, Rule: "a.b", Reason: "why"}}}
	l.Record(event)
	l.Record(Event{Type: RateLimited})

	records := list(t, l, Query{})
	if diff := cmp.Diff(redact.Encode(event), redact.Encode(records[0].Event)); diff != "" {
		t.Error(diff)
	}
	first, second := records[0], records[1]
	if first.Seq != 1 || !first.Time.Equal(epoch) || first.EffectsMasked || first.Truncated {
		t.Errorf("first record: %s", first.Raw)
	}
	if second.Prev != first.Hash || second.Log != first.Log || second.Severity != Info {
		t.Errorf("second record: %s", second.Raw)
	}
	brief := list(t, l, Query{Brief: true})[0]
	if first.Effects = nil; !reflect.DeepEqual(brief, first) {
		t.Errorf("brief record: %+v", brief)
	}
}

func TestTokensAreMaskedEverywhere(t *testing.T) {
	secret := strings.Repeat("Zq9", 12)
	token := "ghp_" + secret
	inEffects := call(1)
	inEffects.Effects.Args = sdk.RawJSON(`{"command":"a\n` + token + `","password":"` + secret + `","` + token + `a":1,"` + token + `b":2}`)
	inEffects.Effects.Commands[0].Argv = []string{"login", "--token", secret}
	inEffects.Effects.Unknowns = []sdk.Unknown{{Kind: sdk.UnknownOther, Text: token}}
	elsewhere := call(2)
	elsewhere.Message, elsewhere.Decision.Reason, elsewhere.Details = token, token, map[string]string{"api_key": secret}
	elsewhere.Decision.Findings = []Finding{{Finding: sdk.Finding{Hint: token}}}

	l, _ := openLog(t, t.TempDir(), nil)
	l.Record(inEffects)
	l.Record(elsewhere)
	for i, r := range list(t, l, Query{}) {
		if raw := string(r.Raw); strings.Contains(raw, secret) || !strings.Contains(raw, redact.Mask) || r.EffectsMasked != (i == 0) {
			t.Errorf("record %d: %s", r.Seq, raw)
		}
	}
	if elsewhere.Message != token || inEffects.Effects.Commands[0].Argv[2] != secret {
		t.Error("the caller's event was changed")
	}
}

func TestOddEventsAreKept(t *testing.T) {
	withArgs := func(args string) Event {
		e := call(1)
		e.Effects.Args = sdk.RawJSON(args)
		return e
	}
	command := func(size int) Event { return withArgs(`{"command":"` + strings.Repeat("x", size) + `"}`) }
	room := MaxRecordBytes - envelopeBytes - encodeBody(command(0)).size()
	manyFiles := call(1)
	manyFiles.Effects.Accesses = slices.Repeat(manyFiles.Effects.Accesses, 5000)
	wordy := call(1)
	wordy.Message = strings.Repeat("\x00", MaxRecordBytes/2)

	l, _ := openLog(t, t.TempDir(), nil)
	for name, c := range map[string]struct {
		event     Event
		truncated bool
	}{
		"at the limit":      {command(room), false},
		"past the limit":    {command(room + 1), true},
		"many accesses":     {manyFiles, true},
		"escaped message":   {wordy, true},
		"long number":       {withArgs(`{"n":` + strings.Repeat("1", MaxRecordBytes) + `}`), true},
		"args are not JSON": {withArgs(`{"command":`), true},
		"args over lines":   {withArgs("{\n\"a\": \"\xff\"\n}"), false},
		"args nested deep":  {withArgs(strings.Repeat("[", 10000) + strings.Repeat("]", 10000)), true},
		"args one too deep": {withArgs(strings.Repeat("[", 9999) + strings.Repeat("]", 9999)), true},
		"args at the limit": {withArgs(strings.Repeat("[", 9998) + strings.Repeat("]", 9998)), false},
	} {
		l.Record(c.event)
		r := list(t, l, Query{Tail: 1})[0]
		if r.Truncated != c.truncated || len(r.Raw) > MaxRecordBytes || !json.Valid(r.Raw) || slices.Contains(r.Raw, '\n') {
			t.Errorf("%s: truncated %v, %d bytes", name, r.Truncated, len(r.Raw))
		}
		if r.Type != CallDecided || r.Decision.Verdict != sdk.Pass || r.Effects.Accesses[0] != call(1).Effects.Accesses[0] {
			t.Errorf("%s: the record lost its beginning: %.500s", name, r.Raw)
		}
	}
	verify(t, l)
}

func TestQuery(t *testing.T) {
	l, machine := openLog(t, t.TempDir(), nil)
	for _, e := range []Event{
		{Type: CallDecided, Session: "a", Tool: "Bash", Decision: &Decision{Verdict: sdk.Pass, Findings: []Finding{{Finding: sdk.Finding{Verdict: sdk.Deny}}}}},
		{Type: FirewallBlock, Severity: Warn, Session: "ab", Tool: "Read", Decision: &Decision{Verdict: sdk.Deny}},
		{Type: RateLimited, Severity: Warn, Details: map[string]string{"session": "a"}},
		{Type: CommandBlocked, Severity: Critical, Session: "a", Tool: "Bash", Decision: &Decision{Verdict: sdk.Deny}},
		{Type: "custom", Session: `<"é">`},
	} {
		l.Record(e)
		machine.advance(13 * time.Hour) // two records a segment
		must(t, l.Flush(t.Context()))
	}
	for name, c := range map[string]struct {
		query Query
		want  []uint64
	}{
		"all":             {Query{}, []uint64{1, 2, 3, 4, 5}},
		"types":           {Query{Types: []Type{FirewallBlock, "custom"}}, []uint64{2, 5}},
		"severities":      {Query{Severities: []Severity{Warn, Critical}}, []uint64{2, 3, 4}},
		"session":         {Query{Session: "a"}, []uint64{1, 4}},
		"quoted session":  {Query{Session: `<"é">`}, []uint64{5}},
		"tool":            {Query{Tool: "Read"}, []uint64{2}},
		"verdict":         {Query{Verdict: sdk.Deny}, []uint64{2, 4}},
		"together":        {Query{Verdict: sdk.Deny, Tool: "Bash"}, []uint64{4}},
		"time":            {Query{Since: epoch.Add(13 * time.Hour), Until: epoch.Add(39 * time.Hour)}, []uint64{2, 3}},
		"since, newest":   {Query{Since: epoch.Add(27 * time.Hour), Newest: true}, []uint64{5, 4}},
		"numbers":         {Query{After: 1, Before: 5}, []uint64{2, 3, 4}},
		"past the end":    {Query{After: 1<<64 - 1}, nil},
		"limit":           {Query{Limit: 2}, []uint64{1, 2}},
		"newest":          {Query{Newest: true, Limit: 4}, []uint64{5, 4, 3, 2}},
		"page":            {Query{Newest: true, Before: 3}, []uint64{2, 1}},
		"tail":            {Query{Tail: 2, Severities: []Severity{Warn, Info}}, []uint64{3, 5}},
		"tail of nothing": {Query{Tail: 2, Tool: "Write"}, nil},
	} {
		if got := numbers(list(t, l, c.query)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestARecentQueryOpensNoOldSegment(t *testing.T) {
	dir := closedLog(t, 5, 5)
	damage(t, segmentsOf(t, dir)[0])
	l, machine := openLog(t, dir, nil)
	machine.advance(time.Hour)
	recordCalls(t, l, 2)
	for _, q := range []Query{{Tail: 7}, {Newest: true, Limit: 7}, {After: 5}, {Since: epoch.Add(time.Minute)}} {
		list(t, l, q)
	}
}

func TestReopeningContinuesTheChain(t *testing.T) {
	dir := closedLog(t, 3, 0, 4)
	l, _ := openLog(t, dir, nil)
	if _, err := Open(dir, nil); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second writer: %v", err)
	}
	recordCalls(t, l, 1)
	report, stats := verify(t, l), l.Stats()
	if report.Records != 8 || report.Gaps != 0 || stats.Last != 8 || stats.Head != report.Head || stats.Log != report.Log {
		t.Errorf("%+v, %+v", report, stats)
	}
	if other, _ := openLog(t, t.TempDir(), nil); other.Stats().Log == report.Log {
		t.Error("a new log has the same identity")
	}
}

func TestAnEventIsAlwaysEitherQueuedOrStored(t *testing.T) {
	l, _ := openLog(t, t.TempDir(), nil)
	for seq := uint64(1); seq <= 5; seq++ {
		enqueue(l, call(1))
		for stats := l.Stats(); stats.Last < seq; stats = l.Stats() {
			if stats.Queued == 0 {
				t.Fatalf("event %d is unaccounted for: %+v", seq, stats)
			}
		}
	}
}

func TestCloseWritesWhatIsQueued(t *testing.T) {
	dir := t.TempDir()
	l, _ := openLog(t, dir, nil)
	for n := range 500 {
		enqueue(l, call(n))
	}
	must(t, l.Close())
	l.Record(call(0))
	if _, err := collect(l.List(t.Context(), Query{})); !errors.Is(err, errClosed) {
		t.Errorf("List after Close: %v", err)
	}
	if report, err := openCopy(t, dir).Verify(t.Context(), ""); err != nil || report.Records != 500 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestFollow(t *testing.T) {
	l, _ := openLog(t, t.TempDir(), nil)
	recordCalls(t, l, 7)
	next, stop := iter.Pull2(l.Follow(t.Context(), Query{Session: "session-0", Tail: 2}))
	defer stop()
	expect := func(want uint64) {
		t.Helper()
		if r, err, _ := next(); err != nil || r.Seq != want {
			t.Fatalf("got record %d, %v; want %d", r.Seq, err, want)
		}
	}
	expect(4)
	expect(7)
	for n := range 7 {
		l.Record(call(n))
	}
	expect(8)
	expect(11)
	expect(14)

	if records, err := collect(l.Follow(t.Context(), Query{After: 2, Limit: 2})); err != nil || !slices.Equal(numbers(records), []uint64{3, 4}) {
		t.Errorf("with a limit: %v, %v", numbers(records), err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var last error
	for _, last = range l.Follow(ctx, Query{Tail: 1}) {
		cancel()
	}
	if cancel(); !errors.Is(last, context.Canceled) {
		t.Errorf("after cancelling: %v", last)
	}
	must(t, l.Close())
	if _, err, _ := next(); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestReadersAndWritersTogether(t *testing.T) {
	const writers, each = 4, 300
	dir := t.TempDir()
	l, machine := openLog(t, dir, nil)
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for n := range each {
				if l.Record(call(n)); n%100 == 99 {
					machine.advance(maxSegmentAge)
					if _, err := l.Verify(t.Context(), ""); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	records, err := collect(l.Follow(t.Context(), Query{Limit: writers * each, Brief: true}))
	group.Wait()
	must(t, err)
	var forwarded Verifier
	for _, r := range records {
		must(t, forwarded.Add(r.Raw))
	}
	if report, err := forwarded.Finish(); err != nil || report != verify(t, l) {
		t.Errorf("%+v, %v", report, err)
	}
}
