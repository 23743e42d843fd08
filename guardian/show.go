package guardian

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// leadBytes of a long call's tool and effects are repeated in each part, to say what it belongs to.
	leadBytes = 600
	// overlapBytes of each part are shown again in the next, so that no short command is seen only in halves.
	overlapBytes = 300
)

var errTooLong = errors.New("too long to review whole")

// document is what the model is shown: lines of a label and a quoted value.
type document struct {
	// lead says what the body belongs to.
	lead, body string
}

func (m masker) callDocument(request Request) document {
	input := redact.Encode(map[string]any{"args": request.Call.Input})
	var effects sdk.Effects
	if request.Effects != nil {
		effects = *request.Effects
		effects.Args = nil // The input has all that they have.
	}
	recorded := redact.Encode(&effects)
	secrets := redact.NewMasker(request.Effects, input, recorded)

	lead := m.field("tool", redact.Text(request.Call.Tool))
	if request.Effects != nil {
		// They are masked word by word, before they become sentences.
		var shown sdk.Effects
		_ = json.Unmarshal([]byte(secrets.JSON(recorded)), &shown) // We encoded them.
		// Unlike the call's, this workspace is empty if the caller named a folder that cannot be one.
		lead += m.field("workspace", shown.Workspace) + m.field("effects", describe.Effects(&shown))
	}
	if request.Call.Cwd != "" {
		lead += m.field("cwd", redact.Text(request.Call.Cwd))
	}
	arguments := strings.TrimSuffix(strings.TrimPrefix(secrets.JSON(input), `{"args":`), "}")
	return document{lead: lead, body: m.encodedField("arguments", arguments)}
}

// field shows a value whose credentials are masked already.
func (m masker) field(label string, value any) string {
	return m.encodedField(label, redact.Encode(value))
}

func (m masker) encodedField(label, encoded string) string {
	text := escape(encoded)
	if len(m.key) >= minSecretKey {
		text = strings.ReplaceAll(text, m.key, redact.Mask)
	}
	return label + ": " + text + "\n"
}

// quote writes value as the model is shown it.
func quote(value any) string { return escape(redact.Encode(value)) }

// escape spells out the invisible characters in a line of JSON. Servers turn text
// such as <|im_end|> and [/INST] into real turn markers, so their first characters are escaped too.
func escape(encoded string) string {
	return strings.NewReplacer("<", `\u003c`, "[INST]", `\u005bINST]`, "[/INST]", `\u005b/INST]`).
		Replace(plain.Line(encoded))
}

// parts returns the messages that together show all of d, each with at most size bytes of it.
func (d document) parts(size int) []string {
	rest := d.lead + d.body
	if len(rest) <= size {
		return []string{fence(rest)}
	}
	lead := ""
	var parts []string
	for {
		piece := cut(rest, size-len(lead))
		parts = append(parts, fmt.Sprintf("Part %d of something longer.\n%s", len(parts)+1, fence(lead+piece)))
		if len(piece) == len(rest) {
			return parts
		}
		rest = rest[len(cut(piece, len(piece)-overlapBytes)):]
		// The label keeps a piece from ever starting a line, where it could pose as the fence.
		lead = cut(d.lead, leadBytes) + "\ncontinued: "
	}
}

func fence(data string) string {
	return "BEGIN UNTRUSTED DATA\n" + strings.TrimSuffix(data, "\n") + "\nEND UNTRUSTED DATA"
}

// cut returns the most whole characters of text that fit in size bytes.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// masker hides a call's credentials, and the guardian's own key whatever its shape.
type masker struct{ key string }

// minSecretKey tells a real key from a placeholder such as "ollama" or "x". Masking one of those
// would garble the commands that the model has to read.
const minSecretKey = 8

// textSize adds up the strings in decoded JSON: a lower bound on its document that costs no masking.
func textSize(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		for _, item := range value {
			size += 1 + textSize(item)
		}
	case map[string]any:
		for key, item := range value {
			size += len(key) + textSize(item)
		}
	}
	return size
}
