package git

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/pattern"
)

const wildcards = `*?[\`

// newGlob returns a test for a pattern. With segments, only "**" crosses a slash. As in git, an
// invalid pattern matches nothing.
func (r *reader) newGlob(text string, segments, fold bool) func(string) bool {
	first, final := strings.IndexAny(text, wildcards), strings.LastIndexAny(text, wildcards+"]")
	switch {
	case first < 0 && fold:
		return func(name string) bool { return strings.EqualFold(name, text) }
	case first < 0:
		return func(name string) bool { return name == text }
	}
	mode := pattern.EntireString | pattern.GlobLeadingDot
	if segments {
		mode |= pattern.Filenames
	}
	// Most names fail on the pattern's plain start or end, which is far cheaper to try.
	prefix, suffix := text[:first], strings.TrimPrefix(text[final+1:], "/")
	if fold {
		mode, prefix, suffix = mode|pattern.NoGlobCase, "", ""
	}
	compile := sync.OnceValue(func() (compiled *regexp.Regexp) {
		if r.spend(2*fileCost + 256*len(text)) {
			if source, err := pattern.Regexp(bytewise(text), mode); err == nil {
				compiled, _ = regexp.Compile(source)
			}
		}
		return compiled
	})
	return func(name string) bool {
		return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) && compile() != nil &&
			r.spend(len(name)*(1+len(text)/8)) && compile().MatchString(bytewise(name))
	}
}

// bytewise makes each byte a character, since git's wildcards match bytes.
func bytewise(text string) string {
	characters := make([]rune, len(text))
	for i := range characters {
		characters[i] = rune(text[i])
	}
	return string(characters)
}

// rule is a line of an ignore file. The matcher in go-git misreads "[!a]", "a/**" and "!folder".
type rule struct {
	*reader
	dir                           string
	negated, foldersOnly, hasPath bool
	matches                       func(string) bool
}

type rules []rule

// rulesIn returns the rules of an ignore file that applies below dir.
func (t *tree) rulesIn(name, dir string) rules {
	if t.ignores == nil {
		t.ignores = map[[2]string]rules{}
	}
	key := [2]string{name, dir}
	if _, known := t.ignores[key]; !known {
		t.ignores[key] = t.parseRules(t.read(name, maxSmall), dir)
	}
	return t.ignores[key]
}

func (t *tree) parseRules(text, dir string) (parsed rules) {
	fold := t.config().isTrue("core.ignorecase")
	for line := range strings.Lines(text) {
		line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' || !t.spend(fileCost) {
			continue
		}
		r := rule{reader: t.reader, dir: dir}
		trimmed, r.negated = strings.CutPrefix(trimmed, "!")
		trimmed, r.foldersOnly = strings.CutSuffix(trimmed, "/")
		if strings.HasSuffix(trimmed, "/**") { // what is inside, and not the folder itself
			trimmed += "/*"
		}
		r.hasPath, r.matches = strings.Contains(trimmed, "/"), t.newGlob(strings.TrimPrefix(trimmed, "/"), true, fold)
		parsed = append(parsed, r)
	}
	return parsed
}

// match applies the last rule that matches a path itself, whatever they say of its folders.
func (rs rules) match(name string, isFolder bool) (excluded, matched bool) {
	if len(rs) == 0 || !rs[0].spend(2*len(rs)) {
		return false, false
	}
	base := path.Base(name)
	for i := len(rs) - 1; i >= 0; i-- {
		r, subject := &rs[i], base
		if r.hasPath {
			subject = strings.TrimPrefix(name[len(r.dir):], "/")
		}
		if (isFolder || !r.foldersOnly) && r.matches(subject) {
			return !r.negated, true
		}
	}
	return false, false
}

// matchFile is match for a file, which is also excluded if one of its folders is.
func (rs rules) matchFile(name string) (excluded, matched bool) {
	for i := range name {
		if name[i] == '/' {
			var said bool
			if excluded, said = rs.match(name[:i], true); excluded {
				return true, true
			}
			matched = matched || said
		}
	}
	excluded, said := rs.match(name, false)
	return excluded, matched || said
}

// pathspec is the paths that a command names. The zero value matches everything.
type pathspec struct {
	include, exclude []pathPattern
	unsure           bool // it matches everything because it is not understood
}

type pathPattern struct {
	text    string // from the top
	literal bool
	matches func(string) bool
}

// matches reports whether a file is named, or for a folder whether anything in it may be.
func (p pathspec) matches(name string, isFolder bool) bool {
	return p.unsure || (len(p.include) == 0 || slices.ContainsFunc(p.include, func(q pathPattern) bool {
		return q.matches(name) || isFolder && (!q.literal || within(q.text, name))
	})) && !slices.ContainsFunc(p.exclude, func(q pathPattern) bool { return q.matches(name) })
}

// pathspec parses a command's paths. None at all stands for the whole tree.
func (c *call) pathspec(words []string) pathspec {
	spec := pathspec{unsure: c.has("--pathspec-from-file", "--stdin")}
	global := func(name string) bool {
		return c.has("--"+name+"-pathspecs") || config{"": {c.Env["GIT_"+strings.ToUpper(name)+"_PATHSPECS"]}}.isTrue("")
	}
	for _, word := range words {
		spec.unsure = spec.unsure || atRunTime(word)
		magic := map[string]bool{"literal": global("literal"), "glob": global("glob"), "icase": global("icase")}
		if rest, long := strings.CutPrefix(word, ":("); long && !magic["literal"] {
			rest, word, _ = strings.Cut(rest, ")")
			for name := range strings.SplitSeq(rest, ",") {
				magic[name] = true
				spec.unsure = spec.unsure || !slices.Contains([]string{"top", "literal", "glob", "icase", "exclude"}, name)
			}
		} else if rest, short := strings.CutPrefix(word, ":"); short && !magic["literal"] {
			word = strings.TrimLeft(rest, "/!^")
			signs := rest[:len(rest)-len(word)]
			magic["top"], magic["exclude"], word = strings.Contains(signs, "/"), strings.ContainsAny(signs, "!^"), strings.TrimPrefix(word, ":")
		}
		from := c.cwd
		if magic["top"] || !within(from, c.top) {
			from = c.top
		}
		if word = join(from, word); !within(word, c.top) {
			word = c.resolve(word)
		}
		spec.unsure = spec.unsure || !within(word, c.top) || c.renamed && word != c.top
		q := pathPattern{text: c.rel(word), literal: !magic["icase"]}
		glob := func(string) bool { return false }
		if !magic["literal"] && !global("noglob") && strings.ContainsAny(q.text, wildcards) {
			text := q.text
			if prefix := c.rel(from); within(text, prefix) { // the working folder is never a pattern
				text = pattern.QuoteMeta(prefix, 0) + text[len(prefix):]
			}
			// As git does, take app/[id].tsx for the file of that name if there is one.
			q.literal, glob = q.literal && !strings.ContainsAny(text, "*?") && c.exists(word), c.newGlob(text, magic["glob"], magic["icase"])
		}
		q.matches = func(name string) bool {
			return c.spend(4) && (within(name, q.text) || magic["icase"] && within(strings.ToLower(name), strings.ToLower(q.text)) || glob(name))
		}
		if magic["exclude"] {
			spec.exclude = append(spec.exclude, q)
		} else {
			spec.include = append(spec.include, q)
		}
	}
	return spec
}

// single reports whether each path names one file.
func (c *call) single(spec pathspec, words []string) bool {
	if c.top == "" { // there is no top to go by, so look at the words themselves
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
			return strings.ContainsAny(word, "*?[:$") || strings.HasSuffix(word, "/") || strings.HasSuffix(word, ".") || c.isFolder(join(c.cwd, word))
		})
	}
	return !spec.unsure && len(spec.include) > 0 && !slices.ContainsFunc(spec.include, func(q pathPattern) bool {
		return !q.literal || q.text == "" || c.isFolder(c.abs(q.text)) || c.loadIndex().hasFolder(q.text)
	})
}
