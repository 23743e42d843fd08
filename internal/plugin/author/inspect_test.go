package author_test

import (
	"strings"
	"testing"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestInspectTrustsOnlyWhatItVerified(t *testing.T) {
	public, secret, err := minisign.GenerateKey(nil)
	gatetest.Must(t, err)
	trusted := []signing.Key{{Public: public, Plugins: []string{"p"}}}
	for _, c := range []struct {
		module string
		keys   []signing.Key
		want   string
	}{{"p", trusted, "verified, by"}, {"p", nil, "claims key"}, {"impostor", trusted, "claims key"}} {
		wasm, err := signing.Sign(wasmtest.Firewall(c.module, "1.0.0"), secret, "p", "1.0.0")
		gatetest.Must(t, err)
		got, err := author.Inspect(t.Context(), wasm, c.keys, host.Options{})
		if err != nil || !strings.HasPrefix(got.Signature, c.want) || got.Trusted != (c.want == "verified, by") {
			t.Errorf("%s with %d keys: %+v, error %v", c.module, len(c.keys), got, err)
		}
	}
}

func TestInspectReportsAFailingPlugin(t *testing.T) {
	if got, err := author.Inspect(t.Context(), wasmtest.Trapping("p"), nil, host.Options{}); err != nil || got.Failure == "" || got.Name != "p" {
		t.Errorf("%+v, error %v", got, err)
	}
}
