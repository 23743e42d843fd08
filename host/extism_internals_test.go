package host

import (
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The output that fixedOutput confines is tested with the rest of the sandbox.
func TestACallAroundExtismStillReachesHostFunctions(t *testing.T) {
	plugin := load(t, wasmtest.Firewall("acme", "1.0.0", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.no"}), Options{})
	if findings, err := plugin.Check(t.Context(), []byte("{}")); err != nil || len(findings) != 1 {
		t.Fatalf("got %v, %v; has Extism's context key changed?", findings, err)
	}
	in := <-plugin.pool.idle
	defer in.close()
	if in.handle == nil {
		t.Fatal("the call went through Extism; does the listener still see the module?")
	}
	if _, err := in.handle.Call(in.begin(t.Context(), nil)); err == nil {
		t.Error("host functions work without the key, so withPlugin can go")
	}
}
