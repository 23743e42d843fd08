package hook

import (
	"bytes"
	"iter"
	"strings"
)

// eventName returns a payload's event in lower case. A model can put any text in a tool call, but
// cannot add a member at the top. One that is named twice has no name, and is left to the daemon.
func eventName(payload []byte) (event string) {
	for name, value := range members(payload) {
		if name != `"hook_event_name"` {
			continue
		} else if event != "" {
			return ""
		}
		event = strings.ToLower(string(value))
	}
	return strings.Trim(event, `"`)
}

// report cuts the payload that follows a call down to what identifies the call. The tool's result
// may be huge or secret, and goes no further.
func report(payload []byte) (short []byte, hasID bool) {
	var kept []string
	var input []byte
	for name, value := range members(payload) {
		switch strings.Trim(name, `"`) {
		case "tool_input":
			input = value
		case "tool_use_id":
			hasID = true
			fallthrough
		case "hook_event_name", "session_id", "tool_name", "conversation_id", "cursor_version", "permission_mode", "timestamp":
			kept = append(kept, name+":"+string(value))
		}
	}
	if !hasID && input != nil {
		kept = append(kept, `"tool_input":`+string(input))
	}
	return []byte("{" + strings.Join(kept, ",") + "}"), hasID
}

// members yields the names and values of a JSON object as they are spelled, without checking them.
func members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		var depth, start, colon int
		var quoted bool
		for i := 0; i < len(object); i++ {
			switch c := object[i]; {
			case quoted && c == '\\':
				i++
			case c == '"':
				quoted = !quoted
			case quoted:
			case depth == 1 && c == ':':
				colon = i
			case depth == 1 && (c == ',' || c == '}'):
				if colon > start && !yield(string(bytes.TrimSpace(object[start+1:colon])), bytes.TrimSpace(object[colon+1:i])) || c == '}' {
					return
				}
				start = i
			case c == '{' || c == '[':
				if depth++; depth == 1 {
					start = i
				}
			case c == '}' || c == ']':
				depth--
			}
		}
	}
}
