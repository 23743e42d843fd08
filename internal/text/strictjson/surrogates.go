package strictjson

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// textKeys ends the names, without underscores, of the keys that hold a file's contents or prose.
const textKeys = `content contents text body oldstring newstring oldstr newstr newsource codeedit replacement
	description prompt instruction message title summary comment question query thought plan`

// maxKeyBytes bounds how much of a key is kept, to be matched and shown.
const maxKeyBytes = 80

// checkSurrogates refuses half of a surrogate pair, such as \ud83d, except in contents and prose.
// JavaScript leaves one wherever it cuts an emoji in two. Programs turn it into U+FFFD, "?" or a
// raw byte, so in a path or a command it could name another file than the one judged.
func checkSurrogates(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true))
	// keys holds the nearest key at each depth: a list's items stand under the list's key.
	keys := []jsontext.Value{nil}
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return nil // The end, or a fault that decoding reports.
			}
			keys = append(keys, keys[len(keys)-1])[:decoder.StackDepth()+1]
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		key := &keys[len(keys)-1]
		within, count := decoder.StackIndex(decoder.StackDepth())
		isKey := within == '{' && count%2 == 1
		if isKey {
			*key = value[:min(len(value), maxKeyBytes)].Clone()
		}
		if !value.IsValid() && (isKey || !holdsText(string(*key))) {
			return fmt.Errorf(`%s holds half of a surrogate pair (\ud800 to \udfff), which programs read in different ways; leave it out`, *key)
		}
	}
}

// holdsText takes a key in its quotes.
func holdsText(key string) bool {
	key = strings.ToLower(strings.ReplaceAll(key, "_", ""))
	for ending := range strings.FieldsSeq(textKeys) {
		if strings.HasSuffix(key, ending+`"`) {
			return true
		}
	}
	return false
}
