package effects

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/agent/tools"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"github.com/go-json-experiment/json/jsontext"
)

// maxShown is the longest string of an unknown meaning that Args shows. A longer one is taken for content.
const maxShown = 64 << 10

// isContent reports whether an argument of this name holds the contents of a file.
func isContent(key string) bool {
	key = strings.ToLower(key)
	if strings.HasSuffix(key, "content") || strings.HasSuffix(key, "contents") {
		return true
	}
	key = strings.ReplaceAll(key, "_", "")
	switch key {
	case "edits", "patch", "patchtext", "diff", "body", "text", "data", "blob", "base64", "filetext", "codeedit", "newsource", "replacement":
		return true
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(key, "old"), "new")
	return rest != key && (rest == "string" || rest == "str" || rest == "text")
}

// args encodes the call's input with sorted keys, and a digest in place of each file's contents.
// Two inputs that differ therefore encode differently.
func (n *analysis) args() (sdk.RawJSON, error) {
	return n.appendObject(make([]byte, 0, 256), n.call.Input, nil)
}

// appendObject and appendValue encode the argument that the keys in path lead to.
func (n *analysis) appendObject(out []byte, object map[string]any, path []string) (_ []byte, err error) {
	out = append(out, '{')
	keys := slices.AppendSeq(make([]string, 0, 8), maps.Keys(object))
	slices.Sort(keys)
	for i, key := range keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, key), ':')
		replaced, isShown := n.shown[key]
		switch {
		case isShown && len(path) == 0:
			out = appendString(out, replaced)
		case isContent(key):
			out, err = n.appendDigest(out, object[key], append(path, key))
		default:
			out, err = n.appendValue(out, object[key], append(path, key))
		}
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func (n *analysis) appendValue(out []byte, value any, path []string) (_ []byte, err error) {
	if len(path) > report.MaxDepth {
		return nil, fmt.Errorf("the arguments are nested more than %d levels deep", report.MaxDepth)
	}
	switch value := value.(type) {
	case string:
		if len(value) > maxShown {
			return n.appendDigest(out, value, path)
		}
		return appendString(out, text.HideDocuments(value)), nil
	case map[string]any:
		return n.appendObject(out, value, path)
	case []any:
		out = append(out, '[')
		for i, item := range value {
			if i > 0 {
				out = append(out, ',')
			}
			if out, err = n.appendValue(out, item, append(path, "["+strconv.Itoa(i)+"]")); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("an argument is not JSON: %w", err)
	}
	return append(out, encoded...), nil
}

func (n *analysis) appendDigest(out []byte, value any, path []string) ([]byte, error) {
	if tools.ClassOf(n.call.Tool) != tools.Edit {
		n.report.Unknown(sdk.Unknown{Kind: sdk.UnknownArgument, Text: strings.Join(path, ".")})
	}
	content, ok := value.(string)
	if !ok {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("an argument is not JSON: %w", err)
		}
		content = string(encoded)
	}
	return appendString(out, text.Digest(content)), nil
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // it reports invalid UTF-8, but replaces it
	return out
}

// contentsOf returns the new text among a tool's arguments.
func contentsOf(value any, depth int) string {
	var all []string
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if content, isText := inner.(string); isText && isContent(key) && !strings.HasPrefix(strings.ToLower(key), "old") {
				all = append(all, content)
			} else if depth < 3 {
				all = append(all, contentsOf(inner, depth+1))
			}
		}
	case []any:
		for _, inner := range value {
			all = append(all, contentsOf(inner, depth+1))
		}
	}
	return strings.Join(slices.DeleteFunc(all, func(content string) bool { return content == "" }), "\n")
}
