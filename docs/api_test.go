package docs_test

import (
	"context"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// noPerson makes a call that waits for a person fail the test soon.
const noPerson = "permission.timeout = '1s'"

func matches(t *testing.T, file, pattern string) [][]string {
	t.Helper()
	text, err := os.ReadFile(file)
	gatetest.Must(t, err)
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1)
	if len(found) == 0 {
		t.Fatalf("%s has nothing like %s", file, pattern)
	}
	return found
}

// goExample holds the lines that the page shows.
func goExample(ctx context.Context, gate *elfhost.Gate, command, project, id string) string {
	call := elfhost.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: project}
	request := elfhost.Request{Call: call, Session: id, Mode: permission.BypassPermissions}
	if decision := gate.Check(ctx, request); !decision.Allowed() {
		return decision.String() // for the agent to read
	}
	return ""
}

func TestTheGoExampleNeedsNoPerson(t *testing.T) {
	for line := range strings.Lines(matches(t, "api.md", "(?s)\n(call := .*?)```")[0][1]) {
		matches(t, "api_test.go", regexp.QuoteMeta(line))
	}
	scratch := gatetest.New(t, noPerson)
	gate, err := elfhost.Open(t.Context(), elfhost.Options{Dir: string(scratch.Dir), Home: scratch.Home})
	gatetest.Must(t, err)
	defer func() { _ = gate.Close() }()
	if denial := goExample(t.Context(), gate, "ls", scratch.Workspace, "a"); denial != "" {
		t.Error(denial)
	}
}

func TestTheHTTPExamplesGetTheAnswersShown(t *testing.T) {
	d := daemontest.Start(t, noPerson)
	for _, example := range matches(t, "api.md", `-d '(.*)'\n\{"verdict":"(\w+)"`) {
		for body, want := range map[string]string{example[1]: example[2], strings.Replace(example[1], "cat .env", "ls", 1): "pass"} {
			var decision elfhost.Decision
			if err := d.Client.Do(t.Context(), http.MethodPost, "/v1/check", []byte(body), &decision); string(decision.Verdict) != want {
				t.Errorf("%s: got %+v, %v", body, decision, err)
			}
		}
	}
}
