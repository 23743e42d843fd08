// Package stablejson writes the JSON that is stored, signed or promised to callers, whose spelling must
// not change: keys are sorted, a nil list is null, omitempty drops zeros, and invalid UTF-8 becomes U+FFFD.
package stablejson

import (
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Marshal encodes a value, with <, > and & escaped unless an option says otherwise.
func Marshal(value any, options ...json.Options) ([]byte, error) {
	return json.Marshal(value, jsonv1.DefaultOptionsV1(), json.JoinOptions(options...))
}

// WriteLine writes a value, with no HTML escaped, and a newline. A [jsontext.Value] is written as it
// is, since an audit record is hashed as it is spelled.
func WriteLine(w io.Writer, value any) (err error) {
	line, isRaw := value.(jsontext.Value)
	if !isRaw {
		line, err = Marshal(value, jsontext.EscapeForHTML(false))
	}
	if err == nil {
		_, err = w.Write(append(slices.Clip(line), '\n'))
	}
	return err
}
