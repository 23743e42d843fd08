//go:build e2e

package agents_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// toolCall is one step of a model's script, in the agent's own vocabulary.
type toolCall struct {
	name string
	args object
}

// model plays a script: one tool call for each request, then a closing word.
type model struct {
	// turn renders a step, or the closing word for a nil call, as the events of one API.
	turn   func(id string, call *toolCall) []object
	script []toolCall

	mu       sync.Mutex
	requests []string
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, string(body))
	var call *toolCall
	// Side requests, such as one for a session's title, offer no tools.
	if len(m.script) > 0 && bytes.Contains(body, []byte(`"tools":[{`)) {
		call, m.script = &m.script[0], m.script[1:]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.turn(fmt.Sprintf("step_%d", len(m.requests)), call) {
		if name, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// saw reports whether text ever reached the model.
func (m *model) saw(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Contains(strings.Join(m.requests, "\n"), text)
}

func encode(value any) string {
	data, _ := json.Marshal(value) // maps of strings and numbers always encode
	return string(data)
}

func anthropicTurn(id string, call *toolCall) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(call.args)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "m", "content": []any{}, "usage": usage}
	return []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAITurn(id string, call *toolCall) []object {
	var item object
	switch {
	case call == nil:
		item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "done"}}}
	case call.args["input"] != nil:
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": call.args["input"]}
	default:
		item = object{"type": "function_call", "call_id": id, "name": call.name, "arguments": encode(call.args)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	}
}

func geminiTurn(id string, call *toolCall) []object {
	part := object{"text": "done"}
	if call != nil {
		part = object{"functionCall": object{"id": id, "name": call.name, "args": call.args}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}}
}

func chatTurn(id string, call *toolCall) []object {
	delta, finish := object{"role": "assistant", "content": "done"}, "stop"
	if call != nil {
		function := object{"name": call.name, "arguments": encode(call.args)}
		delta, finish = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": function}}}, "tool_calls"
	}
	return []object{{"id": id, "object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}}
}
