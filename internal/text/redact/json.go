package redact

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// position says where a string stands in a JSON document.
type position struct {
	// key is the latest key: the string itself, the key of which it is the value, or that of its list.
	key   string
	isKey bool
	// inList is set for an item of a list, and previous is the string value before it, in its list or object.
	inList   bool
	previous string
	// callerKeys is set below "args", "details" and "env", where the caller chooses the keys.
	callerKeys bool
}

// eachString calls edit on every string of valid JSON, and returns the JSON with the results in their
// place. Whatever does not change keeps its bytes, which decoding and encoding would not promise.
func eachString(encoded string, edit func(position, string) string) string {
	var out strings.Builder
	var at position
	copied, depth, callerDepth, afterColon := 0, 0, 0, false
	for i := 0; i < len(encoded); i++ {
		switch encoded[i] {
		case '{', '[':
			depth, afterColon, at.previous = depth+1, false, ""
		case '}', ']':
			depth, at.previous = depth-1, ""
		case ':', ',':
			afterColon = encoded[i] == ':'
		case '"':
			text, size := decodeString(encoded[i:])
			at.isKey = strings.HasPrefix(strings.TrimLeft(encoded[i+size:], " \t\r\n"), ":")
			at.inList = !at.isKey && !afterColon
			if at.isKey {
				at.key, at.callerKeys = text, at.callerKeys && depth > callerDepth
				if !at.callerKeys && (text == "args" || text == "details" || text == "env") {
					at.callerKeys, callerDepth = true, depth
				}
			}
			if edited := edit(at, text); edited != text {
				out.WriteString(encoded[copied:i])
				out.WriteString(Encode(edited))
				copied = i + size
			}
			if i += size - 1; !at.isKey {
				at.previous = text
			}
		}
	}
	if copied == 0 {
		return encoded
	}
	out.WriteString(encoded[copied:])
	return out.String()
}

// decodeString returns the string that encoded begins with, and how many bytes it takes there.
func decodeString(encoded string) (text string, size int) {
	escaped := false
	for size = 1; size < len(encoded); size++ {
		switch encoded[size] {
		case '\\':
			escaped = true
			size++
		case '"':
			if !escaped {
				return encoded[1:size], size + 1
			}
			decoded, _ := jsontext.AppendUnquote(nil, encoded[:size+1]) // What is not UTF-8 becomes U+FFFD.
			return string(decoded), size + 1
		}
	}
	return "", len(encoded)
}

// Encode returns value as JSON on one line, for a [Masker], or "" if it cannot be written so.
// It spells a value as stored audit records do, since queries search those as text.
func Encode(value any) string {
	encoded, err := json.Marshal(value, json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		jsontext.EscapeForJS(true), jsontext.PreserveRawStrings(true), Lenient())
	if err != nil {
		return ""
	}
	return string(encoded)
}

// Decode reads what [Encode] or a [Masker] wrote, and keeps large numbers exact.
func Decode[T any](encoded string) (value T) {
	_ = json.Unmarshal([]byte(encoded), &value, Lenient(), strictjson.ExactNumbers()) // It is our own JSON.
	return value
}

// Lenient is the JSON option for masked documents. A file's name need not be UTF-8, and two keys
// that differed only in a masked token have become one.
func Lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
