package redact

import "strings"

// nameEndings are how the names of credentials end, in any case, with _ standing for - too.
var nameEndings = []struct{ ending, kind string }{
	{"password", kindPassword}, {"passwd", kindPassword}, {"passphrase", kindPassword}, {"_pass", kindPassword},
	{"_pwd", kindPassword}, {"_pw", kindPassword}, {"sshpass", kindPassword}, {"requirepass", kindPassword},
	{"storepass", kindPassword}, {"keypass", kindPassword},
	{"secret", kindSecret}, {"token", kindSecret}, {"_auth", kindSecret}, {"_pat", kindSecret},
	{"key_data", kindPrivateKey},
}

const (
	// secretKeys are the words that make a key a credential: api_key, signingKey.
	secretKeys = "api secret access private account license licence encryption signing master auth app application " +
		"client admin service subscription deploy consumer shared storage stripe"
	// plainKeys are those that make it none. In an environment variable, any other key is one: MAILGUN_KEY.
	plainKeys = "public pub publishable primary foreign sort partition cache hash range row object s3 idempotency " +
		"host issue project routing state lookup"
	// nameTails can follow a credential's name without changing what it holds: DB_PASSWORD_PROD.
	nameTails = "prod production staging dev test old new b64 base64 base value"
)

// IsSecretName reports whether the value of a variable, flag or key of this name is a credential.
func IsSecretName(name string) bool { return nameKind(name) != "" }

// nameKind returns the kind of credential that a name stands for, or "".
func nameKind(name string) string {
	if len(name) < len("pass") {
		return ""
	}
	last := name[len(name)-1] | 0x20
	for _, known := range nameEndings {
		if known.ending[len(known.ending)-1] == last && endsWith(name, known.ending) {
			return known.kind
		}
	}
	switch tail := strings.LastIndexByte(name, '_'); {
	case endsWith(name, "key"):
		return keyKind(name)
	case name == "PASS" || name == "--pass":
		return kindPassword
	case tail > 0 && len(name) < 64 && (digits.span(name[tail+1:]) == len(name[tail+1:]) || listed(nameTails, name[tail+1:])):
		return nameKind(name[:tail])
	}
	return ""
}

func keyKind(name string) string {
	before := strings.TrimRight(name[:len(name)-len("key")], "_-")
	for word := range strings.SplitSeq(secretKeys, " ") {
		if endsWith(before, word) {
			return kindSecret
		}
	}
	if strings.HasSuffix(name, "_KEY") && !listed(plainKeys, before[strings.LastIndexByte(before, '_')+1:]) {
		return kindSecret
	}
	return ""
}

// mayBeSecretName reports a name that is a credential's only if the value looks like one.
func mayBeSecretName(name string) bool {
	if endsWith(name, "key") {
		return !strings.Contains(strings.ToLower(name), "pub")
	}
	switch name {
	case "auth", "pwd", "Pwd", "pass", "sig", "X-Amz-Signature", "credential", "credentials":
		return true
	}
	return false
}

func endsWith(word, ending string) bool {
	if len(word) < len(ending) {
		return false
	}
	for i := 1; i <= len(ending); i++ {
		got, want := word[len(word)-i], ending[len(ending)-i]
		if got|0x20 != want|0x20 && (got != '-' || want != '_') {
			return false
		}
	}
	return true
}

// listed reports whether word is, in any case, among the words of list.
func listed(list, word string) bool {
	if word == "" {
		return false
	}
	for start := 0; start+len(word) <= len(list); start++ {
		end := start + len(word)
		if list[start]|0x20 == word[0]|0x20 && (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') &&
			strings.EqualFold(list[start:end], word) {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// named notes the value in NAME=value, name: value, "name": "value", --name value or name value.
func (f *finder) named(start, end int) {
	name, rest := f.text[start:end], f.text[end:]
	at, sign := assignment(rest)
	kind := nameKind(name)
	doubtful := kind == ""
	if doubtful && (sign == 0 || !mayBeSecretName(name)) {
		return
	}
	if sign == 0 {
		at = argumentStart(rest)
	}
	from, to := value(rest[at:])
	text, quoted := rest[at+from:at+to], from > 0
	switch {
	case at == 0 || text == "":
		return
	case sign != '=' && (name == "PASS" || strings.HasSuffix(f.text[:start], "/")):
		return // a test's result, or a file such as /etc/passwd
	case doubtful && listed("pwd pass", name):
		kind, doubtful = kindPassword, !isMixed(text)
	case doubtful:
		_, shaped, _ := token(text, wordChars.span(text)) // It keeps its prefix.
		kind, doubtful = kindSecret, !looksRandom(text) || shaped > 0
	case sign == 0:
		setting := blankLen(rest) > 0 && !strings.Contains(name, "-") && (looksRandom(text) || kind == kindPassword && isMixed(text))
		doubtful = !setting && !strings.HasPrefix(name, "--")
	case quoted:
	case quoteLen(rest) > 0:
		return // a JSON number or constant
	case strings.HasPrefix(rest, "= "):
		return // in TOKEN= program, the next word runs
	case rest[0] == '=':
		doubtful = len(text) < shortestValue && lowers.within(name) && name[0] != '-' && !isMixed(text)
	default: // It may be prose or code, such as "token: expired".
		setting := strings.Contains(name, "-") || startsLine(f.text[:start]) && endsLine(rest[at+to:])
		doubtful = !setting && (len(text) < shortestValue || !digits.within(text))
	}
	if !doubtful {
		f.add(span{from: end + at + from, to: end + at + to, kind: kind})
	} else if len(text) >= lookahead {
		f.notValue = end + at + to
	}
}

// assignment finds the value after a name: past a closing quote, a sign and blanks. The sign is zero if there is none.
func assignment(rest string) (at int, sign byte) {
	at = quoteLen(rest)
	at += blankLen(rest[at:])
	if at == len(rest) || rest[at] != '=' && rest[at] != ':' {
		return 0, 0
	}
	sign = rest[at]
	if at++; strings.HasPrefix(rest[at-1:], ":= ") || strings.HasPrefix(rest[at-1:], "=> ") {
		at++
	}
	return at + blankLen(rest[at:]), sign
}

func startsLine(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || before == `"` || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, `\n`)
}

func endsLine(after string) bool {
	return after == "" || after == `"` || after[0] == '\n' || after[0] == '\r' || strings.HasPrefix(after, `\n`) || strings.HasPrefix(after, `\r`)
}
