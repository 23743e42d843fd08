package task

import (
	"maps"
	"slices"
	"strings"
)

// origin is where a variable came from. A later one in this list wins.
type origin uint8

const (
	// unknownOrigin is that of a variable that nothing here defines, but the environment might.
	unknownOrigin origin = iota
	undefined
	fromDefault
	fromEnvironment
	fromFile
	fromEnvironmentOverride
	fromCommandLine
	fromOverride
	automatic
)

var originNames = [...]string{"", "undefined", "default", "environment", "file", "environment override", "command line", "override", "automatic"}

type variable struct {
	value string
	// simple is set if the value is already expanded.
	simple bool
	origin origin
}

var defaultVariables = [...][2]string{
	{"MAKE", "make"}, {"MAKE_COMMAND", "make"}, {"SHELL", "/bin/sh"}, {".SHELLFLAGS", "-c"}, {"MAKEFILES", ""}, {"MFLAGS", ""}, {"MAKEFLAGS", ""},
	{"RM", "rm -f"}, {"AR", "ar"}, {"ARFLAGS", "rv"}, {"AS", "as"}, {"CC", "cc"}, {"CXX", "g++"}, {"CPP", "$(CC) -E"}, {"FC", "f77"},
	{"LD", "ld"}, {"LEX", "lex"}, {"YACC", "yacc"}, {"MAKEINFO", "makeinfo"}, {"TEX", "tex"}, {"TEXI2DVI", "texi2dvi"},
	{"COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) -c"}, {"COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"}, {"COMPILE.cpp", "$(COMPILE.cc)"},
	{"LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)"}, {"LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)"},
	{"LINK.cpp", "$(LINK.cc)"}, {"LINK.o", "$(CC) $(LDFLAGS)"}, {"OUTPUT_OPTION", "-o $@"},
}

func (m *maker) defineDefaults() {
	for _, pair := range defaultVariables {
		m.variables[pair[0]] = variable{value: pair[1], origin: fromDefault}
	}
	for _, name := range []string{".FEATURES", ".VARIABLES", "MAKE_VERSION", "MAKE_HOST"} {
		m.variables[name] = variable{value: m.mark(opaque, name, false), origin: fromDefault}
	}
	from := fromEnvironment
	if m.EnvOverrides {
		from = fromEnvironmentOverride
	}
	for name, value := range m.Env {
		if m.spend(0) && name != "SHELL" {
			m.variables[name] = variable{value: value, origin: from}
		}
	}
	m.set("CURDIR", m.Dir)
	m.spend(stepWork * len(m.variables))
}

// set gives a value to a variable that make itself keeps.
func (m *maker) set(name, value string) {
	if m.spend(len(value)) && m.variables[name].origin <= fromFile {
		m.variables[name] = variable{value, true, fromFile}
	}
}

// bind hides a variable until the returned function is called.
func (m *maker) bind(name, value string) (restore func()) {
	old := m.variables[name]
	m.variables[name] = variable{value, true, automatic}
	return func() { m.variables[name] = old }
}

func (m *maker) lookup(name string) variable {
	plain := likely(name)
	if isUnknown(plain) {
		// As in $(FLAGS_$(shell uname)): it may be any variable whose name fits, or none.
		m.spend((stepWork + len(plain)) * len(m.variables))
		for _, other := range slices.Sorted(maps.Keys(m.variables)) {
			if v := m.variables[other]; v.origin >= fromFile && v.origin != automatic && !mayBe(plain, "") && mayBe(plain, other) && m.guess(plain+"\x00"+other, false) {
				return v
			}
		}
		return variable{value: m.derived("variable", name), simple: true}
	}
	if v := m.variables[plain]; v.origin != unknownOrigin {
		if !m.spend(len(v.value) / 2) {
			v.value = ""
		}
		return v
	}
	return variable{value: m.unset(plain), simple: true}
}

// value returns a variable, expanded.
func (m *maker) value(name string) string {
	v := m.lookup(name)
	if v.simple {
		return v.value
	}
	if m.expanding[name] {
		return m.unset(name) // make stops, or takes it from the environment
	}
	m.expanding[name] = true
	defer delete(m.expanding, name)
	return m.expand(v.value)
}

type assignment struct {
	name, operator, value      string
	override, export, isDefine bool
	// pattern is that of the targets that it is for.
	pattern string
}

// parseAssignment reads "NAME = VALUE", with any of the operators.
func parseAssignment(line string) (a assignment, ok bool) {
	at := indexOutside(line, ":=")
	rest := strings.TrimLeft(line[at:], ":")
	if !strings.HasPrefix(rest, "=") {
		return a, false
	}
	if line[at] == '=' && at > 0 && strings.IndexByte("+?!", line[at-1]) >= 0 {
		at--
	}
	a.name, a.operator, a.value = strings.TrimSpace(line[:at]), line[at:len(line)-len(rest)+1], strings.TrimLeft(rest[1:], " \t")
	return a, a.name != "" && indexOutside(a.name, " \t") == len(a.name)
}

// parseStatement reads an assignment or the start of a define, with the words that may come first.
func parseStatement(line string) (assignment, bool) {
	override, export := false, false
	for range 4 {
		word, rest := firstWord(line)
		a, ok := parseAssignment(line)
		if !ok && word == "define" && rest != "" && rest[0] != ':' {
			if a, ok = parseAssignment(rest); !ok {
				a, ok = assignment{name: strings.TrimSpace(rest), operator: "="}, true
			}
			a.isDefine = true
		}
		if ok || word != "override" && word != "export" && word != "private" && word != "unexport" {
			a.override, a.export = override, export
			return a, ok
		}
		line, override, export = rest, override || word == "override", export || word == "export"
	}
	return assignment{}, false
}

// prepare expands the parts of an assignment that are expanded where it stands.
func (m *maker) prepare(a assignment) assignment {
	if a.name = likely(strings.TrimSpace(m.expand(a.name))); a.operator == "!=" {
		a.operator, a.value = ":=", m.shell(m.expand(a.value))
	} else if a.operator[0] == ':' {
		a.operator, a.value = ":=", m.expand(a.value)
	}
	return a
}

func (m *maker) assign(a assignment, from origin) {
	if a.override {
		from = fromOverride
	}
	if a.export {
		m.exported[a.name] = true
	}
	old, v := m.variables[a.name], variable{a.value, a.operator == ":=", from}
	if old.origin > from || a.operator == "?=" && old.origin > undefined {
		return
	}
	if a.operator == "+=" && old.origin > undefined {
		if v.simple = old.simple; v.simple {
			v.value = m.expand(v.value)
		}
		if old.value != "" && v.value != "" {
			old.value += " "
		}
		v.value = old.value + v.value
	}
	if m.spend(len(v.value) / 8) { // copying is cheaper than expanding
		m.variables[a.name] = v
	}
}

func (m *maker) addSpecific(targets []string, a assignment) {
	for _, target := range targets {
		if a.pattern = key(target); !m.spend(stepWork) {
			return
		} else if strings.Contains(target, "%") {
			m.patternSpecific = append(m.patternSpecific, a)
		} else {
			m.specific[a.pattern] = append(m.specific[a.pattern], a)
		}
	}
}

// applySpecific sets a target's own variables, which its prerequisites see too.
func (m *maker) applySpecific(target string) (restore func()) {
	var undo []func()
	for _, a := range slices.Concat(m.patternSpecific, m.specific[target]) {
		if _, matches := stemOf(a.pattern, target); m.spend(stepWork) && matches {
			old := m.variables[a.name]
			exported, named := m.exported[a.name]
			undo = append(undo, func() {
				if m.variables[a.name], m.exported[a.name] = old, exported; !named {
					delete(m.exported, a.name)
				}
			})
			m.assign(a, fromFile)
		}
	}
	return func() {
		for _, one := range slices.Backward(undo) {
			one()
		}
	}
}

// environment returns what make adds to that of a recipe.
func (m *maker) environment() map[string]string {
	all := m.exportAll || len(m.targets[".EXPORT_ALL_VARIABLES"]) > 0
	var names []string
	for name, v := range m.variables {
		export, named := m.exported[name]
		if _, inherited := m.Env[name]; !named {
			export = (all || inherited || v.origin == fromCommandLine) && name != "SHELL" && name != "CURDIR" && !strings.HasPrefix(name, "MAKE")
		}
		if export && isShellName(name) && (v.origin == fromFile || v.origin == fromCommandLine || v.origin == fromOverride) {
			names = append(names, name)
		}
	}
	m.spend(stepWork / 4 * len(m.variables))
	slices.Sort(names)
	env := map[string]string{}
	for _, name := range names {
		env[name] = m.value(name)
		m.spend(len(env[name]))
	}
	if flags := m.makeflags(); flags != "" {
		env["MAKEFLAGS"] = flags
	}
	return env
}
