package redact

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxSecrets bounds the values of one call that are looked for again, since each costs a search of every string.
const maxSecrets = 256

// secret is a value to look for, without quotes and backslashes, so that every spelling of it matches.
type secret struct {
	text string
	// ambiguous says that the text may also stand for something else: it is short, a common word, or
	// part of a path, host or program of the call. It is then masked only where a credential belongs.
	ambiguous bool
	// isProgram says that it is the name of a program that the call runs.
	isProgram bool
}

func (m *Masker) learn(values []string, effects *sdk.Effects) {
	used := usedNames(effects)
	for _, value := range values {
		text := withoutQuotes(value)
		if len(m.secrets) >= maxSecrets {
			return
		}
		if strings.TrimSpace(text) == "" || listed(constants, text) || readsAsCode(value) || readsAsCode(text) ||
			slices.ContainsFunc(m.secrets, func(s secret) bool { return s.covers(value, text) }) {
			continue
		}
		words := strings.Fields(text)
		runs := slices.ContainsFunc(effects.Commands, func(c sdk.Command) bool { return strings.EqualFold(c.Program, path.Base(words[0])) })
		if runs && len(words) > 1 {
			continue // It is one of the call's commands.
		}
		m.secrets = append(m.secrets, secret{text: text, ambiguous: isOrdinary(text) || used.overlap(text), isProgram: runs})
		if len(words) > 1 {
			m.learnSplit(strings.Fields(value), effects)
		}
	}
}

// covers reports whether value, which is text once unquoted, adds nothing to s. A spelling can run on
// to the end of the word that holds the secret, and in sh -c "..." that is the rest of a command.
func (s secret) covers(value, text string) bool {
	rest, found := strings.CutPrefix(text, s.text)
	return found && (rest == "" || value != text && !alnum.has(rest[0]))
}

// learnSplit follows a passphrase that became several words, as in echo $PASSPHRASE.
func (m *Masker) learnSplit(words []string, effects *sdk.Effects) {
	for _, command := range effects.Commands {
		before, after, found := strings.Cut(strings.Join(command.Argv, "\x00"), strings.Join(words, "\x00"))
		if !found || len(words) < 2 || !(secret{}).expectedAt(strings.ReplaceAll(before, "\x00", " "), strings.ReplaceAll(after, "\x00", " ")) {
			continue
		}
		if m.split == nil {
			m.split = map[[2]string]bool{}
		}
		previous := before[strings.LastIndexByte(before, 0)+1:] + words[0]
		for _, word := range words[1:] {
			m.split[[2]string{previous, word}], previous = true, word
		}
		if first := withoutQuotes(words[0]); first != "" {
			m.secrets = append(m.secrets, secret{text: first, ambiguous: true})
		}
		return
	}
}

// isOrdinary reports whether text is likely to turn up in a call for another reason.
func isOrdinary(text string) bool {
	name, setting, _ := strings.Cut(text, "=")
	switch {
	case setting != "" && dottedChars.span(name) == len(name) && !digits.within(name) && lowers.span(name) > 1 && dottedChars.span(setting) == len(setting):
		return true // hooks.enabled=false
	case listed(commonValues, text) || isReference(text):
		return true
	case digits.span(text) == len(text):
		return len(text) < shortestValue
	case digits.within(text):
		return len(text) < 4
	case dottedChars.span(text) == len(text):
		return len(text) < 8 || strings.Contains(text, ".")
	}
	return len(text) < 5
}

// callNames holds what a call runs, contacts and touches, in a form that ignores case and slashes.
type callNames struct{ certain, guessed, words string }

func usedNames(effects *sdk.Effects) callNames {
	certain, guessed, words := slices.Clone(effects.Hosts), []string{}, []string{}
	for _, command := range effects.Commands {
		certain = append(append(certain, command.Program), command.Argv[:min(1, len(command.Argv))]...)
		certain, words = append(certain, command.Subcommands...), append(words, command.Argv...)
	}
	for _, access := range effects.Accesses {
		if access.Guess {
			guessed = append(guessed, access.Path, access.Resolved)
		} else {
			certain = append(certain, access.Path, access.Resolved)
		}
	}
	return callNames{flattened(strings.Join(certain, "\x00")), flattened(strings.Join(guessed, "\x00")), strings.Join(words, "\x00")}
}

func flattened(s string) string {
	return strings.ToLower(strings.ReplaceAll(withoutQuotes(s), "/", ""))
}

// overlap reports whether masking text everywhere would hide one of the names. Any argument with a
// slash is guessed to be a path, so a guess counts only if the text reads as one.
func (n callNames) overlap(text string) bool {
	flat := flattened(text)
	if strings.Contains(n.certain, flat) {
		return true
	}
	extension := path.Ext(text)
	pathLike := !isMixed(text) || len(extension) > 1 && lowers.span(extension[1:]) == len(extension)-1 || strings.Contains(n.words, "/"+text)
	return pathLike && strings.Contains(n.guessed, flat)
}

func isQuoting(b byte) bool { return b == '\'' || b == '"' || b == '\\' }

func withoutQuotes(s string) string {
	if !strings.ContainsAny(s, `'"\`) {
		return s
	}
	return string(slices.DeleteFunc([]byte(s), isQuoting))
}

// recurrences finds the known secrets in s. The lead is what stands before s, if that is a word of a command.
func (m *Masker) recurrences(lead, s string) []span {
	if len(m.secrets) == 0 {
		return nil
	}
	lead = withoutQuotes(lead[max(0, len(lead)-lookahead):])
	text := lead + withoutQuotes(s)
	var spans []span
	for _, known := range m.secrets {
		for at := len(lead); ; {
			next := strings.Index(text[at:], known.text)
			if next < 0 {
				break
			}
			from := at + next
			if at = from + len(known.text); known.isSecretAt(text[:from], text[at:]) {
				spans = append(spans, span{from: from - len(lead), to: at - len(lead)})
			}
		}
	}
	if len(spans) > 0 && len(text) < len(lead)+len(s) {
		restoreOffsets(spans, s)
	}
	return spans
}

// restoreOffsets turns spans of withoutQuotes(s) into spans of s.
func restoreOffsets(spans []span, s string) {
	offsets := make([]int32, 0, len(s))
	for i := range int32(len(s)) { //nolint:gosec // A call is far smaller than 2 GiB.
		if !isQuoting(s[i]) {
			offsets = append(offsets, i)
		}
	}
	for i, found := range spans {
		spans[i].from, spans[i].to = int(offsets[found.from]), int(offsets[found.to-1])+1
	}
}

// isSecretAt reports whether the text between before and after is the secret, and not a word that is spelled the same.
func (s secret) isSecretAt(before, after string) bool {
	if s.ambiguous {
		return s.expectedAt(before, after)
	}
	if strings.HasPrefix(after, "(") {
		return false // a function
	}
	if len(s.text) >= shortestValue && (isMixed(s.text) || wordChars.span(s.text) < len(s.text)) {
		return true
	}
	// A word or a number can be part of another, or of a flag.
	return (before == "" || !wordChars.has(before[len(before)-1])) && (after == "" || !alnum.has(after[0])) || s.expectedAt(before, after)
}

// expectedAt reports whether a credential is expected between before and after, as it is after -p.
func (s secret) expectedAt(before, after string) bool {
	if after != "" && (dottedChars.has(after[0]) || after[0] == '/' || after[0] == '(') {
		return false
	}
	before = before[max(0, len(before)-lookahead):]
	start := strings.LastIndexAny(before, " \t\n") + 1
	word, earlier := before[start:], strings.TrimRight(before[:start], " \t=")
	previous := earlier[strings.LastIndexAny(earlier, " \t\n;&|(")+1:]
	switch {
	case strings.HasSuffix(word, "<<<"):
		return !s.isProgram
	case strings.HasSuffix(word, "="):
		name := strings.TrimRight(word, "+=")
		name = name[strings.LastIndexAny(name, ";&|(=?")+1:]
		// A variable hides nothing if the call uses it, since the commands' words have its value.
		ahead := after[:min(len(after), 4*lookahead)]
		return suggestsSecret(name) || name != "" && (strings.Contains(ahead, "$"+name) || strings.Contains(ahead, "${"+name))
	case strings.HasSuffix(word, ":") || strings.HasSuffix(word, "%"):
		attached := word[0] == '-' && strings.ContainsAny(word[1:1+letters.span(word[1:])], "uUa") // -sSuann:x
		return strings.HasPrefix(after, "@") || attached || takesLogin(previous) || takesLogin(word[:max(0, strings.IndexByte(word, '='))])
	case word != "":
		return len(word) == 2 && takesSecret(word) || strings.HasSuffix(word, "=$")
	case strings.HasSuffix(before, "\n"): // a here-document
		return !s.isProgram && (after == "" || after[0] == '\n')
	case listed("echo printf <<<", previous) || strings.HasPrefix(previous, "%s") || strings.HasSuffix(earlier, "echo -n"):
		return !s.isProgram
	}
	return takesSecret(previous) || takesLogin(previous) && strings.HasPrefix(after, ":") || listed("by bearer", previous) ||
		IsSecretName(strings.TrimSuffix(previous, ":")) && !s.isProgram
}

func suggestsSecret(name string) bool {
	lower := strings.ToLower(name)
	return IsSecretName(name) || !endsWith(name, "file") && !endsWith(name, "stdin") &&
		slices.ContainsFunc([]string{"pass", "pw", "secret", "token", "auth", "cred"}, func(part string) bool { return strings.Contains(lower, part) })
}

// takesSecret reports whether some program takes a password after this flag.
func takesSecret(flag string) bool {
	return isFlag(flag) && !strings.Contains(flag, "=") && (suggestsSecret(flag) || strings.HasSuffix(flag, "bearer") ||
		flag[1] != '-' && len(flag) <= len("-abcp") && strings.IndexByte("pPaNkw", flag[len(flag)-1]) >= 0)
}

// takesLogin reports whether some program takes user:password after this flag.
func takesLogin(flag string) bool {
	return isFlag(flag) && (strings.Contains(flag, "user") || suggestsSecret(flag) || flag[1] != '-' && strings.IndexByte("uUa", flag[len(flag)-1]) >= 0)
}
