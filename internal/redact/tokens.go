package redact

import "strings"

// shape is a kind of token that is known by its prefix. The prefix stays visible.
type shape struct {
	prefix string
	body   *charset
	least  int // the shortest body
}

// shapes lists a longer prefix before any shorter one that it begins with.
var shapes = []shape{
	{"AKIA", &upperDigits, 16}, {"ASIA", &upperDigits, 16}, // AWS
	{"ghp_", &alnum, 20}, {"gho_", &alnum, 20}, {"ghu_", &alnum, 20}, {"ghs_", &alnum, 20}, // GitHub
	{"ghr_", &alnum, 20}, {"github_pat_", &wordChars, 20},
	{"glpat-", &dottedChars, 20}, {"glrt-", &dottedChars, 20}, {"gldt-", &dottedChars, 20}, // GitLab
	{"glptt-", &dottedChars, 20},
	{"xoxb-", &wordChars, 10}, {"xoxp-", &wordChars, 10}, {"xoxa-", &wordChars, 10}, // Slack
	{"xoxr-", &wordChars, 10}, {"xoxs-", &wordChars, 10}, {"xoxe-", &wordChars, 10}, {"xapp-", &wordChars, 10},
	{"sk-ant-", &wordChars, 16},                           // Anthropic
	{"sk-proj-", &wordChars, 16}, {"sk-", &wordChars, 20}, // OpenAI
	{"AIza", &wordChars, 30}, {"ya29.", &dottedChars, 20}, {"GOCSPX-", &wordChars, 20}, // Google
	{"sk_live_", &alnum, 16}, {"sk_test_", &alnum, 16}, {"rk_live_", &alnum, 16}, // Stripe
	{"rk_test_", &alnum, 16}, {"whsec_", &alnum, 16},
	{"npm_", &alnum, 30}, {"hf_", &alnum, 30}, {"pypi-AgE", &wordChars, 30},
	{"eyJ", &dottedChars, 30}, // JWT
}

// shortestToken lets nearly every word skip the table.
const shortestToken = 15

// token finds the secret part of the token that s begins with. The first word of s has wordLen bytes.
func token(s string, wordLen int) (from, to int) {
	if wordLen < len(s) && s[wordLen] == ':' {
		if from, to = telegramToken(s, wordLen); to > 0 {
			return from, to
		}
	}
	if wordLen < shortestToken && !strings.HasPrefix(s, "ya29.") {
		return 0, 0
	}
	for _, shape := range shapes {
		if s[0] != shape.prefix[0] || !strings.HasPrefix(s, shape.prefix) {
			continue
		}
		from = len(shape.prefix)
		head := s[from:min(len(s), from+lookahead)]
		if size := shape.body.span(head); size >= shape.least && !isPhrase(head[:size]) {
			return from, from + len(strings.TrimRight(s[from:from+shape.body.span(s[from:])], "."))
		}
	}
	return 0, discordToken(s, wordLen)
}

// isPhrase tells a name such as sk-learn-model-selection-notes from a random body.
func isPhrase(body string) bool {
	return strings.Count(body, "-") >= 2 && !digits.within(body) && !uppers.within(body)
}

// telegramToken matches a bot's number, a colon and 35 characters; in a URL, "bot" comes first.
func telegramToken(s string, wordLen int) (from, to int) {
	id := strings.TrimPrefix(s[:wordLen], "bot")
	if len(id) < 6 || len(id) > 11 || digits.span(id) != len(id) {
		return 0, 0
	}
	from = wordLen + 1
	if size := wordChars.span(s[from:]); size >= 30 && uppers.within(s[from:from+size]) {
		return from, from + size
	}
	return 0, 0
}

// discordToken measures three dotted parts: the bot's number in base64, a time and a signature.
func discordToken(s string, wordLen int) int {
	const timeLen, leastSignature = len(".123456."), 27
	signature := wordLen + timeLen
	if wordLen < 23 || wordLen > 28 || s[0] < 'M' || s[0] > 'O' || signature >= len(s) ||
		s[wordLen] != '.' || wordChars.span(s[wordLen+1:signature]) != timeLen-2 || s[signature-1] != '.' {
		return 0
	}
	if size := wordChars.span(s[signature:]); size >= leastSignature {
		return signature + size
	}
	return 0
}

// opensPrivateKey reports whether rest, which follows -----BEGIN, labels a private key.
func opensPrivateKey(rest string) bool {
	const longestLabel = len(" ENCRYPTED PRIVATE KEY")
	return strings.Contains(rest[:min(len(rest), longestLabel)], " PRIVATE KEY")
}

// keyLine measures the line of a private key that s begins with. Only what looks like key material
// counts, since a command could sit between the markers.
func keyLine(s string) int {
	const shortestLine = 32
	size := base64Chars.span(s)
	head := s[:min(size, lookahead)]
	if size >= shortestLine && uppers.within(head) && lowers.within(head) || size >= 4 && s[size-1] == '=' {
		return size
	}
	return 0
}
