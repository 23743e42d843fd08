package redact

import "strings"

const (
	// constants are values that say something about a credential, and are none.
	constants = "true false null none nil undefined yes no on off 0 1 string str required optional masked"
	// actions are the programs, subcommands and statements whose disappearance would matter most.
	actions = "rm rmdir del erase dd mkfs shred mv cp cat chmod chown sudo su sh bash zsh eval exec system curl wget nc ssh scp " +
		"git npm npx pip python node perl docker kubectl terraform aws reboot shutdown poweroff halt kill " +
		"delete destroy remove drop truncate purge prune wipe terminate unlink rmtree flushall flushdb dropdatabase " +
		"uninstall install publish unpublish push force reset clean apply deploy disable revoke grant alter update insert"
	// operators end a statement, or begin one inside another.
	operators = ";&|<>()`\n"
)

// canBeSecret is false for a value that must stay visible, whatever it is called.
func canBeSecret(value string) bool {
	return value != "" && !listed(constants, value) && !strings.HasPrefix(value, "sha256:") && !strings.HasPrefix(value, Mask) &&
		!isReference(value) && !readsAsCode(value)
}

// readsAsCode reports whether value is, or holds, a command, a flag, a path, an address or a call of a function.
func readsAsCode(value string) bool {
	if strings.Contains(value, "://") || isCall(value) {
		return true
	}
	for statement := range strings.FieldsFuncSeq(value, among(operators)) {
		for first := range strings.FieldsSeq(statement) {
			if isAction(first) {
				return true
			}
			break
		}
	}
	for word := range strings.FieldsSeq(value) {
		if isFlag(word) || listed("| || && > >> / ~ *", word) || strings.HasSuffix(word, ";") && word != value {
			return true
		}
		for piece := range strings.FieldsFuncSeq(word, among(operators+"=,")) {
			if isPath(piece, piece == word) {
				return true
			}
		}
	}
	return false
}

func among(set string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(set, r) }
}

// isAction also knows such names as delete-bucket and batch_delete.
func isAction(word string) bool {
	if len(word) > 64 || digits.within(word) || wordChars.span(word) < len(word) {
		return false
	}
	seen := 0
	for part := range strings.FieldsFuncSeq(word, among("-_")) {
		if seen++; seen <= 2 && listed(actions, part) {
			return true
		}
	}
	return false
}

func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > 1 && name[0] == '-' && wordChars.span(name) == len(name) && !digits.within(name) && !looksRandom(name)
}

// isPath is stricter with a piece of a word, since a generated password can hold any two characters.
func isPath(s string, wholeWord bool) bool {
	if len(s) > 3 && letters.has(s[0]) && s[1] == ':' && (s[2] == '\\' || s[2] == '/') {
		return true
	}
	rest := strings.TrimLeft(s, "~./")
	switch lead := s[:len(s)-len(rest)]; {
	case strings.Contains(s, "../"):
		return true
	case strings.Contains(lead, "/"):
		return (wholeWord || lowers.span(rest) >= 3) && (lead != "/" || !looksRandom(s) || strings.Contains(s, "."))
	case lead == ".":
		return lowers.span(rest) >= 3 && !digits.within(rest)
	}
	_, hidden, _ := strings.Cut(s, "/.")
	return lowers.span(hidden) >= 3
}

// isCall finds the likes of os.system(...) and open("...").
func isCall(value string) bool {
	before, after, _ := strings.Cut(value, "(")
	name := before[strings.LastIndexAny(before, " ;=")+1:]
	return strings.Contains(after, ")") && len(name) > 2 && !digits.within(name) && dottedChars.span(name) == len(name) &&
		(strings.Contains(name, ".") || quoteLen(after) > 0 || after[0] == ')')
}
