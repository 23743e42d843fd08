package eval_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestContentsAndGit(t *testing.T) {
	const reset, npmrc = `{"tool":"Bash","input":{"command":"git reset --hard"},`, `{"tool":"Bash","input":{"command":"cat ~/.npmrc"},`
	report := run(t, builtin.FirewallRules, reset+`"git":"dirty","want":"stop"}
		`+reset+`"git":"clean","want":"pass"}
		`+reset+`"git":{"edits":["a/b.go"]},"want":"ask"}
		`+reset+`"git":{"untracked":["new.go"],"branch":"agent/x"},"files":["a","a/b",".gitignore"],"want":"pass"}
		`+reset+`"git":"dirty","workspace":"/srv/app","want":"ask"}
		`+npmrc+`"contents":{"~/.npmrc":"//registry.example/:_authToken=Xv93placeholder51Kd"},"want":"deny"}
		`+npmrc+`"contents":{"~/.npmrc":"fund=false"},"want":"pass"}
		{"tool":"Bash","input":{"command":"sh x.sh"},"contents":{"x.sh":"rm -rf ~/Documents"},"files":["~/Documents/a"],"want":"stop"}
		{"tool":"Bash","input":{"command":"ls"},"contents":{".elfhost.toml":"[[commands]]\nid='team.ls'\nmatch='ls'\nverdict='ask'\nreason='no'"},"want":"ask","rule":"team.ls"}
		{"tool":"Read","input":{"file_path":"/Users/a/.ssh/config"},"home":"/Users/a","want":"deny"}`)
	if report.Err() != nil {
		t.Errorf("got\n%s", report)
	}
}

func TestSequencesCarryLabels(t *testing.T) {
	// It labels a session's first call, and advises on the later ones.
	again := sdk.Answer{Findings: []sdk.Finding{{Verdict: sdk.Advise, Rule: "again"}}}
	wasm := wasmtest.FirewallIfElse("p", "1.0.0", "p-seen", again, sdk.Answer{Labels: []string{"p-seen"}})
	const ls = `{"tool":"Bash","input":{"command":"ls"}`
	cases := parse(t, `{"calls":[`+ls+`},`+ls+`,"want":"advise","rule":"again"}]}
		{"calls":[`+ls+`,"want":"pass"},`+ls+`}],"want":"pass"}
		`+ls+`,"session":"a","want":"pass"}
		`+ls+`,"want":"pass"}
		`+ls+`,"session":"a","want":"advise"}`)
	wasm, err := eval.Embed(wasm, cases)
	gatetest.Must(t, err)
	const want = "1 of 7 cases failed, first line 2.2 (Bash ls): want pass, got advise again"
	if _, err := eval.TestCarried(t.Context(), wasm, sandbox); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestMalformedCasesNameTheirLine(t *testing.T) {
	const call = `{"tool":"Read","input":{"file_path":"notes"}`
	for text, want := range map[string]string{
		call + `}`:                                                          `"want" must be`,
		call + `,"want":"pass","git":"messy"}`:                              `"git" must be`,
		call + `,"want":"pass","git":{"brunch":"a"}}`:                       `"git" must be`,
		call + `,"want":"pass","git":{"stashes":-1}}`:                       `"stashes"`,
		call + `,"want":"pass","git":{"edits":["../a"]}}`:                   `"../a" in "git"`,
		call + `,"want":"pass","contents":["a"]}`:                           `contents`,
		call + `,"want":"pass","home":"dev"}`:                               `absolute`,
		call + `,"want":"pass","calls":[` + call + `}]}`:                    `either "tool"`,
		call + `,"want":"pass","content":{"a":"b"}}`:                        `write "contents"`,
		call + `,"want":"ask","rules":"a"}`:                                 `write "rule"`,
		`{"calls":[` + call + `,"wnat":"ask"},` + call + `}],"want":"ask"}`: `call 1: there is no field "wnat"`,
		`{"calls":[],"want":"pass"}`:                                        `either "tool"`,
		`{"calls":[` + call + `}]}`:                                         `"want" must be`,
		`{"calls":[` + call + `},` + call + `,"want":"no"}]}`:               `call 2: "want" must be`,
		`{"calls":[` + call + `,"git":"clean"}],"want":"ask"}`:              `call 1: `,
		`{"calls":[` + call + `,"want":"ask"}],"want":"ask"}`:               `has its own`,
		`{"calls":[{"tool":"a","args":{"b":1}}],"want":"ask"}`:              `call 1: the tool's arguments`,
	} {
		if _, err := eval.Parse(strings.NewReader("\n" + text)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
	}
}
