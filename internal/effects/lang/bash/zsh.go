package bash

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// An agent's shell tool may be Bash or zsh. A command is read as Bash would, and then, if it has
// one of the forms below that zsh reads differently, as zsh would.

// both evaluates a script as Bash, and as zsh if that differs.
func (in *interpreter) both(evaluate func()) {
	outer := in.differs
	in.differs = false
	if evaluate(); in.differs && !in.zsh {
		in.zsh = true
		in.capture(evaluate) // the first reading has given the output
		in.zsh = false
	}
	in.differs = outer
}

// inZsh is asked where the shells differ. It reports whether this is the second reading.
func (in *interpreter) inZsh() bool {
	in.differs = in.differs || !in.frame.onlyBash
	return in.zsh && !in.frame.onlyBash
}

// clobbered returns a statement with zsh's ">! file" as a plain redirection. Bash takes "!" for the file.
func (in *interpreter) clobbered(statement *syntax.Stmt) *syntax.Stmt {
	for i, redirect := range statement.Redirs {
		first, ok := redirect.Word.Parts[0].(*syntax.Lit)
		if !ok || !strings.HasPrefix(first.Value, "!") || !strings.Contains(redirect.Op.String(), ">") || !in.inZsh() {
			continue
		}
		changed, target := *statement, *redirect
		args := argsOf(statement)
		next := slices.IndexFunc(args, func(word *syntax.Word) bool { return word.Pos().After(first.Pos()) })
		switch {
		case redirect.Word.Lit() != "!":
			target.Word = &syntax.Word{Parts: append([]syntax.WordPart{&syntax.Lit{Value: first.Value[1:]}}, redirect.Word.Parts[1:]...)}
		case next >= 0:
			target.Word = args[next]
			changed.Cmd = &syntax.CallExpr{Assigns: statement.Cmd.(*syntax.CallExpr).Assigns, Args: slices.Concat(args[:next], args[next+1:])}
		}
		changed.Redirs = slices.Concat(statement.Redirs[:i], []*syntax.Redirect{&target}, statement.Redirs[i+1:])
		statement = &changed
	}
	return statement
}

// runningQualifier matches the glob qualifiers that run a command: e'code' and +function.
var runningQualifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^|]*(e[^\w|]|\+[a-zA-Z_])`) })

// qualified expands a glob that ends in zsh's qualifiers, such as *(D), and reports whether it did.
// Bash takes the same text for an extended glob.
func (e *expansion) qualified(before []syntax.WordPart, glob *syntax.ExtGlob) bool {
	qualifiers := glob.Pattern.Value
	if strings.Contains(qualifiers, "|") || !e.shell.inZsh() {
		return false
	}
	if runningQualifier().MatchString(qualifiers) || strings.Contains(qualifiers, ":") {
		e.shell.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "zsh may run a command or change the names in " + e.shell.written(glob)})
	}
	e.dots = strings.Contains(qualifiers, "D")
	e.word(append(slices.Clip(before), &syntax.Lit{Value: glob.Op.String()[:1]}))
	e.dots = false
	return true
}

// setZshOptions follows setopt and unsetopt, whose names ignore letter case and underscores.
func (in *interpreter) setZshOptions(names []string, on bool) {
	for _, name := range names {
		switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
		case "globdots", "dotglob", "-4":
			in.setOption("dotglob", on)
		case "nocaseglob":
			in.setOption("nocaseglob", on)
		case "caseglob":
			in.setOption("nocaseglob", !on)
		}
	}
}
