package redact

import "strings"

// shape is a kind of token that is known by its prefix. The prefix stays visible.
type shape struct {
	prefix string
	body   *charset
	least  int // the shortest body
	kind   string
}

// shapes lists a longer prefix before any shorter one that it begins with.
var shapes = []shape{
	{"AKIA", &upperDigits, 16, "aws-key"}, {"ASIA", &upperDigits, 16, "aws-key"},
	{"ghp_", &alnum, 20, "github-token"}, {"gho_", &alnum, 20, "github-token"}, {"ghu_", &alnum, 20, "github-token"},
	{"ghs_", &alnum, 20, "github-token"}, {"ghr_", &alnum, 20, "github-token"}, {"github_pat_", &wordChars, 20, "github-token"},
	{"glpat-", &dottedChars, 20, "gitlab-token"}, {"glrt-", &dottedChars, 20, "gitlab-token"},
	{"gldt-", &dottedChars, 20, "gitlab-token"}, {"glptt-", &dottedChars, 20, "gitlab-token"},
	{"xoxb-", &wordChars, 10, "slack-token"}, {"xoxp-", &wordChars, 10, "slack-token"}, {"xoxa-", &wordChars, 10, "slack-token"},
	{"xoxr-", &wordChars, 10, "slack-token"}, {"xoxs-", &wordChars, 10, "slack-token"}, {"xoxe-", &wordChars, 10, "slack-token"},
	{"xapp-", &wordChars, 10, "slack-token"},
	{"sk-ant-", &wordChars, 16, "anthropic-key"},
	{"sk-proj-", &wordChars, 16, "openai-key"}, {"sk-", &wordChars, 20, "openai-key"},
	{"AIza", &wordChars, 30, "google-key"}, {"ya29.", &dottedChars, 20, "google-key"}, {"GOCSPX-", &wordChars, 20, "google-key"},
	{"sk_live_", &alnum, 16, "stripe-key"}, {"sk_test_", &alnum, 16, "stripe-key"}, {"rk_live_", &alnum, 16, "stripe-key"},
	{"rk_test_", &alnum, 16, "stripe-key"}, {"whsec_", &alnum, 16, "stripe-key"},
	{"npm_", &alnum, 30, "npm-token"}, {"hf_", &alnum, 30, "huggingface-token"}, {"pypi-AgE", &wordChars, 30, "pypi-token"},
	{"AGE-SECRET-KEY-1", &upperDigits, 50, kindPrivateKey},
	{"eyJ", &dottedChars, 30, "jwt"},
}

// shortestToken lets nearly every word skip the table.
const shortestToken = 15

// token finds the secret part of the token that s begins with. The first word of s has wordLen bytes.
func token(s string, wordLen int) (from, to int, kind string) {
	if wordLen < len(s) && s[wordLen] == ':' {
		if from, to = telegramToken(s, wordLen); to > 0 {
			return from, to, "telegram-token"
		}
	}
	if wordLen < shortestToken && !strings.HasPrefix(s, "ya29.") {
		return 0, 0, ""
	}
	for _, shape := range shapes {
		if s[0] != shape.prefix[0] || !strings.HasPrefix(s, shape.prefix) {
			continue
		}
		from = len(shape.prefix)
		head := s[from:min(len(s), from+lookahead)]
		if size := shape.body.span(head); size >= shape.least && !isPhrase(head[:size]) {
			return from, from + len(strings.TrimRight(s[from:from+shape.body.span(s[from:])], ".")), shape.kind
		}
	}
	if to = discordToken(s, wordLen); to > 0 {
		return 0, to, "discord-token"
	}
	return 0, 0, ""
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
