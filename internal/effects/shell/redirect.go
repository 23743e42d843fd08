package shell

import (
	"strings"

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
func (in *Interpreter) redirected(statement *syntax.Stmt) {
	if len(statement.Redirs) == 0 {
		in.command(statement.Cmd)
		return
	}
	statement = in.clobbered(statement)
	outer, at := in.input, in.place()
	var to destination
	for _, redirect := range statement.Redirs {
		in.redirect(redirect, at, &to)
	}
	switch {
	case statement.Cmd == nil && in.input != outer: // $(<file)
		in.write(*in.input)
	case to.redirected:
		content := in.capture(func() { in.command(statement.Cmd) })
		if content.From = text.File; to.file != "" {
			in.wrote(at, to, content)
		}
	default:
		in.command(statement.Cmd)
	}
	if nameOf(statement) != "exec" {
		in.input = outer
	}
}

// wrote notes a file's new content. A branch may not be taken, so there the old content stays too.
func (in *Interpreter) wrote(at report.Place, to destination, content text.Stream) {
	if in.branches > 0 && !to.appended {
		if old, ok := in.Content(at, to.file); ok && old.Text != content.Text && in.Spend(0, len(old.Text)) {
			content.Text, content.Private = strings.TrimSuffix(content.Text, "\n")+"\n"+old.Text, content.Private || old.Private
		}
	}
	in.Wrote(at, to.file, content, to.appended)
}

func (in *Interpreter) redirect(redirect *syntax.Redirect, at report.Place, to *destination) {
	descriptor := ""
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	feed := func(input text.Stream) {
		if descriptor != "" && descriptor != "0" {
			in.Wrote(at, "/dev/fd/"+descriptor, input, false)
			in.Wrote(at, "/proc/self/fd/"+descriptor, input, false)
		}
		// Text on another descriptor is taken for input too, since <&3 or read -u may bring it there.
		if descriptor == "" || descriptor == "0" || in.input.From == text.Nothing {
			in.input = &input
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
		default:
			if in.open(at, word, sdk.Write); descriptor == "" || descriptor == "1" {
				*to = destination{true, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll, word.Text}
			}
		}
	}
}

// open records the opening of a file, and returns what reading it gives.
func (in *Interpreter) open(at report.Place, word text.Word, op sdk.Op) text.Stream {
	in.Access(at, word, report.Use{Op: op})
	if strings.HasPrefix(word.Text, "/dev/tcp/") || strings.HasPrefix(word.Text, "/dev/udp/") {
		in.Host(word.Text[len("/dev/tcp/"):])
		return text.Stream{Text: text.Output(text.Download), From: text.Pipe}
	}
	if word.Text == "/dev/stdin" || word.Text == "/dev/tty" || word.Text == "/dev/fd/0" {
		return *in.input
	}
	content, written := in.Content(at, word.Text)
	if !written {
		content.From = text.File
	}
	return content
}

// document returns the body of a here-document, expanded unless its delimiter is quoted.
func (in *Interpreter) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	body := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		e := expansion{Interpreter: in, single: true}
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
