package redact

import "strings"

// secretFlag is a short flag that takes a password. The analyser knows many more; these serve text
// that it does not read, such as a script being written or a command for another machine.
type secretFlag struct {
	program string
	letter  byte
	// attached says that the value never stands apart, and login that it is user:password.
	attached, login bool
}

var secretFlags = []secretFlag{
	{program: "curl", letter: 'u', login: true},
	{program: "sshpass", letter: 'p'}, {program: "login", letter: 'p'}, {program: "mongosh", letter: 'p'},
	{program: "redis-cli", letter: 'a'}, {program: "valkey-cli", letter: 'a'},
	{program: "mysql", letter: 'p', attached: true}, {program: "mysqldump", letter: 'p', attached: true},
	{program: "mysqladmin", letter: 'p', attached: true}, {program: "mariadb", letter: 'p', attached: true},
}

// flag notes the password that the word at text[start:end] introduces as a flag, and reports whether there is one.
func (f *finder) flag(start, end int) bool {
	word, rest := f.text[start:end], f.text[end:]
	if word[0] != '-' {
		for i := range secretFlags {
			if secretFlags[i].program == word {
				f.program = &secretFlags[i]
			}
		}
		return false
	}
	if word == "--password-stdin" {
		line, _, _ := strings.Cut(rest[:min(len(rest), lookahead)], "\n")
		before, after, found := strings.Cut(line, "<<<")
		return found && !strings.ContainsAny(before, ";|&") && f.addValue(end+len(before)+len("<<<")+blankLen(after), kindPassword)
	}
	if word == "--cookie" || word == "-b" && f.program != nil && f.program.login {
		at := argumentStart(rest)
		return at > 0 && f.cookies(end+at+quoteLen(rest[at:]))
	}
	return f.program != nil && len(word) > 1 && f.shortFlag(start, end)
}

func (f *finder) shortFlag(start, end int) bool {
	word, rest, flag := f.text[start:end], f.text[end:], f.program
	at := end + argumentStart(rest)
	switch {
	case flag.login && (word == "--user" || word == "--proxy-user"):
		if strings.HasPrefix(rest, "=") {
			at = end + 1
		}
	case flag.login && word[1] != '-' && word[len(word)-1] == flag.letter && at > end: // -sSu
	case word[1] != flag.letter:
		return false
	case len(word) > 2 || at == end || flag.attached:
		at = start + 2
	}
	if flag.login {
		return f.login(at)
	}
	f.program = nil // In sshpass -p x ssh -p 22, the second is a port.
	return f.addValue(at, kindPassword)
}

// login notes the password in user:password. Without a password, the user's name is a key.
func (f *finder) login(at int) bool {
	opening := quoteLen(f.text[at:])
	text := f.text[at+opening : min(len(f.text), at+opening+lookahead)]
	user := text[:userChars.span(text)]
	if !strings.HasPrefix(text[len(user):], ":") {
		return false
	}
	// A quote and a colon may be the end of a key in JSON, unless a quote closes the word that follows.
	if after := text[1:]; user == "" && opening > 0 && quoteLen(after[valueChars.span(after):]) != opening || strings.HasPrefix(text, `:"`) {
		return false
	}
	from := at + opening + len(user) + 1
	if password, closed := quotedText(f.text[from:], f.text[at:at+opening]); opening > 0 && closed && isData(password) {
		return f.add(span{from: from, to: from + len(password), kind: kindPassword})
	}
	after := f.text[from:]
	if opening > 0 && quoteLen(after) > 0 || after == "" || after[0] == ' ' {
		return canBeSecret(user) && f.add(span{from: at + opening, to: from - 1, kind: kindSecret})
	}
	return f.addValue(from, kindPassword)
}

// sql notes the password in PASSWORD 'x', PASSWORD('x') and IDENTIFIED [WITH plugin] BY 'x'.
func (f *finder) sql(word string, end int) bool {
	rest := f.text[end:]
	at := blankLen(rest)
	switch {
	case len(word) == len("password") && strings.EqualFold(word, "password"):
		if strings.HasPrefix(rest[at:], "(") || strings.HasPrefix(rest[at:], "E'") {
			at++
		}
		// A double quote after a blank more often ends a prompt: read -p "Password " x.
		if size := quoteLen(rest[at:]); at == 0 || size == 0 || rest[at+size-1] != '\'' {
			return false
		}
	case len(word) == len("identified") && strings.EqualFold(word, "identified"):
		by := strings.Index(asciiUpper(rest[:min(len(rest), 48)]), " BY ")
		if by < 0 || by > 0 && !strings.HasPrefix(asciiUpper(rest[:by]), " WITH ") {
			return false
		}
		if at = by + len(" BY "); !strings.HasPrefix(rest[at:], "'") && word != "IDENTIFIED" || strings.HasPrefix(rest[at:], "PASSWORD ") {
			return false
		}
	default:
		return false
	}
	// Inside a shell's quotes, a quote is closed, escaped and opened again.
	if after, ok := strings.CutPrefix(rest[at:], "'"); ok && quoteLen(after) > 1 && strings.HasPrefix(after[quoteLen(after):], "'") {
		at += 1 + quoteLen(after)
	}
	return f.addValue(end+at, kindPassword)
}

// asciiUpper keeps offsets, which strings.ToUpper does not.
func asciiUpper(s string) string {
	upper := []byte(s)
	for i, b := range upper {
		if lowers.has(b) {
			upper[i] = b - 'a' + 'A'
		}
	}
	return string(upper)
}
