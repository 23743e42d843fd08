package mcp

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/strictjson"
)

const (
	methodInitialize  = "initialize"
	methodCall        = "tools/call"
	methodRead        = "resources/read"
	methodList        = "resources/directory/read"
	methodUnsubscribe = "resources/unsubscribe"
	methodCancel      = "notifications/cancelled"
)

// JSON-RPC error codes.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	// codeDenied is our own, and so outside the range that JSON-RPC reserves.
	codeDenied = 403
)

// message is one line from the client. What the server gets is always line itself.
type message struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params jsontext.Value `json:"params"`
	Result jsontext.Value `json:"result"`
	line   []byte
}

// parse refuses any line in which the server might find another message than we do.
func parse(line []byte) (*message, error) {
	if bytes.HasPrefix(line, []byte("[")) {
		return nil, errors.New("batches are not supported; send one message a line")
	}
	// To JSON this is white space, but Python's readers end a line at it.
	if bytes.ContainsRune(line, '\r') {
		return nil, errors.New("there is a carriage return inside the line")
	}
	m := &message{line: line}
	return m, strictjson.Decode(line, m)
}

// is ignores case, in case a server does.
func (m *message) is(method string) bool { return strings.EqualFold(m.Method, method) }

func (m *message) isRequest() bool { return m.Method != "" && idKey(m.ID) != "" }

// cancelled returns the ID of the request that m cancels, if it does.
func (m *message) cancelled() jsontext.Value {
	var params struct {
		RequestID jsontext.Value `json:"requestId"`
	}
	if !m.is(methodCancel) || json.Unmarshal(m.Params, &params) != nil {
		return nil
	}
	return params.RequestID
}

// idKey is the same for every spelling of one ID, and empty for what is no ID.
func idKey(id jsontext.Value) string {
	if kind := id.Kind(); kind != '"' && kind != '0' {
		return ""
	}
	canonical := id.Clone()
	_ = canonical.Canonicalize(jsontext.CanonicalizeRawInts(false)) // id has been decoded once already
	return string(canonical)
}

// refusal is the error for a line that parse refused. It has the request's ID if one can be made
// out, so that the client does not wait for ever. The ID in a response is the server's, and is not used.
func refusal(line []byte, cause error) object {
	var m message
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if !jsontext.Value(line).IsValid(lenient) {
		return failure(nil, codeParse, cause)
	}
	if json.Unmarshal(line, &m, lenient) != nil || m.Method == "" || idKey(m.ID) == "" || !m.ID.IsValid() {
		m.ID = nil
	}
	return failure(m.ID, codeInvalidRequest, cause)
}

type object = map[string]any

func failure(id jsontext.Value, code int, cause error) object {
	return errorAnswer(id, code, "elfhost refused the message: "+cause.Error())
}

// errorAnswer leaves out an ID that is not known. MCP, unlike JSON-RPC, forbids a null one.
func errorAnswer(id jsontext.Value, code int, text string) object {
	answer := object{"error": object{"code": code, "message": text}}
	if id != nil {
		answer["id"] = id
	}
	return answer
}

// denial answers a request that may not run, in a shape that both protocol generations read.
func denial(m *request, reason string) object {
	// Other results have no place for a reason: clients drop that of a failed task, and an empty
	// listing would pass for the folder's.
	if m.task || !m.is(methodCall) && !m.is(methodRead) {
		return errorAnswer(m.ID, codeDenied, reason)
	}
	result := object{"resultType": "complete", "isError": true, "content": []object{{"type": "text", "text": reason}}}
	if m.is(methodRead) {
		// A strict client needs contents and knows no isError here. The text has an address of its
		// own and may not be cached, so that it does not pass for the resource.
		result["contents"] = []object{{"uri": "elfhost:denied", "mimeType": "text/plain", "text": reason}}
		result["ttlMs"], result["cacheScope"] = 0, "private"
	}
	return object{"id": m.ID, "result": result}
}

// progress is the nth sign of life for a waiting request. Values must rise, and the server's own
// come later, so ours stay next to zero.
func progress(token jsontext.Value, n int) object {
	params := object{"progressToken": token, "progress": float64(n) / 1e6, "message": "waiting for elfhost's decision"}
	return object{"method": "notifications/progress", "params": params}
}
