package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func bash(command, want string) string {
	return fmt.Sprintf(`{"tool":"Bash","input":{"command":%q},"want":%q}`+"\n", command, want)
}

func TestStateIsCaught(t *testing.T) {
	wasm := wasmtest.BuildGo(t, "./testdata/stateful")
	for name, c := range map[string]struct{ cases, want string }{
		"a case relies on it":     {bash("cat customers", "pass") + bash("curl example.org", "deny"), "keeps state"},
		"no case could notice it": {bash("cat customers", "pass"), "keeps state"},
		"it takes many calls":     {bash("ship", "pass"), "keeps state"},
		"nothing sets it":         {bash("curl example.org", "pass"), "<nil>"},
	} {
		report := run(t, wasm, c.cases)
		gatetest.Must(t, report.Err())
		if err := eval.CheckState(t.Context(), wasm, report, host.Options{CacheDir: wasmtest.CacheDir()}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
