package inline

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// scanSed finds sed's r, w and e commands. It steps over the others so as not to mistake their text.
func scanSed(script string) (actions []Action) {
	for script != "" {
		command, rest := script[0], script[1:]
		var line, afterLine string
		if strings.IndexByte("aic#rRwWe", command) >= 0 {
			line, afterLine, _ = strings.Cut(rest, "\n")
		}
		switch command {
		case '/':
			rest = skipDelimited(script, 1)
		case '\\':
			rest = skipDelimited(rest, 1)
		case 's', 'y':
			rest = strings.TrimLeft(skipDelimited(rest, 2), "gpiImMe0123456789") // a w flag reads as the command
		case 'a', 'i', 'c', '#':
			for rest = afterLine; strings.HasSuffix(line, `\`); {
				line, rest, _ = strings.Cut(rest, "\n")
			}
		case ':', 'b', 't', 'T':
			rest = strings.TrimLeftFunc(rest, func(char rune) bool { return char != ';' && char != '\n' })
		case 'r', 'R':
			actions, rest = append(actions, Action{Path: strings.TrimSpace(line), Op: sdk.Read}), afterLine
		case 'w', 'W':
			actions, rest = append(actions, Action{Path: strings.TrimSpace(line), Op: sdk.Write}), afterLine
		case 'e':
			actions, rest = append(actions, Action{Shell: line}), afterLine
		}
		script = rest
	}
	return actions
}

// skipDelimited skips count parts of s, whose first byte is their delimiter.
func skipDelimited(s string, count int) string {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			if count--; count == 0 {
				return s[i+1:]
			}
		}
	}
	return ""
}

// scanAwk finds awk's redirections, pipes and calls of system.
func scanAwk(script string) (actions []Action) {
	tokens := lexer{language: program.Awk, rest: script}
	tokens.take()
	var verb, before, last string
	for tokens.next.kind != end {
		current := tokens.take()
		switch {
		case current.kind == name && (current.text == "getline" || current.text == "print" || current.text == "printf"):
			verb = current.text
		case current.kind == symbol && strings.Contains(";{}\n", current.text):
			verb = ""
		case current.kind != literal:
		case last == "<" && verb == "getline":
			actions = append(actions, Action{Path: current.text, Op: sdk.Read})
		case (last == ">" || last == ">>") && strings.HasPrefix(verb, "print"):
			actions = append(actions, Action{Path: current.text, Op: sdk.Write})
		case last == "(" && before == "system", last == "|" && strings.HasPrefix(verb, "print"),
			tokens.at("|") && strings.HasPrefix(strings.TrimLeft(tokens.rest, " "), "getline"):
			actions = append(actions, Action{Shell: current.text})
		}
		before, last = last, current.text
	}
	return actions
}

// scanDotCommands finds the commands of SQLite's shell that name a file or a program.
func scanDotCommands(script string) (actions []Action) {
	for line := range strings.Lines(script) {
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		switch path = strings.Trim(path, `'"`); command {
		case ".read", ".import", ".open", ".restore":
			actions = append(actions, Action{Path: path, Op: sdk.Read})
		case ".output", ".once", ".backup", ".save":
			actions = append(actions, Action{Path: path, Op: sdk.Write})
		case ".shell", ".system":
			actions = append(actions, Action{Shell: rest})
		}
	}
	return actions
}
