package setup

import (
	"bytes"
	"errors"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// flatFile is Copilot CLI's own layout, the only one that it takes from an administrator.
// It has no groups, and other names for the command and the time-out.
type flatFile struct {
	Version int                         `json:"version"`
	Hooks   map[string][]map[string]any `json:"hooks"`
}

// outOfFlat returns a flat file's hooks in the other agents' layout.
func outOfFlat(text []byte) ([]byte, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var file flatFile
	if err := json.Unmarshal(text, &file, json.RejectUnknownMembers(true)); err != nil || file.Version != 1 {
		return nil, errors.New("it is not a file that elfhost wrote")
	}
	events := map[string][]any{}
	for event, handlers := range file.Hooks {
		for _, fields := range handlers {
			events[event] = append(events[event], map[string]any{"matcher": fields["matcher"], "hooks": []any{renamed(renamed(fields, "bash", "command"), "timeoutSec", "timeout")}})
		}
	}
	return json.Marshal(map[string]any{"hooks": events}, json.Deterministic(true))
}

func intoFlat(hooks []Hook) []byte {
	file := flatFile{1, map[string][]map[string]any{}}
	for _, hook := range hooks {
		file.Hooks[hook.Event] = append(file.Hooks[hook.Event], renamed(renamed(hook.Fields, "command", "bash"), "timeout", "timeoutSec"))
	}
	text, _ := json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("  ")) // It was all decoded from JSON.
	return append(text, '\n')
}

func renamed(fields map[string]any, from, to string) map[string]any {
	if value, found := fields[from]; found {
		fields = maps.Clone(fields)
		fields[to] = value
		delete(fields, from)
	}
	return fields
}
