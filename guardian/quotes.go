package guardian

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	// quoteBytes is the shortest run of text that counts as quoted. Ordinary phrases match shorter ones.
	quoteBytes = 20
	quoteMark  = "[quoted]"
)

// removeQuotes removes from the model's or its server's words what they repeat of the file contents and
// here-document bodies that the effects leave out, since those words are logged and audited.
func removeQuotes(words string, request Request) string {
	if len(words) < quoteBytes || request.Effects == nil {
		return words
	}
	shown, recorded := flatten(request.Call.Input), flatten(redact.Decode[any](string(request.Effects.Args)))
	if shown == recorded {
		return words
	}
	var out strings.Builder
	quotedUntil := -1
	for i, r := range words {
		if run := words[i:min(i+quoteBytes, len(words))]; len(run) == quoteBytes && strings.Contains(shown, run) && !strings.Contains(recorded, run) {
			if i > quotedUntil {
				out.WriteString(quoteMark)
			}
			quotedUntil = i + quoteBytes
		}
		if i >= quotedUntil {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// flatten joins the strings in decoded JSON, with white space collapsed as it is in a reason.
func flatten(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return strings.Join(strings.Fields(value), " ")
	case []any:
		for _, item := range value {
			parts = append(parts, flatten(item))
		}
	case map[string]any:
		for _, item := range value {
			parts = append(parts, flatten(item))
		}
		slices.Sort(parts)
	}
	return strings.Join(parts, "\n")
}

// rewordedError gives an error another text.
type rewordedError struct {
	error
	text string
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.error }
