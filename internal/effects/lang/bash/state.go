package bash

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"mvdan.cc/sh/v3/syntax"
)

// MaxAlternatives is how many possible values of one variable are followed.
const MaxAlternatives = 64

// All of a shell's state is kept as variables, so that one mechanism forks and joins it.
// These keys cannot be a variable's name; nor can "name()" for a function, "name=" for an alias
// or "-name" for an option.
const (
	keyDir    = "."
	keyStayed = ".stayed"
	keyStack  = ".stack"
)

// value is one possible value of a variable.
type value struct {
	// items has one element for a plain variable, and none if it is unset.
	items []string
	// inherited says that the script has not set it, so it comes from the environment.
	inherited bool
	// sparse says that an element's position in items is not its index.
	sparse            bool
	exported, private bool
	// approximate says that it may be wrong, so that no branch is left out because of it.
	approximate bool
	level       int
	function    *function
}

func scalar(content string) value { return value{items: []string{content}} }

func (v value) first() string {
	if len(v.items) == 0 {
		return ""
	}
	return v.items[0]
}

func (v value) equal(other value) bool {
	return v.inherited == other.inherited && v.exported == other.exported && v.function == other.function && slices.Equal(v.items, other.items)
}

type change struct {
	name   string
	values []value
}

// state holds the variables, and a trail of their earlier values by which a branch is undone.
type state struct {
	variables map[string][]value
	trail     []change
	// forked says that some variable has had several possible values.
	forked bool
	// dead says that this path has left by exit, return, break or continue.
	dead bool
}

func (s *state) bind(name string, values []value) {
	if s.variables == nil {
		s.variables = map[string][]value{}
	}
	s.trail = append(s.trail, change{name, s.variables[name]})
	s.variables[name], s.forked = values, s.forked || len(values) > 1
}

func (s *state) undo(mark int) {
	for _, old := range slices.Backward(s.trail[mark:]) {
		s.variables[old.name] = old.values
	}
	s.trail = s.trail[:mark]
}

func (in *interpreter) set(name string, v value) {
	// An unknown argument may be several, or none.
	v.approximate = v.approximate || in.frame.approximate && (name == "@" || syntax.ValidName(name)) || name == "@" && !text.Known(strings.Join(v.items, ""))
	if v.level = in.frame.level; v.exported && syntax.ValidName(name) {
		in.exported = union(in.exported, name)
	}
	in.state.bind(name, []value{v})
}

// alternatives returns the possible values of name. There is always at least one.
func (in *interpreter) alternatives(name string) []value {
	if values := in.state.variables[name]; len(values) > 0 {
		return values
	}
	return []value{{inherited: true}}
}

// get returns the value of name as this shell sees it. Callers pin it first if it has several.
func (in *interpreter) get(name string) value {
	values := in.state.variables[name]
	if len(values) == 0 || values[0].level < in.frame.level && !values[0].exported {
		return value{inherited: true}
	}
	if len(values) > 1 && name != keyDir {
		return scalar(in.lost(name))
	}
	return values[0]
}

func (in *interpreter) lost(name string) string {
	return in.report.Holes.New(text.Hole{Kind: text.Lost, Source: "$" + name})
}

func (in *interpreter) option(name string) bool {
	return slices.ContainsFunc(in.state.variables["-"+name], func(v value) bool { return len(v.items) > 0 && v.level == in.frame.level })
}

func (in *interpreter) place() report.Place {
	at := report.Place{Dir: in.get(keyDir).first(), Windows: in.frame.windows}
	for _, stayed := range in.state.variables[keyStayed] {
		at.Stayed = union(at.Stayed, stayed.items...)
	}
	return at
}

func (in *interpreter) setPlace(at report.Place) {
	in.set(keyDir, scalar(at.Dir))
	in.setStayed(at.Stayed)
}

func (in *interpreter) setStayed(dirs []string) {
	if len(dirs) > 0 || len(in.state.variables[keyStayed]) > 0 {
		in.set(keyStayed, value{items: dirs[:min(len(dirs), MaxAlternatives)]})
	}
}

func union(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// pinned calls evaluate once for each combination of the possible values of the working folder
// and of the variables that the nodes mention.
func (in *interpreter) pinned(nodes func(visit func(syntax.Node)), evaluate func()) {
	if !in.state.forked {
		evaluate()
		return
	}
	names := []string{keyDir}
	nodes(func(node syntax.Node) {
		for node := range syntax.Preorder(node) {
			in.report.Spend(0, 16) // so that a loop cannot walk a large tree without end
			if name := mentioned(node); len(in.state.variables[name]) > 1 {
				names = union(names, name)
			}
		}
	})
	in.pin(append(names, "HOME", "IFS"), evaluate)
}

func mentioned(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.ParamExp:
		if node.Param != nil && (isPositional(node.Param.Value) || node.Param.Value == "#") {
			return "@"
		} else if node.Param != nil {
			return node.Param.Value
		}
	case *syntax.Assign:
		if node.Name != nil && (node.Append || node.Naked || node.Index != nil) {
			return node.Name.Value
		}
	}
	return ""
}

func (in *interpreter) pin(names []string, evaluate func()) {
	for len(names) > 0 && len(in.state.variables[names[0]]) < 2 {
		names = names[1:]
	}
	if len(names) == 0 {
		evaluate()
		return
	}
	if in.inScript() && in.sampled(names, evaluate) {
		return
	}
	var outcomes []outcome
	for _, v := range in.state.variables[names[0]] {
		if in.report.Spend(1, 0) {
			outcomes = append(outcomes, in.branch(func() {
				in.state.bind(names[0], []value{v})
				in.pin(names[1:], evaluate)
			}))
		}
	}
	in.join(outcomes...)
}
