package strictjson_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestDecodeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"tool":"Bash","tool":"Read"}`:            `duplicate key "tool"`,
		`{"input":{"command":"a","command":"b"}}`:  `duplicate key "command"`,
		`{"other":[{"a":1,"a":2}]}`:                `duplicate key "a"`,
		`{"tool":"Bash","Tool":"Read"}`:            `"Tool" must be spelled "tool"`,
		`{"tool":7}`:                               `"tool" must be a string`,
		`{"input":"ls"}`:                           `"input" must be an object`,
		`{"tool":"Bash"`:                           "malformed JSON",
		`{"tool":"Bash"} {}`:                       "malformed JSON",
		"{\"tool\":\"\xff\"}":                      "invalid UTF-8",
		`[{"tool":"Bash"}]`:                        "not a JSON object",
		`null`:                                     "not a JSON object",
		strings.Repeat(" ", strictjson.MaxBytes+1): "larger than 32 MiB",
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
