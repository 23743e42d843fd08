package task

import (
	"cmp"
	"slices"
	"strings"
)

// parser reads one makefile, or the text of one $(eval).
type parser struct {
	*maker
	lines []string
	next  int
	// conditions has the open conditionals.
	conditions []condition
	// recipe is that of the last rule, while more lines may join it.
	recipe *recipe
}

type condition struct {
	// active is set in the branch that is taken, and done from then on.
	active, done bool
	// guessed is set if this or an outer condition was not known.
	guessed bool
}

// parse reads text. The lines of a file are counted; those of an $(eval) are where it stands.
func (m *maker) parse(text string, isFile bool) {
	if !m.enter() {
		return
	}
	defer m.leave()
	p := parser{maker: m, lines: strings.Split(text, "\n")}
	for p.next < len(p.lines) {
		if isFile {
			m.at.line = p.next + 1
		}
		line := p.takeLine()
		if !m.spend(len(line)) {
			return
		}
		prefix := cmp.Or(m.variables[".RECIPEPREFIX"].value, "\t")[:1]
		if p.recipe == nil || !strings.HasPrefix(line, prefix) {
			p.line(line, isFile)
		} else if p.top().active {
			p.recipe.add(strings.ReplaceAll(line[1:], "\n"+prefix, "\n"), m.at)
		}
	}
	if len(p.conditions) > 0 {
		m.problem("a conditional has no endif")
	}
}

// takeLine returns the next line, with those that backslashes join to it.
func (p *parser) takeLine() string {
	start := p.next
	for p.next++; p.next < len(p.lines) && endsInEscape(p.lines[p.next-1]); {
		p.next++
	}
	return strings.Join(p.lines[start:p.next], "\n")
}

func endsInEscape(s string) bool { return (len(s)-len(strings.TrimRight(s, `\`)))%2 == 1 }

// joinLines makes one space of each backslash and newline, with the space around them.
func joinLines(s string) string {
	parts := strings.Split(s, "\\\n")
	for i := range len(parts) - 1 {
		parts[i], parts[i+1] = strings.TrimRight(parts[i], " \t"), strings.TrimLeft(parts[i+1], " \t")
	}
	last := len(parts) - 1
	if last > 1 {
		parts = slices.Concat(parts[:1], slices.DeleteFunc(slices.Clone(parts[1:last]), func(part string) bool { return part == "" }), parts[last:])
	}
	return strings.Join(parts, " ")
}

// indexOutside returns where s has one of chars, outside references and with no backslash before
// it, or len(s).
func indexOutside(s, chars string) int {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '$':
			i += referenceLength(s[i:]) - 1
		case s[i] == '\\' && i+1 < len(s) && strings.IndexByte(`\#:;`, s[i+1]) >= 0:
			i++
		case strings.IndexByte(chars, s[i]) >= 0:
			return i
		}
	}
	return len(s)
}

func firstWord(s string) (word, rest string) {
	s = strings.TrimLeft(s, " \t\n")
	if end := strings.IndexAny(s, " \t\n"); end >= 0 {
		return s[:end], strings.TrimLeft(s[end:], " \t\n")
	}
	return s, ""
}

func (p *parser) top() condition {
	if len(p.conditions) == 0 {
		return condition{active: true}
	}
	return p.conditions[len(p.conditions)-1]
}

// line reads one that is not part of a recipe.
func (p *parser) line(raw string, isFile bool) {
	line := joinLines(raw)
	line = strings.ReplaceAll(line[:indexOutside(line, "#")], `\#`, "#")
	word, rest := firstWord(line)
	a, isAssignment := parseStatement(line)
	if isAssignment && a.isDefine {
		a.value = p.takeDefinition()
	}
	if word == "" || !isAssignment && p.conditional(word, rest) || !p.top().active {
		return
	}
	p.recipe = nil
	switch {
	case isAssignment:
		p.assign(p.prepare(a), fromFile)
	case word == "include" || word == "-include" || word == "sinclude":
		p.include(p.expand(rest), word != "include" || p.top().guessed)
	case word == "export" || word == "unexport":
		if rest == "" {
			p.exportAll = word == "export"
		}
		for name := range strings.FieldsSeq(p.expand(rest)) {
			p.exported[name] = word == "export"
		}
	case word == "undefine" || word == "override" && strings.HasPrefix(rest, "undefine "):
		if name := strings.TrimSpace(p.expand(strings.TrimPrefix(rest, "undefine "))); word == "override" || p.variables[name].origin <= fromFile {
			p.variables[name] = variable{origin: undefined}
		}
	case word == "vpath":
		p.usesSearchPath = true
	case (word == "load" || word == "-load") && !strings.HasPrefix(rest, ":"):
		p.problem("it loads a program into make")
	default:
		p.rule(raw, line, isFile)
	}
}

// takeDefinition returns the lines up to the matching endef.
func (p *parser) takeDefinition() string {
	var body []string
	for depth := 1; p.next < len(p.lines); {
		line := joinLines(p.takeLine())
		switch word, _ := firstWord(line[:indexOutside(line, "#")]); {
		case !p.spend(len(line)):
			return ""
		case strings.HasPrefix(line, "\t"):
		case word == "define":
			depth++
		case word == "endef":
			if depth--; depth == 0 {
				return strings.Join(body, "\n")
			}
		}
		body = append(body, line)
	}
	p.problem("a define has no endef")
	return ""
}

// conditional reports whether the line is part of one.
func (p *parser) conditional(word, rest string) bool {
	switch word {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		outer := p.top()
		p.conditions = append(p.conditions, condition{done: !outer.active, guessed: outer.guessed})
	case "else", "endif":
		if len(p.conditions) == 0 {
			p.problem("a conditional has no start")
			return true
		}
		if word == "endif" {
			p.conditions = p.conditions[:len(p.conditions)-1]
			return true
		}
		word, rest = firstWord(rest)
	default:
		return false
	}
	c, asked := p.top(), len(p.asked)
	c.active = !c.done && (word == "" || p.test(word, strings.TrimSpace(rest)))
	c.done, c.guessed = c.done || c.active, c.guessed || len(p.asked) > asked
	p.conditions[len(p.conditions)-1] = c
	return true
}

func (p *parser) test(word, rest string) bool {
	if word == "ifdef" || word == "ifndef" {
		v := p.lookup(strings.TrimSpace(p.expand(rest)))
		return (v.value == "" || isUnknown(v.value) && p.empty(v.value)) == (word == "ifndef")
	}
	var sides []string
	if strings.HasPrefix(rest, "(") && strings.Contains(rest, ")") {
		if sides = splitArguments(rest[1:strings.LastIndexByte(rest, ')')], '(', 2); len(sides) == 2 {
			sides[0], sides[1] = strings.TrimRight(sides[0], " \t"), strings.TrimLeft(sides[1], " \t")
		}
	}
	for len(rest) > 1 && (rest[0] == '"' || rest[0] == '\'') {
		side, after, _ := strings.Cut(rest[1:], rest[:1])
		sides, rest = append(sides, side), strings.TrimSpace(after)
	}
	if len(sides) != 2 || word != "ifeq" && word != "ifneq" {
		p.problem("a condition is not understood")
		return p.guess(rest, true)
	}
	return p.equal(p.expand(sides[0]), p.expand(sides[1])) == (word == "ifeq")
}

// rule reads a rule, or a variable for its targets. raw still has its comment, which after a
// semicolon is part of the recipe.
func (p *parser) rule(raw, line string, isFile bool) {
	if indexOutside(line, ":") >= indexOutside(line, ";") {
		// It is either calls that give nothing, or a rule whose colon is in a variable.
		end := indexOutside(line, ";")
		text := p.expand(line[:end])
		if !strings.Contains(text, ":") {
			if strings.TrimFunc(text, func(char rune) bool { return char <= ' ' || isMark(char) }) != "" {
				p.problem("a line is neither a rule nor an assignment")
			} else if !isFile && p.at.file != "" && isUnknown(likely(text)) {
				p.open("what is evaluated is only known at run time")
			}
			return
		}
		line = strings.ReplaceAll(text, "$", "$$") + line[end:]
		raw = line
	}
	colon := indexOutside(line, ":")
	targets := strings.Fields(strings.ReplaceAll(p.expand(strings.TrimSuffix(line[:colon], "&")), `\:`, ":"))
	rest, double := strings.CutPrefix(line[min(colon+1, len(line)):], ":")
	if a, ok := parseStatement(rest); ok && !strings.Contains(a.name, ";") {
		p.addSpecific(targets, p.prepare(a))
		return
	}
	p.recipe = &recipe{}
	if at := indexOutside(raw, ";#"); strings.HasPrefix(raw[at:], ";") {
		p.recipe.add(raw[at+1:], p.at)
	}
	p.addRule(targets, p.expand(rest[:indexOutside(rest, ";")]), p.recipe, double)
}
