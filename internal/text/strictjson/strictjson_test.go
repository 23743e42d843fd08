package strictjson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestDecodeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"tool":"Bash","tool":"Read"}`:                  `duplicate key "tool"`,
		`{"input":{"command":"a","command":"b"}}`:        `duplicate key "command"`,
		`{"other":[{"a":1,"a":2}]}`:                      `duplicate key "a"`,
		`{"tool":"Bash","Tool":"Read"}`:                  `"Tool" must be spelled "tool"`,
		`{"tool":7}`:                                     `"tool" must be a string`,
		`{"input":"ls"}`:                                 `"input" must be an object`,
		`{"tool":"Bash"`:                                 "malformed JSON",
		`{"tool":"Bash"} {}`:                             "malformed JSON",
		"{\"tool\":\"\xff\"}":                            "invalid UTF-8",
		`[{"tool":"Bash"}]`:                              "not a JSON object",
		`{"input":{"file_path":".en\ud800"}}`:            `"file_path" holds half of a surrogate pair`,
		`{"input":{"text":"\ud800","paths":["\udcc3"]}}`: `"paths" holds half`,
		`{"input":{"text":{"command":"\ud800"}}}`:        `"command" holds half`,
		`{"input":{"\ud800text":"a"}}`:                   "holds half",
		`{"input":{"text":"\ud800","text":"a"}}`:         `duplicate key "text"`,
		`{"input":{"text":"\ud800"}} {"a":"b"}`:          "malformed JSON",
		"{\"input\":{\"text\":\"\xff\"}}":                "invalid UTF-8",
		`null`:                                           "not a JSON object",
		strings.Repeat(" ", strictjson.MaxBytes+1):       "larger than 32 MiB",
	} {
		if err := strictjson.Decode([]byte(text), new(sdk.Call)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestDecodeIgnoresUnknownKeys(t *testing.T) {
	var call sdk.Call
	err := strictjson.Decode([]byte(`{"id":1,"tool":"Bash","input":{"command":"ls"}}`), &call)
	if err != nil || call.Tool != "Bash" || call.Input["command"] != "ls" {
		t.Errorf("got %+v, %v", call, err)
	}
}

func TestHalfASurrogatePairInContentsIsAReplacementCharacter(t *testing.T) {
	var call sdk.Call
	text := `{"input":{"content":"a\ud83d\ud83d\ude00\udc00","edits":[{"newText":"\ud83d"}],"body":["\ud83d"],"path":"\ud83d\ude00"}}`
	err := strictjson.Decode([]byte(text), &call)
	want := "map[body:[\ufffd] content:a\ufffd😀\ufffd edits:[map[newText:\ufffd]] path:😀]"
	if got := fmt.Sprint(call.Input); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
