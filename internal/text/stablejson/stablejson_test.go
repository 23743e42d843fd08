package stablejson

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// What is stored and signed was first written by encoding/json.
func TestSpellingIsThatOfTheStandardLibrary(t *testing.T) {
	value := struct {
		None   []string
		NoMap  map[string]int
		Zero   int  `json:",omitempty"`
		False  bool `json:",omitempty"`
		Took   time.Duration
		At     time.Time
		Sorted map[string]any
		Text   string
	}{Took: time.Second, Sorted: map[string]any{"c": 1e21, "a": 0.5, "b": []byte("x"), "d": nil}, Text: "<a&b>\u2028\x01\"é"}
	want, _ := json.Marshal(value)
	if got, err := Marshal(value); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	var text string
	if got, err := Marshal("a\xff"); err != nil || json.Unmarshal(got, &text) != nil || text != "a\ufffd" {
		t.Errorf("invalid UTF-8 gave %s, %v", got, err)
	}
}

func TestARawLineKeepsItsBytes(t *testing.T) {
	const line = "{\"a\":\"<\u2028\\u0041\"}"
	var out bytes.Buffer
	if err := WriteLine(&out, jsontext.Value(line)); err != nil || out.String() != line+"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
