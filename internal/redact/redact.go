// Package redact masks credentials in text.
//
// A reviewer must still see what a masked command does, so a mask never covers white space, quotes,
// backslashes or shell syntax, nor a value that looks like a path or a URL. For the same reason,
// masking encoded JSON leaves it valid.
package redact

import "strings"

// Mask stands where a credential was.
const Mask = "[masked]"

// Text masks the credentials in s, which may be a command, prose or encoded JSON. It takes time in
// proportion to the length of s, and allocates nothing if there is nothing to mask.
func Text(s string) string {
	m := masker{text: s}
	for at := 0; at < len(s); {
		if m.inKey && at >= m.notKey {
			if size := keyLine(s[at:]); size > 0 {
				m.mask(at, at+size)
				at += size
				continue
			}
			m.notKey = at + base64Chars.span(s[at:])
		}
		if !wordChars.has(s[at]) {
			at += separatorLen(s[at:])
			continue
		}
		end := at + wordChars.span(s[at:])
		m.word(at, end)
		at = max(end, m.copied)
	}
	if m.copied == 0 {
		return s
	}
	m.out.WriteString(s[m.copied:])
	return m.out.String()
}

type masker struct {
	text   string
	out    strings.Builder
	copied int  // how much of text is in out
	inCurl bool // curl was named, so -u introduces a login
	inKey  bool // between the markers of a private key
	notKey int  // the end of the last run that proved to be no line of a key
}

func (m *masker) mask(start, end int) {
	m.out.WriteString(m.text[m.copied:start])
	m.out.WriteString(Mask)
	m.copied = end
}

// word masks the credential that the word at text[start:end] begins or introduces, if any.
func (m *masker) word(start, end int) {
	word, rest := m.text[start:end], m.text[end:]
	if from, to := token(m.text[start:], len(word)); to > 0 {
		m.mask(start+from, start+to)
		return
	}
	var from, to int
	switch {
	case word == "curl":
		m.inCurl = true
	case strings.HasSuffix(word, "-----BEGIN"):
		m.inKey = opensPrivateKey(rest)
	case strings.HasSuffix(word, "-----END"):
		m.inKey = false
	case strings.HasPrefix(rest, "://"):
		from, to = login(rest, len("://"), true)
	case m.inCurl && (word == "-u" || word == "--user"):
		from, to = login(rest, argumentStart(rest), false)
	case isScheme(word, rest):
		from, to = schemeCredential(rest)
	case IsSecretName(word):
		from, to = assignedValue(word, rest)
	}
	if to > from {
		m.mask(end+from, end+to)
	}
}

// separatorLen measures the separator that s begins with. An escape such as \n, \u003c or %20 is
// one separator, so that its letters do not join the next word.
func separatorLen(s string) int {
	if s[0] != '%' && s[0] != '\\' {
		return 1
	}
	return escapeLen(s)
}

func escapeLen(s string) int {
	switch {
	case s[0] == '%' && len(s) >= 3 && hexChars.span(s[1:3]) == 2:
		return 3
	case s[0] != '\\' || len(s) == 1:
		return 1
	case s[1] == 'u' && len(s) >= 6 && hexChars.span(s[2:6]) == 4:
		return 6
	case s[1] == 'n' || s[1] == 'r' || s[1] == 't':
		return 2
	}
	return 1
}
