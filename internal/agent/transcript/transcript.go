// Package transcript reads the tool calls out of the transcripts that Claude Code and Codex keep.
package transcript

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var errNoRecord = errors.New("it is not a record of Claude Code or Codex")

// record is one line of a transcript. Claude Code's lines have a message and Codex's a payload.
type record struct {
	Type    string         `json:"type"`
	Cwd     string         `json:"cwd"`
	Message jsontext.Value `json:"message"`
	Payload jsontext.Value `json:"payload"`
}

// Start begins on one transcript, and returns what finds the calls in each of its lines in turn.
func Start() func(line []byte) ([]sdk.Call, error) {
	return (&transcript{requested: map[string]bool{}}).calls
}

// transcript follows one session's records.
type transcript struct {
	// workspace is the first folder recorded, and cwd the latest.
	workspace, cwd string
	// requested holds the IDs of Codex's direct calls, which are recorded again when they finish.
	requested map[string]bool
}

// decode is lenient: what has already happened is worth reading even if a hook would refuse it.
func decode(data []byte, target any) error {
	err := json.Unmarshal(data, target, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), strictjson.ExactNumbers())
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken {
		return errors.New("it is not valid JSON")
	} else if err != nil {
		return errNoRecord
	}
	return nil
}

// calls returns the tool calls in the next line, as the agent's hook would have passed them on.
func (t *transcript) calls(line []byte) ([]sdk.Call, error) {
	var r record
	if err := decode(line, &r); err != nil {
		return nil, err
	}
	t.enter(r.Cwd)
	var (
		agent    *agents.Agent
		payloads []agents.Payload
		err      error
	)
	switch r.Type {
	case "assistant":
		agent = agents.ClaudeCode
		payloads, err = claudeCalls(r.Message)
	case "session_meta", "turn_context", "response_item", "event_msg":
		agent = agents.Codex
		payloads, err = t.codexCalls(r.Payload)
	case "":
		err = errNoRecord
	}
	var calls []sdk.Call
	for _, p := range payloads {
		if !filepath.IsAbs(p.Cwd) {
			p.Cwd = filepath.Join(t.cwd, p.Cwd)
		}
		request, refused := agent.Translate(&p, t.workspace)
		if err = cmp.Or(err, refused); refused == nil {
			calls = append(calls, request.Call)
		}
	}
	return calls, err
}

func (t *transcript) enter(folder string) {
	t.workspace, t.cwd = cmp.Or(t.workspace, folder), cmp.Or(folder, t.cwd)
}

func claudeCalls(message jsontext.Value) ([]agents.Payload, error) {
	var m struct {
		Content any `json:"content"`
	}
	if err := decode(message, &m); err != nil {
		return nil, err
	}
	var payloads []agents.Payload
	blocks, _ := m.Content.([]any) // plain text otherwise
	for _, each := range blocks {
		if block, _ := each.(map[string]any); block["type"] == "tool_use" {
			payloads = append(payloads, agents.Payload{Tool: text(block["name"]), Input: block["input"]})
		}
	}
	return payloads, nil
}

func text(value any) string {
	s, _ := value.(string)
	return s
}
