// Package stablejson writes the JSON that is stored, signed or promised to callers, whose spelling must
// not change: keys are sorted, a nil list is null, omitempty drops zeros, and invalid UTF-8 becomes U+FFFD.
package stablejson

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Marshal encodes a value, with <, > and & escaped unless an option says otherwise.
func Marshal(value any, options ...json.Options) ([]byte, error) {
	return json.Marshal(value, jsonv1.DefaultOptionsV1(), json.JoinOptions(options...))
}

// WriteLine writes a value and a newline. It escapes no HTML, so an audit record keeps the bytes that were hashed.
func WriteLine(w io.Writer, value any) error {
	line, err := Marshal(value, jsontext.EscapeForHTML(false))
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}
