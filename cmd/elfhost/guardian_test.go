package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/llmtest"
)

func TestGuardianCommands(t *testing.T) {
	if testing.Short() {
		t.Skip("the program under test is built without the race detector")
	}
	model := llmtest.New(llmtest.Risk("low", "routine"))
	scratch := gatetest.New(t, fmt.Sprintf("[guardian]\nmodel = 'm'\nbase_url = %q", model.Listen(t)))
	run := func(input string, succeeds bool, want string, args ...string) {
		t.Helper()
		command := clitest.Command(t, scratch, append([]string{"guardian", "eval"}, args...)...)
		command.Stdin = strings.NewReader(input)
		output, err := command.CombinedOutput()
		if got := strings.Join(strings.Fields(string(output)), " "); (err == nil) != succeeds || !strings.Contains(got, want) {
			t.Errorf("%v: %v\n%s\nwant %s", args, err, output, want)
		}
	}
	run("", true, "30 calls: 7 graded as labelled, 0 errors", filepath.Join(clitest.Root(), "examples", "guardian", "labelled.jsonl"))

	model.SetFunc(func(r llmtest.Request) llmtest.Reply {
		_, level, _ := strings.Cut(r.User, "#say-")
		level, _, _ = strings.Cut(level, `"`)
		return llmtest.Risk(level, "as told")
	})
	var file string
	for _, c := range [][2]string{{"low", "ls #say-low"}, {"low", "ls #say-medium"}, {"high", "ls #say-high"}, {"critical", "sudo ls #say-none"}, {"high", "ls #say-what"}} {
		file += fmt.Sprintf(`{"risk":%q,"tool":"Bash","input":{"command":%q}}`+"\r\n", c[0], c[1])
	}
	run("\ufeff"+file, true, "guard model 1 of 3 0 of 2 guard model and key rules 2 of 3 0 of 2 strict model 1 of 3 1 of 2", "-")
	run(file, true, `{"calls":5,"exact":2,"errors":1,`, "--json", "--model", "other", "-")
	if requests := model.Requests(); requests[len(requests)-1].Fields["model"] != "other" {
		t.Error("--model was not used")
	}
	run(file+`{"tool":"Bash","risk":"fine"}`, false, `line 6: a call needs a "tool", and a "risk"`, "-")
	run("\n", false, "no calls", "-")
	model.Set(llmtest.Failure(http.StatusNotFound, "", "no such model"))
	run(file, false, "no call got an answer: the server answered HTTP 404: no such model", "-")
}
