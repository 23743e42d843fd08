package calls_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/calls"
)

func TestArgumentsOutsideTheInputAreRefused(t *testing.T) {
	for fields, culprit := range map[string]string{
		`,"arguments":{"path":".env"}`:              "arguments",
		`,"arguments":"{\"path\":\".env\"}"`:        "arguments",
		`,"input":null,"tool_input":{"path":"a"}`:   "tool_input",
		`,"input":{},"Args":["a"]`:                  "Args",
		`,"inptu":{"path":".env"}`:                  "inptu",
		`,"input ":{"path":".env"}`:                 "input ",
		`,"function":{"arguments":{"path":".env"}}`: "function",
		`,"id":"a","path":".env"`:                   "path",
		`,"files":[".env"]`:                         "files",

		``:                                     "",
		`,"arguments":{},"params":null`:        "",
		`,"input":{},"team":"infra"`:           "",
		`,"input":{"a":1},"arguments":{"a":1}`: "",
		`,"trace_id":"a","attempt":2`:          "",
		`,"id":"a","kind":"b","tags":["c"],"want":"pass","files":[".env"]`:                 "",
		`,"session":"a","mode":"plan","can_ask":true,"cwd":"/p","touches":[{"op":"read"}]`: "",
	} {
		var got error
		for _, err := range calls.Read(strings.NewReader(`{"tool":"fetch"`+fields+"}"), "/p") {
			got = err
		}
		if (got == nil) != (culprit == "") || (got != nil && !strings.Contains(got.Error(), `"`+culprit+`"`)) {
			t.Errorf("%s: got %v, want %q blamed", fields, got, culprit)
		}
	}
}
