package inline

import (
	"cmp"
	"strings"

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
}

func scanCalls(language program.Language, code string, context Context) []Action {
	s := scanner{context: context, variables: map[string]value{}, imports: map[string]symbolName{}}
	s.lexer.language = language
	s.scan(code)
	return s.actions
}

func (s *scanner) scan(code string) {
	outer := s.lexer
	s.lexer = lexer{language: s.lexer.language, rest: code}
	s.lexer.take()
	s.sequence("")
	s.lexer = outer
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
	first := s.lexer.take()
	if s.lexer.language == program.Python && first.kind == name && (first.text == "import" || first.text == "from") {
		s.pythonImport(first.text)
		return value{}
	}
	assigns := s.lexer.at("=") || s.lexer.atName("in") || s.lexer.atName("of")
	if first.kind != name || !assigns {
		return s.expression(first)
	}
	loops := s.lexer.take().kind == name
	found := s.expression(s.lexer.take())
	if !loops || found.items != nil {
		s.variables[first.text] = found
	}
	return found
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
			s.lexer.take()
			found, owner, member = s.call(owner, member, receiver, s.sequence(")")), "", ""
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
	case isEnvironment(member):
		return value{text: s.context.Environment}
	case member == "home":
		return s.environment("HOME")
	case member == "stdin" || member == "STDIN":
		return value{text: text.Clip(s.context.Input, maxValue)}
	case member == "parent" && receiver.text != "" && text.Known(receiver.text):
		return value{text: receiver.text + "/.."}
	}
	return holesOf(receiver)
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
			found = append(s.sequence("}"), value{})[0]
			s.lexer = outer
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
	if action.Dir = s.context.Dir; len(s.actions) <= report.MaxSteps { // one more has the call refused
		s.actions = append(s.actions, action)
	}
}
