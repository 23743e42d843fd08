package redact

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Masker masks what is recorded or shown of one call. A value that it masks once, it masks wherever it recurs.
type Masker struct {
	secrets []secret
	// split holds the neighbouring words of each passphrase that a shell took apart.
	split map[[2]string]bool
	// noSecrets says that neither the documents nor the effects hold a credential.
	noSecrets bool
}

// NewMasker learns the credentials that the analyser found, and those in documents: the JSON of
// all that will be masked. A tool's input belongs under the key "args". The effects may be nil.
func NewMasker(effects *sdk.Effects, documents ...string) *Masker {
	if effects == nil {
		effects = &sdk.Effects{}
	}
	values := slices.Clone(effects.Secrets)
	for _, document := range documents {
		eachString(document, func(at position, text string) string {
			for _, found := range findAt(at, text) {
				values = append(values, text[found.from:found.to])
			}
			return text
		})
	}
	m := &Masker{noSecrets: len(values) == 0}
	if !m.noSecrets {
		m.learn(values, effects)
	}
	return m
}

// ForEffects returns the Masker for text that may quote a call, such as a summary or a rule's reason.
func ForEffects(effects *sdk.Effects) *Masker { return NewMasker(effects, Encode(effects)) }

// Text masks s, which is not encoded.
func (m *Masker) Text(s string) string { return apply(s, append(find(s), m.recurrences("", s)...)) }

// JSON masks the strings in one of the Masker's documents, or in a part of one. All else keeps its bytes.
func (m *Masker) JSON(document string) string {
	if m.noSecrets {
		return document
	}
	var words maskedWords
	return eachString(document, func(at position, text string) string {
		ours := !at.callerKeys
		if ours && at.isKey && at.key == "argv" {
			words = maskedWords{}
		}
		if ours && at.inList && (at.key == "flags" || at.key == "operands") {
			if masked, found := words.repeat(text, at.key == "flags"); found {
				return masked
			}
			at.previous = "" // They were not neighbours in the command.
		}
		spans := m.spansAt(at, text)
		masked := apply(text, spans)
		if ours && at.inList && at.key == "argv" {
			words.note(text, masked, spans)
		}
		return masked
	})
}

func (m *Masker) spansAt(at position, text string) []span {
	switch spans := findAt(at, text); {
	case at.isKey || isLabel(at) && !isPathKey(at.key):
		return spans
	case at.inList && m.split[[2]string{at.previous, text}]:
		return []span{{to: len(text)}}
	case at.inList:
		return append(spans, m.recurrences(at.previous+" ", text)...)
	default:
		return append(spans, m.recurrences("", text)...)
	}
}

// isLabel reports a member that rules and queries rely on. Only a token of a known shape is masked
// in it, or a call could change its own record by naming such a value as its password.
func isLabel(at position) bool {
	if at.callerKeys {
		return false
	}
	switch at.key {
	case "type", "severity", "session", "tool", "actor", "verdict", "layer", "plugin", "rule", "firewall", "watch",
		"workspace", "roots", "home", "temp", "cwd", "op", "program", "subcommands", "fed_by", "script", "hosts", "kind":
		return true
	}
	return isPathKey(at.key)
}

// isPathKey reports a label that can hold a credential, which the analyser guessed to be a path or a plugin quoted.
func isPathKey(key string) bool { return key == "path" || key == "resolved" || key == "labels" }

// findAt is [find] for a string of a document, whose key or neighbour can say what it is, and where it ends.
func findAt(at position, text string) []span {
	if at.isKey || isLabel(at) {
		if len(text) < shortestToken {
			return nil
		}
		return slices.DeleteFunc(find(text), func(found span) bool { return !found.selfEvident })
	}
	spans := find(text)
	if at.callerKeys && !at.inList && (endsWith(at.key, "authorization") || endsWith(at.key, "cookie")) {
		lead := at.key[max(0, len(at.key)-len("authorization")):] + ": "
		for _, found := range find(lead + text) {
			spans = append(spans, span{from: max(0, found.from-len(lead)), to: max(1, found.to-len(lead))})
		}
	}
	from := wholeValueStart(at, text)
	if from < 0 || slices.ContainsFunc(spans, func(found span) bool {
		return found.selfEvident && found.to == len(text) && !strings.Contains(text, " ")
	}) {
		return spans
	}
	// A word of a command that could not be worked out stays as it was written.
	if rest := text[from:]; canBeSecret(rest) && (at.callerKeys && !at.inList || !hasExpansion(rest)) {
		spans = append(spans, span{from: from, to: len(text)})
	}
	return spans
}

// wholeValueStart returns where the credential starts that takes up the rest of text, or -1.
func wholeValueStart(at position, text string) int {
	// After these, NAME=a b is one setting. Elsewhere it can be a command, as after sh -c.
	const settingFlags = "-e --env --build-arg --set --set-string --from-literal -var --var --data-urlencode -F --form"
	switch {
	case at.inList && strings.HasPrefix(at.previous, "--") && isFlag(at.previous) && !strings.Contains(at.previous, "=") && IsSecretName(at.previous):
		return 0
	case !at.inList && at.callerKeys && (IsSecretName(at.key) || at.key == "value" && nameChars.span(at.previous) == len(at.previous) && IsSecretName(at.previous)):
		return 0
	case !at.inList:
		return -1
	}
	for from, names := 0, 0; names < 2; names++ { // --from-literal=password=x has two
		name := text[from : from+dottedChars.span(text[from:])]
		if from += len(name) + 1; from > len(text) || text[from-1] != '=' {
			break
		}
		if IsSecretName(name) && (text[0] == '-' || listed(settingFlags, at.previous) || !strings.ContainsAny(text, " \t"+operators)) {
			return from
		}
	}
	return -1
}
