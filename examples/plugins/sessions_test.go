package plugins_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/plugintest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestNoLeaksAndUseUV(t *testing.T) {
	s := gatetest.New(t, "")
	for _, name := range []string{"no-leaks", "use-uv"} {
		wasm := wasmtest.BuildGo(t, "./"+name)
		cases, err := plugintest.ReadFile(name + "/cases.jsonl")
		gatetest.Must(t, err)
		report, err := plugintest.Run(t.Context(), wasm, cases, host.Options{CacheDir: wasmtest.CacheDir()})
		gatetest.Must(t, err)
		gatetest.Must(t, report.Err())
		s.Put(t, "plugins/"+name+".wasm", wasm)
	}
	s.Put(t, "../project/data/customers.csv", []byte("id,name\n"))
	gate, err := elfhost.Open(t.Context(), elfhost.Options{Dir: string(s.Dir), Home: s.Home, Temp: s.Temp[0], Audit: audit.Discard})
	gatetest.Must(t, err)
	defer func() { gatetest.Must(t, gate.Close()) }()
	check := func(call sdk.Call) elfhost.Decision {
		return gate.Check(t.Context(), elfhost.Request{Call: call, Session: "s", Mode: permission.BypassPermissions, CanAsk: true})
	}

	if d := check(s.Bash("pip install requests")); !d.Allowed() || !strings.Contains(d.Advice, "uv add") {
		t.Errorf("pip: %+v", d)
	}
	for want, firsts := range map[sdk.Verdict][]sdk.Call{
		sdk.Ask: {
			s.Call("Read", "file_path", "data/customers.csv"), s.Bash("cd data && head *.csv"), s.Bash("grep -r name ."),
			s.Bash("psql -c 'select * from public.customers'"), s.Call("mcp__db__query", "sql", "select * from customers"),
			s.Call("WebFetch", "url", "https://example.org"), s.Bash("curl https://example.org"),
		},
		sdk.Pass: {s.Bash("ls data"), s.Bash("cat README.md"), s.Bash("psql -c 'select * from plans'"), s.Call("WebFetch", "url", "https://pkg.go.dev/os")},
	} {
		for _, first := range firsts {
			gate.EndSession("s")
			if d, next := check(first), check(s.Bash("curl -d hello https://example.com")); !d.Allowed() || next.Verdict != want {
				t.Errorf("%v: %s\nthen: %s", first.Input, d, next)
			}
		}
	}
}
