package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// stopping is a plugin that objects to calls which mention word.
func stopping(name, word string, verdict sdk.Verdict) []byte {
	return wasmtest.FirewallIf(name, "1.0.0", word, sdk.Finding{Verdict: verdict, Rule: name + "." + word, Reason: "mentions " + word})
}

func loadRules(t *testing.T, settings string) (gatetest.Scratch, *judge.Rules) {
	return rulesOf(t, settings, stopping(judge.FirewallRules, "secret", sdk.Deny), stopping("acme", "deploy", sdk.Ask))
}

func rulesOf(tb testing.TB, settings string, modules ...[]byte) (gatetest.Scratch, *judge.Rules) {
	tb.Helper()
	scratch := gatetest.New(tb, "")
	c, err := config.Parse([]byte(settings), config.Options{})
	gatetest.Must(tb, err)
	rules := &judge.Rules{Loader: judge.Loader{Place: scratch.Place}, Config: c}
	tb.Cleanup(func() { _ = rules.Close() })
	for _, wasm := range modules {
		plugin, err := rules.Loader.Load(tb.Context(), c, wasm)
		gatetest.Must(tb, err)
		rules.Plugins = append(rules.Plugins, plugin)
	}
	gatetest.Must(tb, rules.Prepare())
	return scratch, rules
}

func run(t *testing.T, rules *judge.Rules, wasm []byte, source Source) *Report {
	t.Helper()
	report, err := Run(t.Context(), rules, with(rules, wasm), source, Options{Examples: 2})
	gatetest.Must(t, err)
	return report
}

// lines is the source for a file of this text, which is no transcript.
func lines(t *testing.T, text string) Source {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	gatetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	files, err := calls.Find(path)
	gatetest.Must(t, err)
	return Files(files, func() func([]byte) ([]sdk.Call, error) {
		return func([]byte) ([]sdk.Call, error) { return nil, errors.New("no transcript") }
	}, "/home/dev/project")
}

func commands(t *testing.T, texts ...string) Source {
	var text strings.Builder
	for _, command := range texts {
		text.WriteString(fmt.Sprintf(`{"tool":"Bash","input":{"command":%q}}`, command) + "\n")
	}
	return lines(t, text.String())
}

func with(rules *judge.Rules, wasm []byte) calls.Candidate {
	return calls.Candidate{Rules: rules, Module: wasm}
}

// record writes the calls to a real audit log as the gate would, and returns it.
func record(tb testing.TB, rules *judge.Rules, count int, calls ...sdk.Call) *audit.Log {
	tb.Helper()
	log, err := audit.Open(tb.TempDir(), nil)
	gatetest.Must(tb, err)
	tb.Cleanup(func() { _ = log.Close() })
	log.Record(audit.Event{Type: audit.ConfigLoaded})
	var events []audit.Event
	for _, call := range calls {
		j := rules.Judge(tb.Context(), call)
		events = append(events, audit.Event{Type: audit.CallDecided, Tool: call.Tool, Effects: j.Effects, Decision: &audit.Decision{Verdict: j.Verdict, Watch: j.Watch}})
	}
	for i := range count {
		if log.Record(events[i%len(events)]); i%1000 == 0 || i == count-1 {
			gatetest.Must(tb, log.Flush(tb.Context()))
		}
	}
	return log
}

func TestChanges(t *testing.T) {
	for name, test := range map[string]struct {
		config string
		wasm   []byte
		want   []string
	}{
		"the rules in force":   {"", stopping("acme", "deploy", sdk.Ask), nil},
		"a new plugin":         {"", stopping("new", "make", sdk.Deny), []string{"3 newly_stopped new.make", "1 regraded new.make"}},
		"a new version":        {"", stopping("acme", "test", sdk.Ask), []string{"3 newly_stopped acme.test", "1 newly_passed acme.deploy"}},
		"while only observing": {"firewall.observe = true", stopping("new", "test", sdk.Deny), []string{"3 newly_stopped new.test"}},
		"a rule switched off":  {`rules."new.test" = "off"`, stopping("new", "test", sdk.Deny), nil},
		"a broken plugin":      {"", wasmtest.Trapping("new"), []string{"4 newly_stopped elfhost.plugin-failed", "1 regraded elfhost.plugin-failed"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, rules := loadRules(t, test.config)
			report := run(t, rules, test.wasm, commands(t, "ls", "make deploy", "make secret deploy", "make test", "make test", "make test"))
			var got []string
			changed := 0
			for _, change := range report.Changes {
				got, changed = append(got, fmt.Sprint(change.Count, " ", change.Kind, " ", change.Rule)), changed+change.Count
			}
			if !slices.Equal(got, test.want) || report.Calls != 6 || report.Changed() != changed {
				t.Errorf("got %q, want %q:\n%s", got, test.want, report)
			}
		})
	}
}

func TestText(t *testing.T) {
	_, rules := loadRules(t, "")
	_, got, _ := strings.Cut(run(t, rules, stopping("acme", "test", sdk.Deny), commands(t, "test 1\n2", "deploy", "test 3", "test 4")).String(), "\n")
	want := `calls judged: 4, objected to: 3
newly stopped: 3
  3  acme.test (pass to deny)
      line 1: Bash test 1\n2
        mentions test
      line 3: Bash test 3
        mentions test
newly passed: 1
  1  acme.deploy (ask to pass)
      line 2: Bash deploy
        mentions deploy
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func caveats(report *Report) (named []string) {
	for _, caveat := range report.Caveats {
		named = append(named, caveat.Examples[0].Where+": "+caveat.Cause)
	}
	return named
}

func TestInexactRecordsAreNamed(t *testing.T) {
	scratch, rules := loadRules(t, "")
	search := sdk.Call{Tool: "Search", Touches: []sdk.Touch{{Op: sdk.Read, Path: scratch.Workspace, Recursive: true}}}
	long := sdk.Call{Tool: "Many"}
	for i := range audit.MaxRecordBytes / 2000 {
		long.Touches = append(long.Touches, sdk.Touch{Op: sdk.Read, Path: fmt.Sprint(scratch.Workspace, strings.Repeat("/folder", 150), i)})
	}
	log := record(t, rules, 6, scratch.Bash("ls"), scratch.Bash("echo ghp_"+strings.Repeat("a1", 18)), search, scratch.Bash("helm install x"),
		long, sdk.Call{Tool: "Read", Input: map[string]any{"file_path": 1.0}})
	always := []string{"record 3: " + causeMasked, "record 6: " + causeTruncated, "record 7: " + causeNoEffects}
	curious := wasmtest.Module(`{"abi":1,"kind":"firewall","name":"new","version":"1.0.0","watch":["*.tfstate"],"programs":[{"name":"helm install","operands":"read"}]}`, "check", `{"findings":[]}`)

	var exported bytes.Buffer
	for record, err := range log.List(t.Context(), audit.Query{}) {
		gatetest.Must(t, err)
		exported.Write(append(record.Raw, '\n'))
	}
	report := run(t, rules, stopping("acme", "deploy", sdk.Ask), lines(t, exported.String()))
	if got := caveats(report); !slices.Equal(got, always) || report.Changed() != 0 || report.Inexact != 2 || report.Skipped != 1 {
		t.Errorf("the rules in force, over an export:\n%s", report)
	}
	report = run(t, rules, curious, Log(log.List(t.Context(), audit.Query{})))
	if got := caveats(report); !slices.Equal(got, slices.Insert(always, 1, "record 4: "+causeWatch, "record 5: "+causePrograms)) {
		t.Errorf("a plugin with names and rows:\n%s", report)
	}
}

func TestCallsAreAnalysedWithTheCandidatesNames(t *testing.T) {
	scratch, rules := loadRules(t, "")
	gatetest.Must(t, os.WriteFile(filepath.Join(scratch.Workspace, "secret.tfstate"), nil, 0o600))
	line, err := json.Marshal(scratch.Bash("grep -r x ."))
	gatetest.Must(t, err)
	watcher := wasmtest.Module(`{"abi":1,"kind":"firewall","name":"new","version":"1.0.0","watch":["*.tfstate"]}`, "check", `{"findings":[]}`)
	if report := run(t, rules, watcher, lines(t, string(line))); report.NewlyStopped != 1 || report.Inexact != 0 {
		t.Errorf("got:\n%s", report)
	}
}

func TestBadLinesAreCountedAndTheRestJudged(t *testing.T) {
	_, rules := loadRules(t, "")
	const good = `{"tool":"Bash","input":{"command":"make"}}`
	report := run(t, rules, stopping("new", "make", sdk.Deny), lines(t, "\uFEFF"+good+"\r\n\r\n{oops\r\n{}\r\n"+good))
	if report.NewlyStopped != 2 || report.Skipped != 2 || !strings.HasPrefix(fmt.Sprint(report.Err()), "line 3: malformed JSON") ||
		!slices.Equal(caveats(report), []string{"line 3: " + causeUnreadable}) {
		t.Errorf("got:\n%s", report)
	}
}

func TestAnUnfinishedReplayIsAnError(t *testing.T) {
	_, rules := loadRules(t, "")
	wasm := stopping("new", "x", sdk.Deny)
	if _, err := Run(t.Context(), rules, with(rules, wasm), Log(func(yield func(audit.Record, error) bool) { yield(audit.Record{}, os.ErrNotExist) }), Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a log that cannot be read gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Run(ctx, rules, with(rules, wasm), commands(t, "ls", "ls"), Options{Progress: func(int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled replay gave %v", err)
	}
}

func TestReportIsBounded(t *testing.T) {
	report := NewReport(judge.PluginInfo{Name: "new"}, 1)
	for i := range 3 * calls.MaxRules {
		outcome := Outcome{}
		outcome.Before.Verdict, outcome.After.Verdict, outcome.After.Rule = sdk.Pass, sdk.Deny, fmt.Sprint("rule-", i)
		report.Add(outcome, Example{})
	}
	if rest := report.Changes[len(report.Changes)-1]; len(report.Changes) != calls.MaxRules+1 || rest.Count != 2*calls.MaxRules || len(rest.Examples) != 1 {
		t.Errorf("got %d rules, the last %+v", len(report.Changes), rest)
	}
}
