package policy_test

import (
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestShadowVerdictHoldsNoPassword(t *testing.T) {
	o := newOperator(t, false)
	quoting := wasmtest.FirewallIf("acme", "1.0.0", "zip", sdk.Finding{Verdict: sdk.Ask, Rule: "acme.zip", Reason: "it uses open sesame"})
	o.ok(o.shadow(quoting))
	o.judge("zip -P 'open sesame' out.zip notes")
	if v := o.shadowVerdicts(quoting, 1)[0]; v.Call != "Bash zip -P '[masked]' out.zip notes" || v.Own.Reason != "it uses [masked]" {
		t.Errorf("got %+v", v)
	}
}
