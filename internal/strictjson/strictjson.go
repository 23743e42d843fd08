// Package strictjson decodes JSON that another program will read too, and refuses whatever two
// readers could take differently.
package strictjson

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxBytes bounds one call, hook payload or protocol message. A Write can carry megabytes.
const MaxBytes = 32 << 20

// Decode reads one JSON object into the struct that target points to. It refuses invalid UTF-8,
// duplicate keys at any depth, and a key that is one of the struct's in another letter case.
// Other unknown keys are ignored.
func Decode(data []byte, target any) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("the message is larger than %d MiB", MaxBytes>>20)
	}
	var members map[string]skipped
	if err := json.Unmarshal(data, &members); err != nil {
		return explain(err)
	}
	if members == nil {
		return errNoObject
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(target).Elem()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for key := range members {
			if key != name && strings.EqualFold(key, name) {
				return fmt.Errorf("the key %q must be spelled %q", key, name)
			}
		}
	}
	return explain(json.Unmarshal(data, target))
}

// skipped is a value that is checked and not kept.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(decoder *jsontext.Decoder) error { return decoder.SkipValue() }
