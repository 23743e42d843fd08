package inline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

const (
	// maxNesting bounds brackets and evals; deeper ones are read as if they were not nested.
	maxNesting = 100
	// maxValue bounds a string that is built up; a longer one is no path, and becomes unknown.
	maxValue = 4096
)

// value is what is known of an expression: a string that may have holes, or a list of them.
// The zero value is unknown.
type value struct {
	text  string
	items []string
	// module names one that was required, or imported from.
	module string
	// file is the one that it holds the contents of.
	file string
}

func (v value) orHole() string {
	if v.text == "" {
		return text.Output(0)
	}
	return v.text
}

// scanner follows calls, and the string variables that are passed to them.
type scanner struct {
	lexer     lexer
	context   Context
	variables map[string]value
	imports   map[string]symbolName
	actions   []Action
	depth     int
	// size is the length of the code, left how much of it follows the call being read, and nested counts evals and templates.
	size, left, nested int
	// afterFor says that a loop's variable may come next.
	afterFor bool
}

func scanCalls(language program.Language, code string, context Context) []Action {
	s := scanner{context: context, variables: map[string]value{}, imports: map[string]symbolName{}}
	s.lexer.language = language
	if s.size = len(code); context.File != "" {
		s.variables["__file__"], s.variables["__filename"] = value{text: context.File}, value{text: context.File}
		s.variables["__dirname"] = value{text: disk.Parent(context.File)}
	}
	s.nested--
	s.scan(code)
	return s.actions
}

func (s *scanner) scan(code string) {
	outer := s.lexer
	s.lexer = lexer{language: s.lexer.language, rest: code}
	s.lexer.take()
	s.nested++
	s.sequence("")
	s.lexer, s.nested = outer, s.nested-1
}

// sequence reads up to the closing bracket, and returns the first value after each comma.
func (s *scanner) sequence(closer string) (values []value) {
	s.depth++
	for fresh := true; s.lexer.next.kind != end && !s.lexer.at(closer); {
		if s.lexer.at(",") || s.lexer.at("\n") {
			fresh = s.lexer.take().text == "," || fresh
			continue
		}
		if found := s.statement(); fresh && closer != "" {
			values, fresh = append(values, found), false
		}
	}
	s.lexer.take()
	s.depth--
	return values
}

// statement reads an expression, an import, an assignment or keyword argument, or "name in list".
func (s *scanner) statement() value {
	first, inLoop := s.lexer.take(), s.afterFor
	s.afterFor = first.kind == name && (first.text == "for" || first.text == "const" || first.text == "let")
	if s.lexer.language == program.Python && first.kind == name && (first.text == "import" || first.text == "from") {
		s.pythonImport(first.text)
		return value{}
	}
	if s.context.File != "" && first.kind == name && (first.text == "def" || first.text == "function") {
		s.parameters()
		return value{}
	}
	assigns := s.lexer.at("=") || s.lexer.atName("in") || s.lexer.atName("of")
	if first.kind != name || !assigns {
		found := s.expression(first)
		if s.lexer.language == program.Python && s.lexer.atName("as") { // with open(name) as file
			s.lexer.take()
			s.variables[s.lexer.take().text] = found
		}
		return found
	}
	loops := s.lexer.take().kind == name
	found := s.expression(s.lexer.take())
	if !loops || found.items != nil {
		s.variables[first.text] = found
	} else if s.context.File != "" && inLoop {
		delete(s.variables, first.text)
	}
	return found
}

// parameters reads a function's name and its parameters, which hide the variables of the same names.
func (s *scanner) parameters() {
	if s.lexer.next.kind == name {
		s.lexer.take()
	}
	// It only looks ahead, and to the next bracket at most, so that no text is read many times.
	for list, first := s.lexer, true; s.lexer.at("(") && list.next.kind != end && !list.at(")") && (first || !list.at("(")); first = false {
		if before := list.take(); before.kind == symbol && (before.text == "(" || before.text == "," || before.text == "\n") {
			delete(s.variables, list.next.text)
		}
	}
}

func (s *scanner) expression(first token) value {
	left := s.operand(first)
	for s.lexer.at("+") || s.lexer.at("/") || s.lexer.at(".") {
		operator := s.lexer.take().text
		if s.lexer.next.kind == symbol && !s.lexer.at("(") {
			break
		}
		right := s.operand(s.lexer.take())
		switch {
		case left.text == "" && right.text == "", len(left.text)+len(right.text) > maxValue:
			left = value{}
		case operator == "/":
			left = join([]value{left, right})
		default:
			left = value{text: left.orHole() + right.orHole()}
		}
	}
	if s.lexer.at("?") || s.lexer.at("=") || s.lexer.at("!") || s.lexer.atName("is") { // only the test's result is left
		return value{}
	}
	return left
}

// operand reads a literal, name or bracket with the calls, members and subscripts that follow it.
func (s *scanner) operand(first token) value {
	found := s.primary(first)
	if first.kind == symbol && first.text != "(" && first.text != "[" {
		return found
	}
	var receiver value
	owner, member := "", ""
	if first.kind == name {
		known := s.imported(first.text)
		receiver, owner, member = value{module: known.owner}, known.owner, known.member
	}
	for s.depth < maxNesting {
		switch {
		case s.lexer.at("("):
			left := s.left
			if s.nested == 0 {
				left = len(s.lexer.rest)
			}
			s.left = left
			s.lexer.take()
			args := s.sequence(")")
			s.left = left
			found, owner, member = s.call(owner, member, receiver, args), "", ""
		case s.lexer.at("[") || s.lexer.at("{") && member == "$ENV":
			closer := map[string]string{"[": "]", "{": "}"}[s.lexer.take().text]
			bare := s.lexer.next
			keys := append(s.sequence(closer), value{})
			if found = (value{}); isEnvironment(member) {
				found = s.environment(keys[0].text, bare.text)
			}
		case s.lexer.at(".") && s.memberFollows():
			s.lexer.take()
			receiver, owner, member = found, cmp.Or(found.module, member), s.lexer.take().text
			found = s.member(owner, member, receiver)
		case s.lexer.language == program.General && member != "" && (s.lexer.next.kind == literal || s.lexer.next.kind == template):
			return s.call(owner, member, receiver, []value{s.primary(s.lexer.take())}) // unlink "path"
		default:
			return found
		}
	}
	return found
}

// memberFollows tells a member's dot from Perl's and PHP's concatenation.
func (s *scanner) memberFollows() bool {
	return s.lexer.rest != "" && isNameByte(s.lexer.rest[0]) && s.lexer.rest[0] != '$'
}

func (s *scanner) primary(first token) value {
	switch {
	case first.kind == literal:
		return value{text: first.text}
	case first.kind == template:
		return value{text: s.interpolate(first.text)}
	case first.kind == backquoted:
		s.act(Action{Shell: s.interpolate(first.text)})
	case first.kind == name && !text.Known(first.text):
		return value{text: first.text} // the shell put something unknown here
	case first.kind == name:
		return s.variables[first.text]
	case s.depth >= maxNesting:
	case first.text == "{":
		s.sequence("}")
	case first.text == "(" || first.text == "[":
		values := s.sequence(map[string]string{"(": ")", "[": "]"}[first.text])
		if len(values) == 1 && first.text == "(" {
			return values[0]
		}
		items := make([]string, len(values))
		for i, item := range values {
			items[i] = item.orHole()
		}
		return value{items: items}
	}
	return value{}
}

func (s *scanner) member(owner, member string, receiver value) value {
	switch {
	case isEnvironment(owner):
		return s.environment(member)
	case isEnvironment(member) && (member != "env" || slices.Contains([]string{"process", "Bun", "Deno", "meta"}, owner)): // not config.env
		return value{text: s.context.Environment}
	case member == "home":
		return s.environment("HOME")
	case member == "stdin" || member == "STDIN":
		return value{text: text.Clip(s.context.Input, maxValue)}
	case member == "parent" && receiver.text != "" && text.Known(receiver.text):
		return value{text: receiver.text + "/.."}
	}
	return s.derived(member, receiver)
}

// keepsText names the functions and members that give back the text of what they are given.
var keepsText = strings.Fields("read readlines toString decode strip trim dumps stringify dict items values copy repr format")

// derived returns what is known of the result of an unlisted function. In a whole program, most of
// what is worked out from a secret is none, such as a server's answer to a request with a key.
func (s *scanner) derived(function string, from ...value) value {
	result := holesOf(from...)
	switch {
	case s.context.File == "":
	case slices.Contains(keepsText, function) && len(from) > 0:
		result.file = from[0].file
	default:
		result.text = strings.Map(func(char rune) rune {
			if string(char) == text.Output(text.Download) || string(char) == text.Output(text.Decoder) {
				return char
			}
			return -1
		}, result.text)
	}
	return result
}

func isEnvironment(name string) bool {
	return name == "environ" || name == "env" || name == "ENV" || name == "$ENV" || name == "$_SERVER" || name == "$_ENV"
}

func (s *scanner) environment(names ...string) value {
	for _, name := range names {
		if found, ok := s.context.Variable(name); ok {
			return value{text: found}
		}
	}
	return value{}
}

// interpolate fills in {name}, ${name} and #{name}.
func (s *scanner) interpolate(template string) string {
	var filled strings.Builder
	for filled.Len() <= maxValue {
		before, rest, _ := strings.Cut(template, "{")
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return filled.String() + template
		}
		var found value
		if s.depth < maxNesting {
			outer := s.lexer
			s.lexer = lexer{language: s.lexer.language, rest: inner + "}"}
			s.lexer.take()
			s.nested++
			found = append(s.sequence("}"), value{})[0]
			s.lexer, s.nested = outer, s.nested-1
		}
		if strings.HasSuffix(before, "$ENV") {
			before, found = strings.TrimSuffix(before, "ENV"), s.environment(strings.Trim(inner, `'"`))
		}
		filled.WriteString(strings.TrimRight(before, "$#") + found.orHole())
		template = after
	}
	return ""
}

// holesOf returns what is known of a value computed from others: only where its text came from.
func holesOf(values ...value) (result value) {
	for _, from := range values {
		for rest := from.text; len(result.text) < 64 && !text.Known(rest); {
			rest = rest[text.Index(rest):]
			result.text, rest = result.text+rest[:text.HoleSize], rest[text.HoleSize:]
		}
	}
	return result
}

func (s *scanner) act(action Action) {
	if action.Dir, action.Offset = s.context.Dir, s.size-s.left; len(s.actions) <= report.MaxSteps { // one more has the call refused
		s.actions = append(s.actions, action)
	}
}
