package redact

import "strings"

// header notes the credentials that word introduces as the name of a header, or as a scheme of authorization.
func (f *finder) header(word string, end int) bool {
	rest := f.text[end:]
	switch word {
	case "Bearer", "bearer", "Basic", "Bot":
		if !strings.HasPrefix(rest, " ") {
			return false
		}
		// With no header's name before it, it may be a word: "Basic usage".
		text := rest[1 : 1+bareLen(rest[1:])]
		return len(text) >= 8 && (digits.within(text) || uppers.within(text[1:]) || len(text) >= 20) &&
			f.add(span{from: end + 1, to: end + 1 + len(text), kind: kindAuthorization})
	}
	cookie := endsWith(word, "cookie")
	if !cookie && !endsWith(word, "authorization") {
		return false
	}
	at, sign := assignment(rest)
	if sign == 0 || strings.HasPrefix(rest, "= ") {
		return false
	}
	opening := quoteLen(rest[at:])
	if opening == 0 && quoteLen(rest) > 0 {
		return false // a JSON number or constant
	}
	if cookie {
		return f.cookies(end + at + opening)
	}
	return f.authorization(end + at + opening)
}

// authorization notes what follows the scheme, or the whole value if it has none.
func (f *finder) authorization(at int) bool {
	const schemes = "bearer basic token bot apikey api-key key oauth negotiate ntlm ssws splunk geniekey jwt sharedkey"
	text := f.text[at:]
	first := text[:wordChars.span(text[:min(len(text), lookahead)])]
	known := listed(schemes, first) && strings.HasPrefix(text[len(first):], " ")
	if known || !digits.within(first) && strings.HasPrefix(text[len(first):], " ") {
		at += len(first) + blankLen(text[len(first):])
	}
	credential := f.text[at : at+bareLen(f.text[at:])]
	return (known || len(credential) >= shortestValue && isMixed(credential) || looksRandom(credential)) &&
		f.add(span{from: at, to: at + len(credential), kind: kindAuthorization})
}

// cookies notes each value in name=value; name=value.
func (f *finder) cookies(at int) (found bool) {
	for {
		text := f.text[at:]
		name := dottedChars.span(text[:min(len(text), lookahead)])
		if name == 0 || !strings.HasPrefix(text[name:], "=") {
			return found
		}
		at += name + 1
		size := bareLen(f.text[at:])
		if !listed("path domain expires max-age samesite", text[:name]) && f.add(span{from: at, to: at + size, kind: kindCookie}) {
			found = true
		}
		if at = max(f.done, at+valueChars.span(f.text[at:min(len(f.text), at+lookahead)])); !strings.HasPrefix(f.text[at:], ";") {
			return found
		}
		at += 1 + blankLen(f.text[at+1:])
		f.done = max(f.done, at)
	}
}

// url notes the credentials in the address whose login or host starts at text[at:].
func (f *finder) url(scheme string, at int) {
	text := f.text[at:min(len(f.text), at+2*lookahead)]
	if end := strings.IndexAny(text, " \t\r\n\"'`\\<>"); end >= 0 {
		text = text[:end]
	}
	authority, path, _ := strings.Cut(text, "/")
	authority = authority[:strings.IndexAny(authority+"?", "?#")]
	if strings.HasPrefix(scheme, "http") {
		f.webhook(authority, path, at+len(text)-len(path))
	} else {
		authority, _, _ = strings.Cut(text, "/") // Clients of databases let a password hold ? and #.
	}
	login := authority[:max(0, strings.LastIndexByte(authority, '@'))]
	user, password, hasPassword := strings.Cut(login, ":")
	// A name without a password is a token, as in https://TOKEN@github.com.
	alone := strings.HasPrefix(scheme, "http") && (password == "" || password == "x-oauth-basic")
	if (alone || looksRandom(user)) && userChars.span(user) == len(user) && canBeSecret(user) {
		from, _, kind := token(f.text[at:], wordChars.span(user))
		if from = min(from, len(user)); kind == "" {
			f.add(span{from: at, to: at + len(user), kind: kindSecret})
		} else {
			f.add(span{at + from, at + len(user), kind, true})
		}
	}
	if hasPassword && !alone && isData(password) {
		f.add(span{from: at + len(user) + 1, to: at + len(login), kind: kindURLLogin})
	}
}

// webhook notes the parts of a path, which starts at text[at:], that let anybody post to it.
func (f *finder) webhook(host, path string, at int) {
	hook := strings.HasPrefix(host, "hooks.") || host == "maker.ifttt.com"
	// These put the secret in the fourth part, whatever it looks like.
	fixed := host == "hooks.slack.com" || host == "hooks.zapier.com" || strings.HasPrefix(path, "api/webhooks/")
	for i := 0; path != ""; i++ {
		part := path[:hookChars.span(path)]
		if hook && (fixed && i >= 3 || len(part) >= 16 && isMixed(part)) && !listed("slack github messages", part) {
			f.add(span{from: at, to: at + len(part), kind: kindWebhook})
		}
		hook = hook || listed("hook hooks webhook webhooks webhookb2", part)
		if !strings.HasPrefix(path[len(part):], "/") {
			return
		}
		path, at = path[len(part)+1:], at+len(part)+1
	}
}
