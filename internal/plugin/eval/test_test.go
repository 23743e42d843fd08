package eval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const readNotes = `{"tool":"Read","input":{"file_path":"notes"},`

func parse(t *testing.T, text string) []eval.Case {
	t.Helper()
	cases, err := eval.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func run(t *testing.T, wasm []byte, cases string) eval.Report {
	t.Helper()
	report, err := eval.Test(t.Context(), wasm, parse(t, cases), host.Options{
		CacheDir: wasmtest.CacheDir(),
		Settings: func(string) map[string]string { return map[string]string{"deny": `["*"]`} }, // must not reach the cases
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestReport(t *testing.T) {
	wasm := wasmtest.Module(`{"abi":1,"kind":"firewall","name":"p","version":"1.0.0","rules":[{"id":"a"},{"id":"b"},{"id":"idle"}]}`,
		"check", `{"findings":[{"verdict":"ask","rule":"a"},{"verdict":"deny","rule":"b"}]}`)
	report := run(t, wasm, readNotes+`"want":"deny","rule":"a"}

		{"id":"bell\u0007","tool":"Bash","input":{"command":"ls"},"want":"pass"}
		`+readNotes+`"want":"deny","rule":"idle"}`)
	const want = `      LINE  EXPECTED   ACTUAL    CASE
ok    1     deny a     deny b,a  Read notes
FAIL  3     pass       deny b,a  bell\a: Bash ls
FAIL  4     deny idle  deny b,a  Read notes
Declared rules that no case fired: idle
1 of 3 cases passed
`
	if got := report.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := fmt.Sprint(report.Err()); got != `2 of 3 cases failed, first line 3 (bell\a: Bash ls): want pass, got deny b,a` {
		t.Errorf("error = %s", got)
	}
}

func TestAFailureIsNoDenial(t *testing.T) {
	for _, wasm := range [][]byte{wasmtest.Trapping("p"), wasmtest.Parser("p", sdk.ReplyDeny)} {
		if report := run(t, wasm, readNotes+`"want":"deny"}`); report.Err() == nil {
			t.Errorf("passed:\n%s", report)
		}
	}
}

func TestReplies(t *testing.T) {
	report := run(t, wasmtest.Parser("p", sdk.ReplyNone), `{"text":"","want":"none"}`+"\n"+`{"text":"y","want":"allow"}`)
	if misses := report.Misses(); len(misses) != 1 || misses[0].Line != 2 {
		t.Errorf("got\n%s", report)
	}
}

func TestCasesBringTheirOwnWorld(t *testing.T) {
	report := run(t, builtin.FirewallRules, readNotes+`"want":"pass"}
		`+readNotes+`"settings":{"deny":["notes"]},"want":"deny","rule":"config.deny"}
		`+readNotes+`"cwd":"~/.aws","want":"deny","rule":"secret.cloud"}
		`+readNotes+`"symlinks":{"notes":"~/.ssh/key"},"want":"deny","rule":"secret.ssh"}
		{"tool":"Bash","input":{"command":"cat .e*"},"files":[".env"],"want":"deny"}
		{"tool":"Bash","input":{"command":"rm -rf .env"},"files":[".env/"],"want":"pass"}
		{"tool":"Grep","input":{"pattern":"a"},"files":[".gitignore","a/b/id_rsa"],"want":"deny","rule":"secret.private-key"}
		{"tool":"Bash","input":{"command":"grep -R a ."},"files":["/srv/.env"],"symlinks":{"a/srv":"/srv"},"want":"deny"}
		{"tool":"Bash","input":{"command":"grep -r a ."},"files":["a/b.go"],"want":"pass"}`)
	if report.Err() != nil {
		t.Errorf("got\n%s", report)
	}
}

func TestCasesLeaveTheRealDiskAlone(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/.env", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	report := run(t, builtin.FirewallRules,
		fmt.Sprintf(`{"tool":"Bash","input":{"command":"grep -r a .; cat .*v"},"cwd":%q,"files":[%q],"want":"pass"}`, dir, dir+"/made"))
	if _, err := os.Stat(dir + "/made"); err == nil || report.Err() != nil {
		t.Errorf("the case's file: %v, report:\n%s", err, report)
	}
}

func TestSettingsAreBounded(t *testing.T) {
	var cases strings.Builder
	for i := range eval.MaxSettings + 1 {
		fmt.Fprintf(&cases, readNotes+`"settings":{"n":%d},"want":"pass"}`+"\n", i)
	}
	misses := run(t, wasmtest.Firewall("p", "1.0.0"), cases.String()).Misses()
	if len(misses) != 1 || !strings.Contains(misses[0].Outcome(), "different settings") {
		t.Errorf("misses = %+v", misses)
	}
}

func TestAModuleCarriesItsCases(t *testing.T) {
	wasm := wasmtest.Firewall("p", "1.0.0")
	if cases, err := eval.Carried(wasm); len(cases) != 0 || err != nil {
		t.Errorf("a bare module has cases %v, error %v", cases, err)
	}
	want := parse(t, "\ufeff"+readNotes+`"files":["a"],"want":"pass","source":"ignored"}`+"\r\n"+`{"text":"","want":"none"}`)
	wasm, err := eval.Embed(wasm, want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := eval.Carried(wasm); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestBadCases(t *testing.T) {
	const good = `{"text":"y","want":"none"}` + "\n"
	sized := func(n int) string { return `{"want":"none","text":"` + strings.Repeat("a", n-25) + `"}` }
	parse(t, strings.Repeat(good, eval.MaxCases-1)+sized(eval.MaxCaseBytes))
	withFile := func(n int) string { return readNotes + `"want":"pass","files":["` + strings.Repeat("a", n) + `"]}` }
	parse(t, withFile(eval.MaxPathBytes))
	for text, want := range map[string]string{
		withFile(eval.MaxPathBytes + 1):            "longer than 512",
		good + `{"text":`:                          "line 2",
		`{"want":"pass"}`:                          `either "tool"`,
		readNotes + `"want":"allow"}`:              "pass, advise, ask, deny, stop",
		`{"text":"y","want":"pass"}`:               "allow, deny, always, none",
		readNotes + `"want":"pass","rule":"a"}`:    `"rule" only`,
		readNotes + `"want":"pass","want":"deny"}`: "line 1",
		sized(eval.MaxCaseBytes + 1):               "line 1",
		strings.Repeat(good, eval.MaxCases+1):      "more than 10000",
	} {
		if _, err := eval.Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: error %v, want %q", text, err, want)
		}
	}
}

func TestConform(t *testing.T) {
	stop := sdk.Finding{Verdict: sdk.Deny, Rule: "r"}
	for _, c := range []struct {
		wasm []byte
		want string
	}{
		{builtin.FirewallRules, "<nil>"},
		{builtin.ReplyParser, "<nil>"},
		{wasmtest.FirewallIf("p", "1.0.0", `"write"`, stop), `an unknown kind of access is a write: got [], want ["deny r"]`},
		{wasmtest.FirewallIf("p", "1.0.0", "infra/prod", stop), "escapes are decoded"},
		{wasmtest.Trapping("p"), "a call with no effects"},
		{wasmtest.Parser("p", sdk.ReplyAllow), "an empty message: got allow"},
	} {
		p, err := host.Load(t.Context(), c.wasm, host.Options{CacheDir: wasmtest.CacheDir()})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(eval.Conform(t.Context(), p)); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestACaseWithItsArgumentsOutsideTheInputIsRefused(t *testing.T) {
	_, err := eval.Parse(strings.NewReader(`{"tool":"fetch","want":"pass","note":"takes none"}
		{"text":"yes","want":"allow","language":"en"}
		{"tool":"fetch","arguments":{"path":".env"},"want":"pass"}`))
	if err == nil || !strings.Contains(err.Error(), `line 3: the tool's arguments must be in "input"`) {
		t.Errorf("got %v", err)
	}
}

var sandbox = host.Options{CacheDir: wasmtest.CacheDir()}
