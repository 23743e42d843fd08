package command

import (
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/search"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// syntaxes gives each search program's own syntax for patterns. The others have grep's.
var syntaxes = map[string]search.Syntax{
	"egrep": search.Extended, "zegrep": search.Extended, "ugrep": search.Extended, "ug": search.Extended, "fgrep": search.Fixed, "zfgrep": search.Fixed,
	"pcregrep": search.Perl, "pcre2grep": search.Perl, "ag": search.Perl, "ack": search.Perl, "rg": search.Rust, "rga": search.Rust,
	"select-string": search.DotNet, "sls": search.DotNet,
}

// searchFlags lists what a search's flags change. With any flag that is not here, it may print every line.
var searchFlags = map[string]func(*search.Query){
	"-E --extended-regexp":                         func(q *search.Query) { q.Syntax = search.Extended },
	"-F -Q --fixed-strings --literal -simplematch": func(q *search.Query) { q.Syntax = search.Fixed },
	"-P --perl-regexp --pcre2":                     func(q *search.Query) { q.Syntax = search.Perl },
	"-G --basic-regexp":                            func(q *search.Query) { q.Syntax = search.Basic },
	"-i -y -S --ignore-case --smart-case":          func(q *search.Query) { q.IgnoreCase = true },
	"-w --word-regexp":                             func(q *search.Query) { q.WholeWord = true },
	"-x --line-regexp":                             func(q *search.Query) { q.WholeLine = true },
	"-v --invert-match -notmatch":                  func(q *search.Query) { q.Invert = true },
	"-U --multiline --multiline-dotall":            func(q *search.Query) { q.Multiline = true },
	"-z --null-data":                               func(q *search.Query) { q.NullData = true },
	"-e --regexp -r -R --recursive --dereference-recursive -n -N --line-number --no-line-number -H -h --with-filename --no-filename -I -a --text -s " +
		"--no-messages --case-sensitive -o --only-matching -A -B -C --context --after-context --before-context -m --max-count --include --exclude " +
		"--exclude-dir --color --colour --colors --binary-files -g --glob --iglob -t --type -T --type-not --type-add -u --unrestricted -. --hidden --no-ignore " +
		"--no-ignore-vcs --follow --heading --no-heading --column --vimgrep --json -p --pretty --trim --stats --sort --sortr -M --max-columns -d --max-depth " +
		"--max-filesize -j --threads -b --byte-offset -Z -0 --null --no-config --no-pager --full-name --untracked --no-index --no-color --line-buffered " +
		"--ignore --ignore-dir -l -L --files-with-matches --files-without-match --name-only -c --count --count-matches -q --quiet --silent " +
		"-pattern -path -literalpath -context -include -exclude -casesensitive -allmatches -list -raw": nil,
}

var searchFlag = sync.OnceValue(func() map[string]func(*search.Query) {
	byName := map[string]func(*search.Query){}
	for names, change := range searchFlags {
		for name := range strings.FieldsSeq(names) {
			byName[name] = change
		}
	}
	return byName
})

// matches returns whether the search selects a line of some text. It is nil if any text may do.
func (x *execution) matches() func(content string) bool {
	if !x.line.Traits.Has(program.Searches) || x.line.Has(program.Patterns, program.Shell) || !x.line.Has(program.Pattern) {
		return nil
	}
	own := syntaxes[x.command.Program]
	query := search.Query{Patterns: text.Texts(x.all(program.Pattern)), Syntax: own, IgnoreCase: own == search.DotNet || x.command.Program == "ag"}
	for _, flag := range x.line.Flags {
		name, _, _ := strings.Cut(flag.Text, "=")
		if own == search.DotNet {
			name = strings.ToLower(name)
		}
		change, known := searchFlag()[name]
		// To ripgrep, -E names an encoding and -z unpacks.
		if !known && strings.Trim(name, "-0123456789") != "" || own == search.Rust && (name == "-E" || name == "-z") || x.command.Program == "ag" && name == "-G" {
			return nil
		} else if change != nil {
			change(&query)
		}
	}
	// Given a revision, git prints what that holds, which is not what is on the disk.
	if x.command.Program == "git" && slices.ContainsFunc(x.all(program.Read), func(word text.Word) bool { return !x.exists(word.Text) && !strings.HasPrefix(word.Text, ":") }) {
		return nil
	}
	compiled := sync.OnceValue(func() search.Matcher { return search.Compile(query) })
	return func(content string) bool { return compiled().Prints(content) }
}

// searched returns a read as a search makes it, which prints only some lines or none.
func (x *execution) searched(use report.Use) report.Use {
	if x.line.Traits.Has(program.Searches) && !x.line.Has(program.Shell) {
		use.Prints, use.Quiet = x.matches(), x.line.Prints == program.PrintsPaths || x.line.Prints == program.PrintsName
	}
	return use
}
