package author_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/author"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestVouch(t *testing.T) {
	for want, message := range map[string]string{"pass": "<nil>", "deny": "p is not fit to ship: 1 of 1 cases failed"} {
		wasm, err := eval.Embed(wasmtest.Firewall("p", "1.0.0"), []eval.Case{{Tool: "Bash", Input: map[string]any{"command": "ls"}, Want: want}})
		gatetest.Must(t, err)
		if _, err := (author.Tools{}).Vouch(t.Context(), wasm); !strings.Contains(fmt.Sprint(err), message) {
			t.Errorf("a case that wants %s: %v", want, err)
		}
	}
}
