package bash

import (
	"path"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// tilde expands a leading ~, ~user, ~+ or ~-, also after name=, and returns the rest.
func (e *expansion) tilde(literal string, whole bool) string {
	if name, rest, ok := strings.Cut(literal, "=~"); ok && !e.single && syntax.ValidName(name) {
		e.add(name + "=")
		literal = "~" + rest
	}
	if !strings.HasPrefix(literal, "~") {
		return literal
	}
	user, _, more := strings.Cut(literal[1:], "/")
	switch {
	case !more && !whole, strings.ContainsAny(user, `\*?[:`):
		return literal
	case user == "":
		e.add(e.shell.variable("HOME").first())
	case user == "+":
		e.add(e.shell.variable("PWD").first())
	case user == "-":
		e.add(e.shell.variable("OLDPWD").first())
	case user == "root" && path.Base(e.shell.report.Effects.Home) != user:
		e.add("/root")
	case path.Dir(e.shell.report.Effects.Home) == "/" && path.Base(e.shell.report.Effects.Home) != user:
		e.add("/home/" + user)
	default:
		e.add(path.Join(e.shell.report.Effects.Home, "..", user))
	}
	return literal[1+len(user):]
}

// literal adds unquoted text. A Windows path keeps its backslashes, as whoever wrote it meant.
func (e *expansion) literal(s string) {
	if strings.Contains(s, carriageReturn) {
		e.shell.report.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "a carriage return outside quotes, which shells read differently"})
	}
	if path := s[strings.IndexByte(s, '=')+1:]; len(path) > 2 && disk.HasDrive(path) && path[2] == '\\' || strings.HasPrefix(s, `Files\`) {
		s = strings.NewReplacer(`\\`, `\\`, `\ `, `\ `, `\`, `\\`).Replace(s)
	}
	e.addPattern(s)
}

// add adds text that is not special.
func (e *expansion) add(s string) {
	if e.started = true; e.shell.report.Spend(0, len(s)) {
		e.text.WriteString(s)
		if e.pattern.Len() <= report.MaxPath && len(s) <= report.MaxPath {
			e.pattern.WriteString(wildcard.Quote(s))
		}
	}
}

// addPattern adds text in which wildcards and backslashes are special.
func (e *expansion) addPattern(s string) {
	if s != "" && e.shell.report.Spend(0, len(s)) {
		e.started, e.globbed = true, e.globbed || strings.ContainsAny(s, "*?[")
		e.text.WriteString(wildcard.Unquote(s))
		e.pattern.WriteString(s)
	}
}

// addValue adds the result of an expansion.
func (e *expansion) addValue(s string, quoted bool) {
	if quoted {
		e.add(s)
	} else {
		e.addSplit(strings.ReplaceAll(s, `\`, `\\`))
	}
}

func (e *expansion) addSplit(s string) {
	separators := e.shell.variable("IFS").first()
	for !e.single && e.shell.report.Err() == nil {
		end := strings.IndexAny(s, separators)
		if end < 0 {
			break
		}
		e.addPattern(s[:end])
		e.endField()
		s = s[end+1:]
	}
	e.addPattern(s)
}

// endField finishes the field being built, replacing a glob by what it matches.
func (e *expansion) endField() {
	if !e.started {
		return
	}
	word, pattern := text.Word{Text: e.text.String()}, e.pattern.String()
	globbed := e.globbed && len(word.Text) <= report.MaxPath && wildcard.Index(pattern) >= 0
	e.text.Reset()
	e.pattern.Reset()
	if e.started, e.globbed = false, false; !e.shell.report.Spend(1, 0) {
		return
	}
	var matches []string
	if globbed {
		word.Glob, matches = pattern, e.glob(pattern)
	}
	if len(matches) == 0 {
		e.done = append(e.done, word)
	}
	for _, word.Text = range matches {
		e.done = append(e.done, word)
	}
}

func (e *expansion) glob(pattern string) []string {
	at := e.shell.place()
	options := disk.GlobOptions{Dots: e.dots || e.shell.option("dotglob") || !e.shell.get("GLOBIGNORE").inherited, Stars: e.shell.option("globstar"), AnyCase: e.shell.option("nocaseglob")}
	matches, err := e.shell.report.Disk.Glob(at.Dir, pattern, options)
	folder, _ := path.Split(wildcard.Unquote(pattern[:wildcard.Index(pattern)]))
	if e.shell.report.Fail(err); len(matches) > 0 {
		e.shell.report.Path(report.Place{Dir: at.Dir}, folder+".", report.Use{Op: sdk.List})
	}
	// In zsh "**/" is always any number of folders. Only the watched files among all those matter.
	if deep := strings.LastIndex(pattern, "**/"); deep >= 0 && !options.Stars && text.Known(at.Dir+pattern) {
		filter := walk.Filter{Globs: true, Only: true, Follow: strings.Contains(pattern, "***/")}
		filter.Add(walk.Rule{Pattern: "**/" + pattern[deep+len("**/"):]})
		for _, name := range e.shell.report.Watched(disk.Join(at.Dir, folder), &filter) {
			if options.Dots || strings.Count("/"+name, "/.") <= strings.Count(pattern[deep:], "/.") {
				matches = append(matches, folder+name)
			}
		}
		if len(matches) > 0 {
			matches = append(matches, wildcard.Unquote(pattern))
		}
	}
	for _, match := range matches {
		e.shell.report.Unescaped(pattern, match)
	}
	return matches
}
