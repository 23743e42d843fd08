package guardian

import (
	"encoding/json"
	"slices"
	"strings"
)

const (
	// quoteBytes is the shortest run of text that counts as quoted. Ordinary phrases match shorter ones.
	quoteBytes = 20
	quoteMark  = "[quoted]"
)

// unquote removes from the model's or its server's words what they repeat of the file contents and
// here-document bodies that the effects leave out, since those words are logged and audited.
func unquote(words string, request Request) string {
	if len(words) < quoteBytes || request.Effects == nil {
		return words
	}
	var recorded any
	_ = json.Unmarshal(request.Effects.Args, &recorded) // Without them, every quote goes.
	shown, public := flatten(request.Call.Input), flatten(recorded)
	if shown == public {
		return words
	}
	var kept strings.Builder
	quotedUntil := -1
	for i, r := range words {
		if run := words[i:min(i+quoteBytes, len(words))]; len(run) == quoteBytes && strings.Contains(shown, run) && !strings.Contains(public, run) {
			if i > quotedUntil {
				kept.WriteString(quoteMark)
			}
			quotedUntil = i + quoteBytes
		}
		if i >= quotedUntil {
			kept.WriteRune(r)
		}
	}
	return kept.String()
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

// unquotedError is an error in other words.
type unquotedError struct {
	error
	text string
}

func (e unquotedError) Error() string { return e.text }
func (e unquotedError) Unwrap() error { return e.error }
