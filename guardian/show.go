package guardian

import (
	"cmp"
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
	// minKeyBytes tells a real API key from a placeholder such as "ollama" or "x". Masking one of
	// those would garble the commands that the model has to read.
	minKeyBytes = 8
)

var errTooLong = errors.New("too long to review whole")

// document is what the model is shown: lines of a label and a quoted value.
type document struct {
	// lead says what the body belongs to.
	lead, body string
}

// callDocument shows a call with its credentials masked.
func callDocument(request Request, apiKey string) document {
	effects := *cmp.Or(request.Effects, &sdk.Effects{})
	effects.Args = nil // The input has all that they have.
	input, recorded := redact.Encode(map[string]any{"args": request.Call.Input}), redact.Encode(&effects)
	secrets := redact.NewMasker(request.Effects, input, recorded)
	show := func(label string, value any) string { return field(label, redact.Encode(value), apiKey) }

	lead := show("tool", redact.Text(request.Call.Tool))
	if request.Effects != nil {
		// The effects are masked word by word, before they become sentences.
		masked := redact.Decode[sdk.Effects](secrets.JSON(recorded))
		// Unlike the call's, this workspace is empty if the caller named a folder that cannot be one.
		lead += show("workspace", masked.Workspace) + show("effects", describe.Effects(&masked))
	}
	if request.Call.Cwd != "" {
		lead += show("cwd", redact.Text(request.Call.Cwd))
	}
	arguments := strings.TrimSuffix(strings.TrimPrefix(secrets.JSON(input), `{"args":`), "}")
	return document{lead: lead, body: field("arguments", arguments, apiKey)}
}

// field makes a line of a document from JSON that is masked already. It also masks the guardian's
// own API key, whatever its shape.
func field(label, encoded, apiKey string) string {
	text := escape(encoded)
	if len(apiKey) >= minKeyBytes {
		text = strings.ReplaceAll(text, apiKey, redact.Mask)
	}
	return label + ": " + text + "\n"
}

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
		return []string{delimit(rest)}
	}
	lead := ""
	var parts []string
	for {
		piece := cut(rest, size-len(lead))
		parts = append(parts, fmt.Sprintf("Part %d of something longer.\n%s", len(parts)+1, delimit(lead+piece)))
		if len(piece) == len(rest) {
			return parts
		}
		rest = rest[len(cut(piece, len(piece)-overlapBytes)):]
		// The label keeps a piece from ever starting a line, where it could pose as END UNTRUSTED DATA.
		lead = cut(d.lead, leadBytes) + "\ncontinued: "
	}
}

func delimit(data string) string {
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
