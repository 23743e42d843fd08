package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// find's arguments are an expression, which no row can describe. These are its words that take a value.
const findValued = " -type -xtype -maxdepth -mindepth -regextype -printf -regex -iregex -size -perm -user -group -uid -gid -links -inum -newer -newermt " +
	"-mtime -mmin -atime -amin -ctime -cmin -samefile -lname -fstype "

// findNeutral are its words that select nothing.
const findNeutral = " ( ) -a -and -depth -d -xdev -mount -follow -maxdepth -mindepth -regextype -print -print0 -printf -ls -true "

// selection is what the tests of an expression select so far. It errs towards more:
// brackets are ignored, and only names narrow a search.
type selection struct {
	// names are the -name tests of each alternative of -o.
	names    [][]string
	excluded []walk.Rule
	pruned   []walk.Rule
	// narrowed says, for each alternative, that it has some test.
	narrowed []bool
	depth    int
}

func (x *execution) find() text.Stream {
	args := x.call.Args[1:]
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s", "-O3", "--"}, args[0].Text) {
		args = args[1:]
	}
	count := slices.IndexFunc(args, func(word text.Word) bool {
		return strings.HasPrefix(word.Text, "-") || word.Text == "(" || word.Text == "!"
	})
	if count < 0 {
		count = len(args)
	}
	roots, expression := args[:count], args[count:]
	if count == 0 {
		roots = text.Words(".")
	}
	for _, root := range roots {
		x.report.Access(x.call.Place, root, report.Use{Op: sdk.List, Recursive: true})
	}
	selected := selection{names: [][]string{nil}, narrowed: []bool{false}}
	for negated := false; len(expression) > 0 && x.report.Spend(1, 0); {
		word := expression[0].Text
		expression = x.findTerm(word, expression[1:], negated, roots, &selected)
		negated = word == "!" || word == "-not" || negated && word == "("
	}
	return text.Stream{Text: strings.Join(x.found(roots, &selected), "\n") + "\n"}
}

// findTerm acts on one word of the expression, and returns what follows its values.
func (x *execution) findTerm(word string, rest []text.Word, negated bool, roots []text.Word, selected *selection) []text.Word {
	value, after := "", rest[min(1, len(rest)):]
	if len(rest) > 0 {
		value = rest[0].Text
	}
	last := len(selected.names) - 1
	switch word {
	case "-delete":
		for _, path := range x.found(roots, selected) {
			x.report.Path(x.call.Place, path, report.Use{Op: sdk.Delete})
		}
	case "-exec", "-execdir", "-ok", "-okdir":
		end := slices.IndexFunc(rest, func(word text.Word) bool { return word.Text == ";" || word.Text == "+" })
		if end < 0 {
			end = len(rest)
		}
		for _, path := range x.found(roots, selected) {
			x.nested(x.substitute(rest[:end], "{}", path), text.Stream{})
		}
		return rest[min(end+1, len(rest)):]
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		x.report.Path(x.call.Place, value, report.Use{Op: sdk.Write})
		return after
	case "-o", "-or", ",":
		selected.names, selected.narrowed = append(selected.names, nil), append(selected.narrowed, false)
	case "-prune":
		for _, name := range selected.names[last] {
			selected.pruned = append(selected.pruned, walk.Rule{Pattern: name, Exclude: true, OnlyFolders: true})
		}
		if len(rest) > 0 && value == "-o" {
			selected.names[last], selected.narrowed[last] = nil, false
			return after
		}
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		selected.name(value, word, negated)
		return after
	default:
		if word == "-maxdepth" {
			selected.depth, _ = strconv.Atoi(value)
		}
		neutral := strings.Contains(findNeutral, " "+word+" ") || word == "-type" && (value == "f" || value == "d") || word == "!" || word == "-not"
		selected.narrowed[last] = selected.narrowed[last] || !neutral
		if strings.Contains(findValued, " "+word+" ") {
			return after
		}
	}
	return rest
}

func (s *selection) name(pattern, test string, negated bool) {
	last := len(s.names) - 1
	s.narrowed[last] = s.narrowed[last] || strings.Trim(pattern, "*") != ""
	switch {
	case !text.Known(pattern):
	case negated:
		s.excluded = append(s.excluded, walk.Rule{Pattern: pattern, Exclude: true, OnlyFiles: true})
	case test == "-iname":
		s.names[last] = append(s.names[last], pattern, strings.ToLower(pattern))
	case test == "-name":
		s.names[last] = append(s.names[last], pattern)
	case strings.HasSuffix(pattern, "/*"): // any name will do
	default: // a path's last part is a test of the name, or of a folder to prune
		s.names[last] = append(s.names[last], pattern[strings.LastIndexByte(pattern, '/')+1:])
	}
}

// found returns, for each root, a path that stands for all that is selected below it.
func (x *execution) found(roots []text.Word, selected *selection) []string {
	filter := &walk.Filter{Exact: true, Depth: selected.depth, OmitFile: "! -name '%s'", OmitFolder: "! -path '*/%s/*'"}
	if !slices.ContainsFunc(selected.names, func(names []string) bool { return len(names) == 0 }) {
		for _, name := range slices.Concat(selected.names...) {
			filter.Rules, filter.Only = append(filter.Rules, walk.Rule{Pattern: name}), true
		}
	}
	if filter.Rules = append(filter.Rules, selected.pruned...); len(selected.names) == 1 {
		filter.Rules = append(filter.Rules, selected.excluded...)
	}
	x.report.Spend(len(filter.Rules)+len(selected.names), 0)
	return x.below(roots, filter, !slices.Contains(selected.narrowed, false))
}

func (x *execution) below(roots []text.Word, filter *walk.Filter, some bool) []string {
	hole := x.report.Holes.New(text.Hole{Kind: text.Below, Source: "{}", Filter: filter, Some: some})
	paths := make([]string, len(roots))
	for i, root := range roots {
		paths[i] = disk.Child(root.Text, hole)
	}
	return paths
}

// substitute returns words with item in place of each placeholder.
func (x *execution) substitute(words []text.Word, placeholder, item string) []text.Word {
	words = slices.Clone(words)
	for i := range words {
		if count := strings.Count(words[i].Text, placeholder); count > 0 && x.report.Spend(0, count*len(item)) {
			words[i].Text, words[i].Glob = strings.ReplaceAll(words[i].Text, placeholder, item), ""
		}
	}
	return words
}
