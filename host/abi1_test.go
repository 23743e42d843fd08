package host

import (
	"os"
	"slices"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAPluginOfABI1StillRuns(t *testing.T) {
	wasm, err := os.ReadFile("testdata/abi1.wasm")
	noError(t, err)
	plugin := load(t, wasm, Options{})
	if d := plugin.Description(); d.Kind != sdk.KindFirewall || d.Name != "frozen" || d.Version != "1.0.0" {
		t.Errorf("described as %+v", d)
	}
	for op, want := range map[string][]sdk.Finding{
		"read":  nil,
		"write": {{Verdict: sdk.Deny, Rule: "frozen.write", Reason: "nothing may change", Hint: "Only read."}},
	} {
		got, err := plugin.Check(t.Context(), []byte(`{"accesses":[{"op":"`+op+`","path":"/a"}]}`))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", op, got, err)
		}
	}
}
