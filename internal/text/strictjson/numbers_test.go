package strictjson_test

import (
	stdjson "encoding/json"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

func TestExactNumbersSurviveBothEncoders(t *testing.T) {
	const text = `[1234567890123456789,{"a":[-9007199254740993,"1",null]},0.1234567890123456789,1e999,1e-999,999999999999999,2.5]`
	var value any
	if err := json.Unmarshal([]byte(text), &value, strictjson.ExactNumbers()); err != nil {
		t.Fatal(err)
	}
	old, _ := stdjson.Marshal(value)
	current, _ := json.Marshal(value)
	if string(old) != text || string(current) != text {
		t.Errorf("got %s and %s", old, current)
	}
	if short := value.([]any)[6]; short != 2.5 {
		t.Errorf("a short number became %#v", short)
	}
}
