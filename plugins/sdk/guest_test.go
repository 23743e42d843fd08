package sdk

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func noSettings(string) string { return "" }

// filled returns a T with every field set, so that a field that the codec forgets fails a test.
func filled[T any](text string) (v T) {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Interface().(type) {
		case RawJSON:
			v.SetBytes([]byte(`{"a":["}",1]}`))
			return
		case map[string]string:
			v.Set(reflect.ValueOf(map[string]string{text: text}))
			return
		case map[string][]string:
			v.Set(reflect.ValueOf(map[string][]string{text: {text}}))
			return
		case map[string]Op:
			v.Set(reflect.ValueOf(map[string]Op{text: Write}))
			return
		}
		switch v.Kind() {
		case reflect.String:
			v.SetString(text)
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Int:
			v.SetInt(ABI)
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			fill(v.Index(0))
			fill(v.Index(1))
		case reflect.Struct:
			for i := range v.NumField() {
				if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("json") != "-" {
					fill(v.Field(i))
				}
			}
		}
	}
	fill(reflect.ValueOf(&v).Elem())
	return v
}

// FuzzCodec holds the codec to what encoding/json makes of the types' tags.
func FuzzCodec(f *testing.F) {
	for _, text := range []string{"plain", `a"b\`, `\\"]}`, "\x00\n\x7f<\u2028", "确认😀"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || !utf8.ValidString(text) {
			t.Skip()
		}
		effects, findings, want := filled[Effects](text), filled[[]Finding](text), filled[Description](text)
		want.Kind = KindFirewall
		Serve(Plugin{Name: text, Version: text, Rules: want.Rules, Watch: want.Watch, Links: want.Links, Hidden: want.Hidden, Programs: want.Programs, Facts: want.Facts,
			Check: func(e *Effects) []Finding {
				if !reflect.DeepEqual(*e, effects) {
					t.Errorf("decoded %+v, want %+v", *e, effects)
				}
				return findings
			}})
		if got := call[struct{ Findings []Finding }](t, served.check, effects); !reflect.DeepEqual(got.Findings, findings) {
			t.Errorf("answered %+v, want %+v", got, findings)
		}
		if got := call[Description](t, served.describe, nil); !reflect.DeepEqual(got, want) {
			t.Errorf("described %+v, want %+v", got, want)
		}
		Serve(Plugin{ParseReply: func(text string) Reply { return Reply(text) }})
		if got := call[struct{ Reply string }](t, served.parseReply, map[string]string{"text": text}); got.Reply != text {
			t.Errorf("replied %q, want %q", got.Reply, text)
		}
	})
}

func call[T any](t *testing.T, export func(Settings, []byte) ([]byte, error), input any) (output T) {
	t.Helper()
	data, err := json.Marshal(input)
	if err == nil {
		data, err = export(noSettings, data)
	}
	if err == nil {
		err = json.Unmarshal(data, &output)
	}
	if err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return output
}

func TestCheckInput(t *testing.T) {
	Serve(Plugin{Check: func(*Effects) []Finding { return nil }})
	for input, readable := range map[string]bool{
		`{}`: true,
		`{ "accesses" : null, "later": {"accesses": 7}, "commands": [ {"later": [1]} ] }`: true,
		``: false, `[]`: false, `{"accesses":[{"path":7}]}`: false, `{"accesses":{}}`: false, `{"tool":"Ba`: false,
	} {
		output, err := served.check(noSettings, []byte(input))
		if (string(output) == `{"findings":[]}`) != readable || (err == nil) != readable {
			t.Errorf("%s: output %s, error %v", input, output, err)
		}
	}
}

func TestConfigure(t *testing.T) {
	Serve(Plugin{Configure: func(p *Plugin, s Settings) (err error) {
		p.Check = func(*Effects) []Finding { return nil }
		p.Watch, err = s.List("watch")
		return err
	}})
	for setting, want := range map[string]string{
		``: `"watch":[]`, ` ["a", "b\n"] `: `"watch":["a","b\n"]`,
		`a`: `setting "watch" must be a list`, `"a"`: `must be a list`, `[1]`: `must be a list`, `["a"`: `must be a list`,
	} {
		output, err := served.describe(func(string) string { return setting }, nil)
		if got := errors.Join(errors.New(string(output)), err).Error(); !strings.Contains(got, want) {
			t.Errorf("setting %q gave %s, want %s", setting, got, want)
		}
	}
	Serve(Plugin{Name: "idle"})
	if _, err := served.describe(noSettings, nil); err == nil {
		t.Error("a plugin with no job described itself")
	}
}

func TestArg(t *testing.T) {
	e := Effects{Args: RawJSON(`{"sql":"a\nb","rows":[{"id":7}]}`)}
	got := []string{e.Arg("sql"), e.Arg("rows", "[0]", "id"), e.Arg("rows"), e.Arg("id")}
	if want := []string{"a\nb", "7", `[{"id":7}]`, ""}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongSubjectsAreCut(t *testing.T) {
	whole := strings.Repeat("a", maxSubject)
	if got := (Rule{Reason: "no"}).About(whole).Reason; got != whole+": no" {
		t.Errorf("reason = %q", got)
	}
	if got := (Rule{Reason: "no"}).At(whole[1:] + "é"); got.Reason != whole[1:]+"...: no" || got.Path != whole[1:]+"é" {
		t.Errorf("finding = %+v", got)
	}
}

func TestARuleOnAHashedArgumentAsks(t *testing.T) {
	effects := Effects{Args: RawJSON(`{"to":"a","data":"[sha256:00, 9 bytes]"}`), Unknowns: []Unknown{{Kind: UnknownArgument, Text: "data"}}}
	for key, want := range map[string]int{"to": 0, "dat": 0, "data": 1, "data.inner": 1} {
		Serve(Plugin{Check: func(e *Effects) []Finding {
			e.Arg(strings.Split(key, ".")...)
			return nil
		}})
		if got := call[struct{ Findings []Finding }](t, served.check, effects).Findings; len(got) != want || want == 1 && got[0].Verdict != Ask {
			t.Errorf("%s: %+v", key, got)
		}
	}
}
