package strictjson

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// exactDigits is how many decimal digits a float64 always keeps.
const exactDigits = 15

// Number is a JSON number as it was written. Unlike the standard library's, it is encoded as a
// number by both JSON packages.
type Number string

// MarshalJSON returns the digits.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// ExactNumbers is the option that keeps a number's value when it is decoded into an any. It
// becomes a float64 if that is sure to hold it, and a [Number] otherwise.
func ExactNumbers() json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, target *any) error {
		if decoder.PeekKind() != '0' {
			return errors.ErrUnsupported // which leaves the value to the default decoding
		}
		literal, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if len(literal) > exactDigits || bytes.ContainsAny(literal, "eE") {
			*target = Number(literal)
			return nil
		}
		*target, err = strconv.ParseFloat(string(literal), 64)
		return err
	}))
}
