package report

import (
	"net/url"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Guess records what an argument of unknown meaning may name: a host, or a path used as op.
func (r *Report) Guess(at Place, word text.Word, op sdk.Op) { r.GuessAs(at, word, Use{Op: op}) }

// GuessAs is Guess for any use.
func (r *Report) GuessAs(at Place, word text.Word, use Use) {
	op := use.Op
	if r.URL(at, word.Text, op) {
		return
	}
	if key, value, ok := strings.Cut(word.Text, "="); ok && !strings.ContainsAny(key, "/ \n") {
		if IsTextName(key) || r.URL(at, value, op) {
			return
		}
		word.Text = value
	}
	word.Text = r.Tilde(strings.TrimPrefix(word.Text, "@"))
	if r.PathLike(at, word) {
		use.Guess = true
		r.Access(at, word, use)
	}
}

// PathLike reports whether word looks like a path, is a watched name or exists.
func (r *Report) PathLike(at Place, word text.Word) bool {
	name := word.Text
	switch {
	case name == "" || len(name) > MaxPath/2 || strings.ContainsAny(name, "\n\x00"):
		return false
	case name[0] == '/' && !strings.Contains(name, "/.") && strings.Count(name[strings.LastIndexByte(name, '/'):], " ") > 1:
		// Prose that starts with a path, unless there is such a file.
	case disk.IsAbs(name) || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../"):
		return true
	case word.Private:
		return false
	case !strings.Contains(name, " ") && (strings.ContainsAny(name, "/.") || r.Watch.Matches(at.Dir, name)):
		return true
	}
	_, kind, _ := r.Disk.Resolve(disk.Join(at.Dir, name), false)
	return kind != disk.Missing
}

// textNames are the words that mark a flag or argument as holding a pattern or prose.
var textNames = []string{
	"exclude", "ignore", "include", "filter", "pattern", "match", "regex", "grep", "glob", "skip", "omit",
	"message", "msg", "title", "body", "description", "comment", "prompt", "query", "search", "format", "label",
	"text", "prefix", "reason", "summary", "subject", "notes", "route", "endpoint",
}

// IsTextName reports whether the value of the flag or argument name is unlikely to be a path.
func IsTextName(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "file") || strings.HasSuffix(name, "-from") || strings.Contains(name, "context") {
		return false
	}
	for _, word := range textNames {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// URL reports whether address is a URL, and records its host or, for file:, a use of its path.
func (r *Report) URL(at Place, address string, op sdk.Op) bool {
	scheme, rest, ok := strings.Cut(address, ":")
	if ok && strings.HasPrefix(rest, "/") && (strings.EqualFold(scheme, "file") || strings.HasSuffix(scheme, "+file")) {
		r.Path(at, filePath(rest), Use{Op: op})
		return true
	}
	if !ok || len(scheme) < 2 || !strings.HasPrefix(rest, "//") || strings.ContainsAny(scheme, "/= \n") {
		return false
	}
	r.Host(rest[2:])
	return true
}

// filePath returns the path of a file: URL, given what follows the colon.
func filePath(rest string) string {
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		if rest = after; !disk.HasDrive(rest) {
			rest = rest[max(strings.IndexByte(rest, '/'), 0):]
		}
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	if len(rest) > 1 && disk.HasDrive(rest[1:]) {
		return rest[1:]
	}
	return rest
}

// Host records the host of an address such as user@host:port/path, and returns it.
func (r *Report) Host(address string) string {
	const maxHost = 255
	if end := strings.IndexAny(address, "/?#\\ \n"); end >= 0 {
		address = address[:end]
	}
	host := address[strings.LastIndexByte(address, '@')+1:]
	if inner, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(inner, "]")
	} else if strings.Count(host, ":") == 1 {
		host, _, _ = strings.Cut(host, ":")
	}
	if !text.Known(host) {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownOther, Text: host})
	}
	host = strings.TrimSuffix(strings.ToLower(r.Holes.Show(host)), ".")
	if host == "" || len(host) > maxHost {
		return ""
	}
	if r.Contacted = append(r.Contacted, host); r.hosts.add(host) {
		r.Effects.Hosts = append(r.Effects.Hosts, host)
	}
	return host
}
