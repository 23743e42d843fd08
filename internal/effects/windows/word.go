package windows

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
)

// word reads one word, evaluating the brackets in it. input is what $_ stands for there.
func (in *interpreter) word(input text.Stream) string {
	var word strings.Builder
	var quote byte
	escape := byte('`')
	if in.cmd {
		escape = '^'
	}
	for in.rest != "" && in.Err() == nil {
		char := in.rest[0]
		if quote == 0 && (in.separates(char) || strings.IndexByte(" \t\r,<>", char) >= 0) {
			break
		}
		in.rest = in.rest[1:]
		piece := string([]byte{char})
		switch {
		case char == quote:
			quote, piece = 0, ""
		case quote == '\'':
		case quote == 0 && (char == '"' || char == '\'' && !in.cmd):
			quote, piece = char, ""
		case char == escape && in.rest != "" && (quote == 0 || !in.cmd):
			piece, in.rest = strings.Trim(in.rest[:1], "\r\n"), in.rest[1:]
		case quote == 0 && char == '@' && !in.cmd && opensHereString(in.rest):
			piece = in.hereString(input)
		case char == '%' && in.cmd:
			piece = in.percent()
		case char == '$' && !in.cmd:
			piece = in.dollar(input)
		case quote == 0 && char == '(':
			piece = in.bracket(word.String(), input)
		case quote == 0 && char == '{' && !in.cmd:
			in.variables["_"] = strings.TrimSpace(input.Text)
			in.block('}', text.Stream{})
			piece = ""
		}
		if in.Spend(0, len(piece)) {
			word.WriteString(piece)
		}
	}
	return word.String()
}

func opensHereString(s string) bool {
	return s != "" && (s[0] == '\'' || s[0] == '"') && strings.HasPrefix(strings.TrimLeft(s[1:], " \t\r"), "\n")
}

// hereString reads @'...'@ or @"..."@, given that the first @ has been read.
func (in *interpreter) hereString(input text.Stream) string {
	closer := "\n" + in.rest[:1] + "@"
	in.rest = in.rest[strings.IndexByte(in.rest, '\n'):]
	start := len(in.script.Code) - len(in.rest) + 1
	var body strings.Builder
	for in.rest != "" && !strings.HasPrefix(in.rest, closer) && in.Err() == nil {
		piece := in.rest[:1]
		switch in.rest = in.rest[1:]; {
		case closer[1] == '\'':
		case piece == "`" && in.rest != "" && in.rest[0] != '\n':
			piece, in.rest = in.rest[:1], in.rest[1:]
		case piece == "$":
			piece = in.dollar(input)
		}
		if in.Spend(0, len(piece)) {
			body.WriteString(piece)
		}
	}
	content := strings.TrimSpace(body.String())
	in.hereStrings = append(in.hereStrings, text.Span{Start: start, End: len(in.script.Code) - len(in.rest)})
	in.private, in.rest = append(in.private, content), strings.TrimPrefix(in.rest, closer)
	return content
}

// bracket evaluates (...), which after a name holds the arguments of a method.
func (in *interpreter) bracket(before string, input text.Stream) string {
	output := strings.TrimSpace(in.block(')', input))
	switch method := strings.ToLower(before[max(0, len(before)-32):]); {
	case strings.HasSuffix(method, ".downloadstring"):
		in.URL(in.script.Place, output, "read")
		return text.Output(text.Download)
	case strings.HasSuffix(method, "frombase64string"):
		return text.Output(text.Decoder)
	}
	return output
}

// percent expands cmd's %NAME%, given that the first % has been read.
func (in *interpreter) percent() string {
	name, rest := variableName(in.rest)
	rest, closed := strings.CutPrefix(rest, "%")
	if !closed || name == "" {
		return "%"
	}
	in.rest = rest
	return in.variable(name, "%"+name+"%")
}

// dollar expands PowerShell's $name, $env:NAME, ${name} and $(...), given that the $ has been read.
func (in *interpreter) dollar(input text.Stream) string {
	if rest, ok := strings.CutPrefix(in.rest, "("); ok {
		in.rest = rest
		return strings.TrimSpace(in.block(')', input))
	}
	rest, braced := strings.CutPrefix(in.rest, "{")
	name, rest := variableName(rest)
	if braced {
		rest = strings.TrimPrefix(rest, "}")
	}
	if name == "" {
		return "$"
	}
	in.rest = strings.TrimPrefix(rest, ".FullName")
	return in.variable(name, "$"+name)
}

// variableName splits off a name, in upper case and without "env:".
func variableName(s string) (name, rest string) {
	if len(s) > 4 && strings.EqualFold(s[:4], "env:") {
		s = s[4:]
	}
	rest = strings.TrimLeftFunc(s, func(char rune) bool {
		return 'a' <= char|0x20 && char|0x20 <= 'z' || '0' <= char && char <= '9' || char == '_'
	})
	return strings.ToUpper(s[:len(s)-len(rest)]), rest
}

func (in *interpreter) variable(name, source string) string {
	if content, ok := in.variables[name]; ok {
		return content
	}
	switch name {
	case "PWD", "CD":
		return in.script.Place.Dir
	case "NULL":
		return "nul"
	case "TRUE", "FALSE":
		return source
	}
	if content, ok := in.Variable(name); ok {
		return content
	}
	return in.Holes.New(text.Hole{Source: source})
}
