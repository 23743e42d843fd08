package mcp

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/lazy"
)

// mirrored knows the arguments that each tool wants repeated in headers. Since 2026-07-28 a server
// refuses a call without them, and a client on standard input cannot send them.
type mirrored struct{ schemas sync.Map }

// learn takes in a result of tools/list.
func (h *mirrored) learn(result jsontext.Value) {
	var list struct {
		Tools []struct {
			Name   string `json:"name"`
			Schema object `json:"inputSchema"`
		} `json:"tools"`
	}
	_ = json.Unmarshal(result, &list)
	for _, tool := range list.Tools {
		h.schemas.Store(tool.Name, tool.Schema)
	}
}

func (h *mirrored) add(headers http.Header, m *message) {
	var params object
	if m.is(methodCall) && json.Unmarshal(m.Params, &params) == nil {
		schema, _ := h.schemas.Load(fmt.Sprint(params["name"]))
		mirror(headers, schema, params["arguments"])
	}
}

var plainValue = lazy.Regexp(`^([!-~]([ -~]*[!-~])?)?$`)

func mirror(headers http.Header, schema, value any) {
	described, _ := schema.(object)
	text := ""
	switch value := value.(type) {
	case object:
		properties, _ := described["properties"].(object)
		for name, property := range properties {
			mirror(headers, property, value[name])
		}
		return
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	case string, bool:
		text = fmt.Sprint(value)
	default:
		return
	}
	if name, ok := described["x-mcp-header"].(string); ok {
		if !plainValue().MatchString(text) || strings.HasPrefix(text, "=?base64?") {
			text = "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
		}
		headers.Set("Mcp-Param-"+name, text)
	}
}
