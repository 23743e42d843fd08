package command

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// wrapped follows the command that a wrapper runs.
func (x *execution) wrapped() text.Stream {
	if at := indexOf(x.line.Rest, "--"); at > 0 && x.line.Traits.Has(program.OwnsDashes) {
		x.line.Rest = slices.Concat(x.line.Rest[:at], x.line.Rest[at+1:])
	}
	switch {
	case x.line.Traits.Has(program.Appends):
		return x.eachItem()
	case x.line.Prints == program.PrintsPaths: // fd --exec
		for _, path := range x.foundPaths() {
			x.withItems(x.line.Rest, "{}", []text.Word{{Text: path}})
		}
		return x.unknownOutput()
	case x.line.RestRole == program.Line:
		return x.shell(strings.Join(text.Texts(x.line.Rest), " "), x.call.Input)
	}
	return x.nested(x.line.Rest, x.call.Input)
}

// eachItem follows xargs and parallel, which build commands from their input.
func (x *execution) eachItem() text.Stream {
	template, input := x.line.Rest, x.call.Input
	if file, ok := x.first(program.Items); ok {
		input, _ = x.report.Content(x.call.Place, file)
	}
	placeholder, byLine := x.first(program.Placeholder)
	items := splitItems(input, byLine)
	if at := indexOf(template, ":::"); at >= 0 {
		template, items = template[:at], template[at+1:]
	}
	if at := indexOf(template, "--"); at >= 0 && x.line.Traits.Has(program.ItemsFirst) {
		template, items = template[at+1:], template[:at]
	}
	if len(template) == 0 && x.line.RestRole != program.Line {
		template = text.Words("echo")
	}
	singly := byLine || slices.ContainsFunc(x.line.Values, func(value program.Value) bool { return value.Role == program.Text && value.Text == "1" })
	if !singly || len(items) == 0 {
		return x.withItems(template, placeholder, items)
	}
	var output strings.Builder
	for i := 0; i < len(items) && x.report.Err() == nil; i++ {
		output.WriteString(x.withItems(template, placeholder, items[i:i+1]).Text)
	}
	return text.Stream{Text: output.String(), Private: input.Private}
}

func indexOf(words []text.Word, wanted string) int {
	return slices.IndexFunc(words, func(word text.Word) bool { return word.Text == wanted })
}

func splitItems(input text.Stream, byLine bool) (items []text.Word) {
	if input.From == text.Nothing {
		input.Text = text.Output(0)
	}
	var quote rune
	separates := func(char rune) bool {
		if char == quote || char == '\n' {
			quote = 0
		} else if quote == 0 && (char == '"' || char == '\'') {
			quote = char
		}
		return char == '\n' || char == 0 || !byLine && quote == 0 && (char == ' ' || char == '\t')
	}
	for item := range strings.FieldsFuncSeq(input.Text, separates) {
		items = append(items, text.Word{Text: strings.Trim(item, `"' `), Private: input.Private})
	}
	return items
}

// withItems runs template with an item for its placeholder, or else with the items added.
func (x *execution) withItems(template []text.Word, placeholder string, items []text.Word) text.Stream {
	words := slices.Concat(template, items)
	holds := func(word text.Word) bool { return strings.Contains(word.Text, placeholder) }
	if placeholder != "" && len(items) == 1 && slices.ContainsFunc(template, holds) {
		if words = x.substitute(template, placeholder, items[0].Text); template[0].Text != placeholder && x.listed(template[0].Text) != nil && len(words) > 0 {
			words[0] = template[0] // xargs -I url curl url
		}
		for i := range words {
			words[i].Private = words[i].Private || items[0].Private && holds(template[i])
		}
	}
	if x.line.RestRole == program.Line {
		return x.shell(strings.Join(text.Texts(words), " "), text.Stream{})
	}
	return x.nested(words, text.Stream{})
}
