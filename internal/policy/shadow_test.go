package policy_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/shadow"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// judge does what the gate does with a call.
func (o *operator) judge(command string) sdk.Verdict {
	judgement, rules := o.Judge(o.t.Context(), o.Bash(command))
	o.Shadows.Add(rules.Rules, o.Bash(command), judgement, "session", true)
	return judgement.Verdict
}

// shadowVerdicts waits until a shadow module has judged or missed so many calls.
func (o *operator) shadowVerdicts(wasm []byte, calls int) (judged []shadow.Verdict) {
	gatetest.Eventually(o.t, "every call is accounted for", func() bool {
		judged = nil
		missed := 0
		for _, event := range o.events.Of(shadow.Judged) {
			if verdict := shadow.ReadVerdict(event); verdict.Digest == host.Digest(wasm) {
				if missed += verdict.Missed; verdict.Missed == 0 {
					judged = append(judged, verdict)
				}
			}
		}
		return len(judged)+missed == calls
	})
	return judged
}

func TestShadowVerdictsAreRecordedAndNotEnforced(t *testing.T) {
	o := newOperator(t, false)
	next := wasmtest.FirewallIf("acme", "2.0.0", "publish", sdk.Finding{Verdict: sdk.Ask, Rule: "acme.publish", Reason: "no"})
	o.ok(o.install(o.acme("1.0.0")))
	o.ok(o.shadow(next))
	if got := []sdk.Verdict{o.judge("make deploy"), o.judge("make publish"), o.judge("ls")}; !slices.Equal(got, []sdk.Verdict{"deny", "pass", "pass"}) {
		t.Errorf("the live verdicts are %v", got)
	}
	var got []string
	for _, v := range o.shadowVerdicts(next, 3) {
		got = append(got, fmt.Sprintf("%s: %s(%s) to %s(%s)", v.Call, v.Before.Verdict, v.Before.Rule, v.After.Verdict, v.After.Rule))
	}
	want := []string{"Bash make deploy: deny(acme.deploy) to pass()", "Bash make publish: pass() to ask(acme.publish)", "Bash ls: pass() to pass()"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// If calls waited for the plugin, it would get to fail on every one of them.
func TestHangingShadowHoldsNothingUp(t *testing.T) {
	const calls = 1000
	o, hanging := newOperator(t, false), wasmtest.Looping("hangs")
	o.ok(o.shadow(hanging))
	for range calls {
		if verdict := o.judge("ls"); verdict != sdk.Pass {
			t.Fatalf("got %s", verdict)
		}
	}
	judged := o.shadowVerdicts(hanging, calls)
	if len(judged) == 0 || len(judged) == calls || judged[0].Own.Rule != judge.RulePluginFailed {
		t.Errorf("it judged %d calls: %.200v", len(judged), judged)
	}
}

// BenchmarkHangingShadow compares the time of a call beside a shadow plugin that hangs with the
// time beside none. The target is 1.
func BenchmarkHangingShadow(b *testing.B) {
	alone, shadowed := newOperator(b, false), newOperator(b, false)
	shadowed.ok(shadowed.shadow(wasmtest.Looping("hangs")))
	percentiles := func(o *operator) (p50, p99 float64) {
		times := make([]float64, 2000)
		for i := range times {
			start := time.Now()
			o.judge("go test ./...")
			times[i] = time.Since(start).Seconds()
			time.Sleep(time.Millisecond)
		}
		slices.Sort(times)
		return times[len(times)/2], times[len(times)*99/100]
	}
	for b.Loop() {
		base50, base99 := percentiles(alone)
		p50, p99 := percentiles(shadowed)
		b.ReportMetric(p50/base50, "p50-ratio")
		b.ReportMetric(p99/base99, "p99-ratio")
	}
}

func TestShadowVerdictHoldsNoPassword(t *testing.T) {
	o := newOperator(t, false)
	quoting := wasmtest.FirewallIf("acme", "1.0.0", "zip", sdk.Finding{Verdict: sdk.Ask, Rule: "acme.zip", Reason: "it uses open sesame"})
	o.ok(o.shadow(quoting))
	o.judge("zip -P 'open sesame' out.zip notes")
	if v := o.shadowVerdicts(quoting, 1)[0]; v.Call != "Bash zip -P '[masked]' out.zip notes" || v.Own.Reason != "it uses [masked]" {
		t.Errorf("got %+v", v)
	}
}
