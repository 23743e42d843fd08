package walk

import (
	"path"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/wildcard"
)

// maxBraces bounds the {a,b} groups in a pattern, since matching tries every combination.
const maxBraces = 4

// Filter says which files below a folder a program would read. The zero value reads them all.
type Filter struct {
	// Rules are the program's own includes and excludes. The last that matches decides.
	Rules []Rule
	// Only says that a file must be included by a rule; with Folders, one of its folders will do.
	Only, Folders bool
	// Exact says that the files are chosen by name alone, and not also by their contents.
	Exact bool
	// Globs says that patterns are written as in .gitignore, not as in the shell.
	Globs bool
	// SkipHidden leaves out names that start with a dot, and Ignores what ignore files list.
	SkipHidden, Ignores bool
	// Follow goes through symbolic links.
	Follow bool
	// Picks, if set, says by its contents whether the program would print a file. Those that it
	// would stand for a watched folder, and with OnlyPicked no other watched file counts either.
	Picks      func(name string) bool
	OnlyPicked bool
	// Depth is how many levels are read; 0 is all.
	Depth int
	// OmitFile and OmitFolder are formats for what to add to the call to leave out a name.
	OmitFile, OmitFolder string
}

// Rule includes or excludes what its pattern matches.
type Rule struct {
	Pattern string
	Exclude bool
	// OnlyFiles and OnlyFolders limit what the rule applies to.
	OnlyFiles, OnlyFolders bool
}

// GlobRule reads a pattern of ripgrep's, which excludes if it starts with "!".
func GlobRule(glob string) Rule {
	pattern, exclude := strings.CutPrefix(glob, "!")
	pattern, folders := strings.CutSuffix(pattern, "/")
	return Rule{Pattern: pattern, Exclude: exclude, OnlyFolders: folders}
}

// Add appends a rule. An include narrows the search to what is included, except that
// grep reads everything else too when its first rule is an exclude.
func (f *Filter) Add(rule Rule) {
	excludesFirst := false
	for _, earlier := range f.Rules {
		if !earlier.OnlyFolders {
			excludesFirst = earlier.Exclude && earlier.OnlyFiles
			break
		}
	}
	f.Only = f.Only || !rule.Exclude && !excludesFirst
	f.Rules = append(f.Rules, rule)
}

// AddType narrows the search to one of ripgrep's file types.
func (f *Filter) AddType(name string) {
	switch name {
	case "all":
		f.Add(Rule{Pattern: "*.*"})
	case "sh":
		f.Add(Rule{Pattern: ".env"})
	}
	f.Add(Rule{Pattern: "*." + name})
}

type decision uint8

const (
	undecided decision = iota
	included
	excluded
)

// decide applies rules to a path relative to where they were given.
func decide(rules []Rule, globs bool, relative string, folder bool) decision {
	for i := len(rules) - 1; i >= 0; i-- {
		rule := rules[i]
		switch {
		case rule.OnlyFiles && folder, rule.OnlyFolders && !folder, !rule.matches(relative, globs):
		case rule.Exclude:
			return excluded
		default:
			return included
		}
	}
	return undecided
}

func (r Rule) matches(relative string, globs bool) bool {
	anchored := strings.Contains(r.Pattern, "/")
	if !anchored {
		relative = path.Base(relative)
	}
	switch {
	case !globs:
		return wildcard.Match(r.Pattern, relative) || anchored && wildcard.Match(r.Pattern, "./"+relative)
	case strings.Count(r.Pattern, "{") > maxBraces:
		return !r.Exclude
	}
	return wildcard.MatchPath(strings.TrimPrefix(r.Pattern, "/"), relative)
}
