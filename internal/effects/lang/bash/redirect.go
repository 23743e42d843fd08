package bash

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
	"mvdan.cc/sh/v3/syntax"
)

// destination is where a statement's standard output is redirected.
type destination struct {
	redirected, appended bool
	file                 string
}

// redirected evaluates a statement with its redirections.
func (in *interpreter) redirected(statement *syntax.Stmt) {
	if len(statement.Redirs) == 0 {
		in.command(statement.Cmd)
		return
	}
	statement = in.clobbered(statement)
	outer, at := in.frame.input, in.place()
	var to destination
	for _, redirect := range statement.Redirs {
		in.redirect(redirect, at, &to)
	}
	switch {
	case statement.Cmd == nil && in.frame.input != outer: // $(<file)
		in.write(*in.frame.input)
	case to.redirected:
		content := in.capture(func() { in.command(statement.Cmd) })
		if content.From = text.File; isSocket(to.file) { // the same as a pipe to nc
			host, port, _ := strings.Cut(to.file[len("/dev/tcp/"):], "/")
			in.commands.Follow(command.Call{Args: text.Words("nc", host, port), Place: at, Input: content})
		} else if to.file != "" {
			in.wrote(at, to, content)
		}
	default:
		in.command(statement.Cmd)
	}
	if nameOf(statement) != "exec" {
		in.frame.input = outer
	}
}

// wrote notes a file's new content. A branch may not be taken, so there the old content stays too.
func (in *interpreter) wrote(at report.Place, to destination, content text.Stream) {
	if in.branches > 0 && !to.appended {
		if old, ok := in.report.Content(at, to.file); ok && !strings.Contains(content.Text, old.Text) && in.report.Spend(0, len(old.Text)) {
			content.Text, content.Private = strings.TrimSuffix(content.Text, "\n")+"\n"+old.Text, content.Private || old.Private
		} else if !ok && in.conditions > 0 && in.report.Disk.Kind(disk.Join(at.Dir, to.file)) == disk.File {
			content.Text += text.Output(0)
		}
	}
	in.report.Wrote(at, to.file, content, to.appended)
}

func (in *interpreter) redirect(redirect *syntax.Redirect, at report.Place, to *destination) {
	descriptor := ""
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	feed := func(input text.Stream) {
		if descriptor != "" && descriptor != "0" {
			in.report.Wrote(at, "/dev/fd/"+descriptor, input, false)
			in.report.Wrote(at, "/proc/self/fd/"+descriptor, input, false)
		}
		// Text on another descriptor is taken for input too, since <&3 or read -u may bring it there.
		if descriptor == "" || descriptor == "0" || in.frame.input.From == text.Nothing {
			in.frame.input = &input
		}
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		feed(text.Stream{Text: in.document(redirect), Private: true, From: text.Written})
		return
	case syntax.WordHdoc:
		word := in.joined(redirect.Word)
		input := text.Stream{Text: word.Text + "\n", Private: word.Private, From: text.Written}
		if text.Index(word.Text) == 0 {
			input.From = text.Pipe
		}
		feed(input)
		return
	}
	for _, word := range in.fields(redirect.Word) {
		duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut && strings.Trim(word.Text, "0123456789-") == ""
		switch {
		case duplicates:
			if redirect.Op == syntax.DplOut && (descriptor == "" || descriptor == "1") && word.Text != "1" {
				*to = destination{redirected: true}
			}
		case redirect.Op == syntax.RdrIn:
			feed(in.open(at, word, sdk.Read))
		case redirect.Op == syntax.RdrInOut:
			in.open(at, word, sdk.Write)
			feed(in.open(at, word, sdk.Read))
		case isSocket(word.Text):
			in.open(at, word, sdk.Write)
			*to = destination{redirected: true, file: word.Text}
		default:
			appends := redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
			if in.report.Access(at, word, report.Use{Op: sdk.Write, Adds: appends}); descriptor == "" || descriptor == "1" {
				*to = destination{true, appends, word.Text}
			}
		}
	}
}

// open records the opening of a file, and returns what reading it gives.
func (in *interpreter) open(at report.Place, word text.Word, op sdk.Op) text.Stream {
	if isSocket(word.Text) {
		in.report.Host(word.Text[len("/dev/tcp/"):])
		return text.Stream{Text: text.Output(text.Download), From: text.Pipe}
	}
	in.report.Access(at, word, report.Use{Op: op})
	if word.Text == "/dev/stdin" || word.Text == "/dev/tty" || word.Text == "/dev/fd/0" {
		return *in.frame.input
	}
	content, written := in.report.Content(at, word.Text)
	if !written {
		content.From = text.File
		if op == sdk.Read && !in.report.IsRemote() && !strings.HasPrefix(word.Text, "/dev/") {
			content.Text = in.report.Printed(-1, content.Text, "", []string{disk.Clean(disk.Join(at.Dir, word.Text))})
		}
	}
	return content
}

// isSocket reports whether a name is Bash's way to open a connection.
func isSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}

// document returns the body of a here-document, expanded unless its delimiter is quoted.
func (in *interpreter) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	body := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		e := expansion{shell: in, single: true}
		e.quoted(redirect.Hdoc.Parts, "$`\\")
		body = e.text.String()
	}
	if redirect.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(body) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		body = stripped.String()
	}
	return body
}
