package redact

import "strings"

// The kinds that are known by what introduces them. Those of tokens are in [shapes].
const (
	kindPassword      = "password"
	kindSecret        = "secret"
	kindPrivateKey    = "private-key"
	kindAuthorization = "authorization"
	kindCookie        = "cookie"
	kindURLLogin      = "url-login"
	kindWebhook       = "webhook-url"
)

// find returns the credentials in s that are known by their own form, or by the words before them.
func find(s string) []span {
	f := finder{text: s}
	for at := 0; at < len(s); {
		if f.inKey && at >= f.notKey {
			if size := keyLine(s[at:]); size > 0 {
				f.add(span{at, at + size, kindPrivateKey, true})
				at += size
				continue
			}
			f.notKey = at + base64Chars.span(s[at:])
		}
		if !wordChars.has(s[at]) {
			if f.program != nil && endsCommand(s, at) {
				f.program = nil
			}
			at += separatorLen(s[at:])
			continue
		}
		end := at + wordChars.span(s[at:])
		f.word(at, end)
		at = max(end, f.done)
	}
	return f.found
}

type finder struct {
	text     string
	found    []span
	done     int         // the end of the last span
	program  *secretFlag // the program of the command at hand, if it takes a password after a short flag
	inKey    bool        // between the markers of a private key
	notKey   int         // the end of the last run that proved to be no line of a key
	notValue int         // the end of the last long run that proved to be no credential
}

// add notes a span, unless it is empty. Only now is a long value followed to its end, so that no text is read twice.
func (f *finder) add(found span) bool {
	if found.to <= found.from {
		return false
	}
	for s := f.text; !found.selfEvident && found.to-found.from >= lookahead && found.to < len(s) && valueChars.has(s[found.to]); found.to++ {
		if strings.HasPrefix(s[found.to:], "..") || strings.HasPrefix(s[found.to:], "/.") {
			break // A path follows.
		}
	}
	f.found, f.done = append(f.found, found), max(f.done, found.to)
	return true
}

// addValue notes the value at text[at:], which may be in quotes.
func (f *finder) addValue(at int, kind string) bool {
	from, to := value(f.text[at:])
	return f.add(span{from: at + from, to: at + to, kind: kind})
}

// word notes the credentials that the word at text[start:end] begins or introduces.
func (f *finder) word(start, end int) {
	word, rest := f.text[start:end], f.text[end:]
	if from, to, kind := token(f.text[start:], len(word)); to > 0 {
		f.add(span{start + from, start + to, kind, true})
		return
	}
	switch {
	case strings.HasSuffix(word, "-----BEGIN"):
		f.inKey = opensPrivateKey(rest)
	case strings.HasSuffix(word, "-----END"):
		f.inKey = false
	case rest == "" && f.program == nil:
	case strings.HasPrefix(rest, "://"):
		f.url(word, end+len("://"))
	case f.flag(start, end), f.header(word, end), f.sql(word, end):
	case start >= f.notValue:
		f.named(start, end)
	}
}

func endsCommand(s string, at int) bool {
	newline := s[at] == '\n' || strings.HasPrefix(s[at:], `\n`)
	return newline && s[at-1] != '\\' || s[at] == ';' || s[at] == '|' || strings.HasPrefix(s[at:], "&&")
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
