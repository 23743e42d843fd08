package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// printer writes a command's results. Write errors surface once, from flush.
type printer struct {
	out    *bufio.Writer
	colour bool
}

func newPrinter(c *cli.Context) *printer {
	colour := isTerminal(c.App.Writer) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{out: bufio.NewWriter(c.App.Writer), colour: colour}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// line prints one line, with any control characters in it spelled out.
func (p *printer) line(format string, args ...any) {
	_, _ = p.out.WriteString(plain.Line(fmt.Sprintf(format, args...)) + "\n")
}

// text is line for text of several lines.
func (p *printer) text(text string) {
	_, _ = p.out.WriteString(plain.Text(strings.TrimSuffix(text, "\n")) + "\n")
}

// json prints a value on one line.
func (p *printer) json(value any) error { return stablejson.WriteLine(p.out, value) }

// table prints rows in columns, leaving out empty cells at a row's end. Verdicts are coloured.
func (p *printer) table(rows ...[]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = plain.Line(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(p.pad(cell, widths[i]))
		}
		_, _ = io.WriteString(p.out, strings.TrimRight(line.String(), " ")+"\n")
	}
}

// pad fills a cell to the width of its column and the gap after it.
func (p *printer) pad(cell string, width int) string {
	padding := strings.Repeat(" ", max(0, width-utf8.RuneCountInString(cell))+2)
	if code := map[string]string{"pass": "32", "advise": "36", "ask": "33", "deny": "31"}[cell]; p.colour && code != "" {
		return "\x1b[" + code + "m" + cell + "\x1b[0m" + padding
	}
	return cell + padding
}

func (p *printer) flush() error { return p.out.Flush() }

// printJSON prints a command's one result.
func printJSON(c *cli.Context, value any) error {
	p := newPrinter(c)
	return errors.Join(p.json(value), p.flush())
}

// say prints a command's one line.
func say(c *cli.Context, format string, args ...any) error {
	p := newPrinter(c)
	p.line(format, args...)
	return p.flush()
}

// printText prints a command's one text of several lines.
func printText(c *cli.Context, text string) error {
	p := newPrinter(c)
	p.text(text)
	return p.flush()
}

// warn prints a note on standard error.
func warn(c *cli.Context, format string, args ...any) {
	_, _ = fmt.Fprintln(c.App.ErrWriter, plain.Text(fmt.Sprintf(format, args...)))
}

func jsonFlag(usage string) cli.Flag { return &cli.BoolFlag{Name: "json", Usage: usage} }

// shortDigest is enough of a digest to tell modules apart by eye.
func shortDigest(digest string) string { return digest[:min(len(digest), len("sha256:")+12)] }

// printList prints items as a table or, with --json, as JSON Lines.
func printList[T any](c *cli.Context, items []T, headings []string, row func(T) []string) error {
	p, rows := newPrinter(c), [][]string{headings}
	for _, item := range items {
		if !c.Bool("json") {
			rows = append(rows, row(item))
		} else if err := p.json(item); err != nil {
			return err
		}
	}
	if !c.Bool("json") {
		p.table(rows...)
	}
	return p.flush()
}
