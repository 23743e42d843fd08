package task

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// textFunction calls a function that only works on text.
func (m *maker) textFunction(name string, args []string) string {
	last := args[arity(name)-1]
	words := strings.Fields(last)
	if !m.spend(stepWork / 2 * len(words)) {
		return ""
	}
	switch name {
	case "strip":
		return strings.Join(words, " ")
	case "sort":
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " ")
	case "subst":
		return m.subst(args[0], args[1], last)
	case "patsubst":
		return m.patsubst(args[0], args[1], last)
	case "findstring":
		if strings.Contains(last, args[0]) || isUnknown(args[0]+last) && m.guess(args[0]+"\x00in\x00"+last, strings.Contains(likely(last), likely(args[0]))) {
			return args[0]
		}
		return ""
	case "filter", "filter-out":
		return m.filter(args[0], last, name == "filter")
	case "addprefix":
		return m.eachWord(m.presentWords(last), func(word string) string { return args[0] + word })
	case "addsuffix":
		return m.eachWord(m.presentWords(last), func(word string) string { return word + args[0] })
	case "join":
		first := strings.Fields(args[0])
		for i := range min(len(first), len(words)) {
			first[i] += words[i]
		}
		return strings.Join(append(first, words[min(len(first), len(words)):]...), " ")
	case "wildcard":
		return strings.Join(m.wildcard(last, false), " ")
	case "words", "word", "wordlist", "firstword", "lastword":
		return m.selectWords(name, args, words)
	}
	return m.eachWord(words, func(word string) string { return m.partOfPath(name, word) })
}

// eachWord joins the results that are not empty.
func (m *maker) eachWord(words []string, change func(string) string) string {
	var results []string
	for _, word := range words {
		result := change(word)
		if !m.spend(len(result)) {
			return ""
		}
		if result != "" {
			results = append(results, result)
		}
	}
	return strings.Join(results, " ")
}

// presentWords leaves out undefined variables, unless this reading takes them to be set.
func (m *maker) presentWords(s string) []string {
	return slices.DeleteFunc(strings.Fields(s), func(word string) bool { return likely(word) == "" && m.empty(word) })
}

func (m *maker) subst(from, to, s string) string {
	switch {
	case isUnknown(from) && !strings.Contains(s, from) && s != "":
		return m.derived("subst", from+to+s)
	case from == "":
		return s + to
	case !m.spend(strings.Count(s, from) * len(to)):
		return ""
	}
	// The text of a command's output changes too, so its substitution no longer gives it.
	return replaceChars(strings.ReplaceAll(s, from, to), func(char rune) rune {
		if isMark(char) && !isUnset(char) && m.spend(len(from)+len(to)) && !strings.ContainsRune(to, char) {
			char, _ = utf8.DecodeRuneInString(m.derived("subst", from+to+string(char)))
		}
		return char
	})
}

// stemOf returns what the "%" of a pattern matches.
func stemOf(pattern, word string) (stem string, matches bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	stem, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(stem, suffix)
	return stem, hasPrefix && hasSuffix
}

// mayMatch reports whether a word may match once the unknown parts of both are known.
func mayMatch(pattern, word string) bool {
	if !isUnknown(pattern) && !isUnknown(word) {
		return false
	}
	ends := func(s string) (first, last string) {
		wild := func(char rune) bool { return char == '%' || isUnknownChar(char) }
		parts := strings.FieldsFunc("^"+s+"$", wild)
		return parts[0], parts[len(parts)-1]
	}
	a, y := ends(pattern)
	b, z := ends(word)
	return (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) && (strings.HasSuffix(y, z) || strings.HasSuffix(z, y))
}

func (m *maker) patsubst(from, to, s string) string {
	return m.eachWord(strings.Fields(s), func(word string) string {
		stem, matches := stemOf(from, word)
		switch {
		case !m.spend(len(from)), likely(word) == "":
			return word
		case !matches && mayMatch(from, word):
			stem = m.derived("stem", from+word)
		case !matches:
			return word
		}
		if !strings.Contains(from, "%") {
			return to
		}
		return strings.Replace(to, "%", stem, 1)
	})
}

func (m *maker) filter(patterns, s string, keep bool) string {
	list, unknownPatterns := strings.Fields(patterns), isUnknown(patterns)
	exact := map[string]bool{}
	wild := slices.DeleteFunc(slices.Clone(list), func(pattern string) bool {
		exact[pattern] = true
		return !strings.Contains(pattern, "%")
	})
	// One guess decides for all the words that may match.
	guess := sync.OnceValue(func() bool { return m.guess(patterns+"\x00filter\x00"+s, false) })
	return m.eachWord(strings.Fields(s), func(word string) string {
		matches := exact[word] || slices.ContainsFunc(wild, func(pattern string) bool {
			_, matches := stemOf(pattern, word)
			return !m.spend(0) || matches
		})
		if !matches && (unknownPatterns || isUnknown(word)) {
			matches = slices.ContainsFunc(list, func(pattern string) bool { return !m.spend(len(pattern)+len(word)) || mayMatch(pattern, word) }) && guess()
		}
		if matches != keep {
			return ""
		}
		return word
	})
}

func (m *maker) selectWords(name string, args, words []string) string {
	number := func(i int) int {
		n, _ := strconv.Atoi(strings.TrimSpace(args[i]))
		return max(n, 0)
	}
	from, to := 1, len(words)
	switch name {
	case "firstword":
		to = 1
	case "lastword":
		from = len(words)
	case "word":
		from, to = number(0), number(0)
	case "wordlist":
		from, to = number(0), number(1)
	}
	// An unknown may be any number of words, which moves those that follow it.
	counted := words[:min(to, len(words))]
	if name == "lastword" {
		counted = words[max(len(words)-1, 0):]
	}
	switch {
	case slices.ContainsFunc(counted, isUnknown) || slices.ContainsFunc(args[:arity(name)-1], isUnknown):
		return m.derived(name, strings.Join(args, ","))
	case name == "words":
		return strconv.Itoa(len(words))
	case from < 1 || from > min(to, len(words)):
		return ""
	}
	return strings.Join(words[from-1:min(to, len(words))], " ")
}

func (m *maker) partOfPath(function, word string) string {
	dir, file := path.Split(word)
	extension := path.Ext(file)
	switch {
	case function == "abspath" || function == "realpath":
		if !isUnknown(word) {
			return resolve(m.Dir, word)
		}
		return word // cleaning it could drop an unknown
	case function == "dir" && !isUnknown(file):
		return cmp.Or(dir, "./")
	case function == "notdir" && !isUnknown(file):
		return file
	case function == "suffix" && !isUnknown(cmp.Or(extension, file)):
		return extension
	case function == "basename" && !isUnknown(cmp.Or(extension, file)):
		return strings.TrimSuffix(word, extension)
	}
	return m.derived(function, word)
}

// wildcard expands patterns. If literal is set, a word that has no wildcard is kept unchecked.
func (m *maker) wildcard(patterns string, literal bool) (paths []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			pattern = m.value("HOME") + "/" + rest
		}
		if literal && !strings.ContainsAny(pattern, "*?[") {
			paths = append(paths, pattern)
		} else if matches, known := m.glob(pattern); known {
			paths = append(paths, matches...)
		} else {
			paths = append(paths, m.mark(m.render(pattern), "wildcard", likely(pattern) == "")) // the shell can expand it
		}
	}
	return paths
}

// globWork is what a look at the disk costs.
const globWork = 4096

func (p *planner) glob(pattern string) (matches []string, known bool) {
	if p.Glob == nil || isUnknown(pattern) {
		return nil, false
	}
	result, seen := p.globs[pattern]
	if !seen && p.spend(globWork) {
		result.matches, result.known = p.Glob(p.Dir, pattern)
		p.globs[pattern] = result
	}
	if !p.spend(stepWork * len(result.matches)) {
		return nil, false
	}
	return result.matches, result.known
}

type globResult struct {
	matches []string
	known   bool
}
