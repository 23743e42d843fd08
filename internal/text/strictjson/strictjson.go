// Package strictjson decodes JSON that another program will read too, and refuses whatever two
// readers could take differently.
package strictjson

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxBytes bounds one call, hook payload or protocol message. A Write can carry megabytes.
const MaxBytes = 32 << 20

// Decode reads one JSON object into the struct or map that target points to. It refuses invalid
// UTF-8, duplicate keys at any depth, and a key that is one of the struct's in another letter case.
// Other unknown keys are ignored. Half of a surrogate pair reads as U+FFFD in contents and prose,
// and is refused anywhere else.
func Decode(data []byte, target any) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("the message is larger than %d MiB", MaxBytes>>20)
	}
	var members map[string]skipped
	var options []json.Options
	err := json.Unmarshal(data, &members)
	if err != nil && utf8.Valid(data) {
		if err := checkSurrogates(data); err != nil {
			return err
		}
		members, options = nil, append(options, jsontext.AllowInvalidUTF8(true))
		err = json.Unmarshal(data, &members, options...)
	}
	if err != nil {
		return explain(err)
	}
	if members == nil {
		return errNoObject
	}
	if err := checkSpelling(members, reflect.TypeOf(target).Elem()); err != nil {
		return err
	}
	return explain(json.Unmarshal(data, target, append(options, ExactNumbers())...))
}

func checkSpelling(members map[string]skipped, target reflect.Type) error {
	if target.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(target) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for key := range members {
			if key != name && strings.EqualFold(key, name) {
				return fmt.Errorf("the key %q must be spelled %q", key, name)
			}
		}
	}
	return nil
}

// skipped is a value that is checked and not kept.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }
