package mcp

import (
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxAdvisedBytes bounds a line from the server that is held in memory to have advice added.
const maxAdvisedBytes = 16 << 20

// advice holds, by request ID, the text to add to results that the server has yet to give.
type advice struct {
	mu   sync.Mutex
	owed map[string]string
}

func (a *advice) owe(id jsontext.Value, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.owed == nil || len(a.owed) >= maxWaiting { // a server need not answer
		a.owed = map[string]string{}
	}
	a.owed[idKey(id)] = text
}

func (a *advice) take(id jsontext.Value) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.owed, idKey(id))
	return a.owed[idKey(id)]
}

func (a *advice) isOwed() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.owed) > 0
}

// addTo returns a line from the server, with advice as a last item if it is a result that is owed some.
func (a *advice) addTo(line []byte) []byte {
	var response, result map[string]jsontext.Value
	if json.Unmarshal(line, &response) != nil || response["method"] != nil {
		return line
	}
	text := a.take(response["id"])
	if text == "" || json.Unmarshal(response["result"], &result) != nil {
		return line
	}
	key, item := "content", object{"type": "text", "text": text}
	if result["contents"] != nil {
		key, item = "contents", object{"uri": "elfhost:advice", "mimeType": "text/plain", "text": text}
	}
	var items []jsontext.Value
	if json.Unmarshal(result[key], &items) != nil {
		return line
	}
	result[key] = encode(append(items, encode(item)))
	response["result"] = encode(result)
	return append(encode(response), '\n')
}

// encode is for text and for values that were decoded from JSON, which always encode.
func encode(value any) jsontext.Value {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return data
}
