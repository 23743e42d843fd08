package redact

import (
	"slices"
	"strings"
)

const (
	// placeholderParts give away a value that stands in for a secret, wherever they are in it.
	placeholderParts = "changeme change_me change-me changeit example sample dummy placeholder redacted replace your " +
		"xxxx **** ... … todo fixme fake insert notreal -here _here"
	// commonValues are the defaults and stand-ins that manuals use. They are also words that a call may need.
	commonValues = "password passwd pass pwd pw passphrase secret token key apikey admin root user username test testing guest " +
		"default foo bar baz foobar xxx abc abc123 123 1234 12345 123456 postgres postgresql mysql redis rabbitmq minioadmin " +
		"database localhost production development staging namespace sha256 value text hidden empty unknown"
)

// Kinds names, in order and once each, the kinds of real secret in text: "private-key", "password",
// "github-token" and so on. It is stricter than [Text], since it leaves out placeholders, names and
// prose. It takes time in proportion to the length of text.
func Kinds(text string) []string {
	var kinds []string
	for _, found := range find(text) {
		// A token keeps its own kind under a name such as GITHUB_TOKEN.
		value := text[found.from:found.to]
		if from, to, kind := token(value, wordChars.span(value)); to > 0 && !found.selfEvident {
			found = span{found.from + from, found.from + to, kind, true}
		}
		if !slices.Contains(kinds, found.kind) && isReal(text, found) {
			kinds = append(kinds, found.kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

func isReal(text string, found span) bool {
	value := text[found.from:found.to]
	if found.selfEvident && found.kind == kindPrivateKey {
		return looksRandom(value)
	}
	if isPlaceholder(value) {
		return false
	}
	if found.selfEvident {
		return found.kind != "jwt" || strings.Count(value, ".") >= 2
	}
	before, after := text[:found.from], text[found.to:]
	quoted := strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'")
	switch {
	case !quoted && isExpression(before, value, after):
		return false
	case found.kind == kindPassword || found.kind == kindURLLogin:
		return isPassword(value, quoted || found.kind == kindURLLogin || isSetting(before, after))
	case found.kind == kindAuthorization && strings.HasSuffix(before, "Basic "):
		return len(value) >= 12 && len(value)%4 == 0 && uppers.within(value[1:]) && base64Chars.span(value) == len(value)
	}
	return looksRandom(value) || isSetting(before, after) && len(value) >= 8 && isMixed(value) && !isName(value)
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value[:min(len(value), lookahead)])
	for part := range strings.SplitSeq(placeholderParts, " ") {
		// Inside a run of letters and digits, a word may be chance, or part of a real password.
		before, after, found := strings.Cut(lower, part)
		if found && (part == "xxxx" || !isMixed(before) && !isMixed(after) || after == "" || !alnum.has(after[0]) && len(part) > 4) {
			return true
		}
	}
	enclosed := strings.IndexByte("<{[(%", value[0]) >= 0 && strings.IndexByte(">}])%sv", value[len(value)-1]) >= 0
	return enclosed || listed(commonValues, value) || strings.Trim(lower, lower[:1]+"-_") == "" || strings.Contains(lower, "0123456789abcdef")
}

// isExpression reports whether an unquoted value is code: a number, config.password, a name in a
// list of arguments, or one that is assigned to a field.
func isExpression(before, value, after string) bool {
	if target, assigns := strings.CutSuffix(before[max(0, len(before)-64):], " = "); assigns && nameChars.span(value) == len(value) {
		if strings.Contains(target[strings.LastIndexAny(target, " \t\n")+1:], ".") || strings.HasPrefix(after, ";") {
			return true
		}
	}
	if strings.HasPrefix(value, "0x") && len(value) <= len("0x")+16 {
		return true
	}
	if looksRandom(value) && digits.within(value) && !strings.Contains(value, ".") {
		return false
	}
	return strings.Contains(value, ".") && isName(strings.ReplaceAll(value, "!", "")) && letters.has(value[0]) && !digits.has(value[len(value)-1]) ||
		after != "" && strings.IndexByte(",)}?", after[0]) >= 0
}

// isSetting reports whether a value has a line to itself, with a name in the style of a file of settings.
func isSetting(before, after string) bool {
	line := before[max(0, len(before)-lookahead):]
	line = strings.TrimLeft(line[strings.LastIndexByte(line, '\n')+1:], " \t-\uFEFF")
	line = strings.TrimPrefix(line, "export ")
	name := line[:strings.IndexAny(line+"=", " =")]
	after = strings.TrimLeft(after[:min(len(after), lookahead)], `"' `)
	return len(strings.Trim(line[len(name):], ` ="'`)) == 0 && (after == "" || strings.IndexByte("\r\n#", after[0]) >= 0)
}

// isPassword judges a value that was called a password. Plain words count only as a literal, since code assigns variables.
func isPassword(value string, literal bool) bool {
	lower := strings.ToLower(value)
	named := strings.Contains(lower, "passw") || strings.Contains(lower, "passphrase")
	switch {
	case len(value) < 4 || strings.ContainsAny(value, "{}") && !isMixed(value):
		return false
	case isMixed(value):
		return true
	case named || strings.HasSuffix(value, ":") || strings.HasSuffix(value, "."):
		return false // a label, a message, or the name of a field
	}
	return literal && len(value) >= shortestValue && !strings.ContainsFunc(value, func(r rune) bool { return r > 0x24F })
}

// isName reports whether value could be an identifier or a dotted path of them.
func isName(value string) bool {
	if dottedChars.span(value) < len(value) {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, among("._-")) {
		if digits.within(strings.TrimRight(part, "0123456789")) {
			return false
		}
	}
	return strings.ContainsAny(value, "._")
}
