package strictjson

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errNoObject = errors.New("the message is not a JSON object")

var kindNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list",
	reflect.Map: "an object", reflect.Struct: "an object",
}

// explain words a decoding error for someone who wrote the JSON, not the Go.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(syntax, jsontext.ErrDuplicateName) {
			return fmt.Errorf("duplicate key %q", syntax.JSONPointer.LastToken())
		}
		return fmt.Errorf("malformed JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case semantic.JSONPointer == "":
		return errNoObject
	case semantic.Err != nil:
		return fmt.Errorf("%q: %w", semantic.JSONPointer.LastToken(), semantic.Err)
	case kindNames[semantic.GoType.Kind()] != "":
		return fmt.Errorf("%q must be %s", semantic.JSONPointer.LastToken(), kindNames[semantic.GoType.Kind()])
	}
	return err
}
