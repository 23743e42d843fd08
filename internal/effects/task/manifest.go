package task

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxBrackets bounds the depth to which the parser could recurse.
const maxBrackets = 20_000

// manifest is a JSON file, which may have comments.
type manifest struct {
	file string
	root hujson.Value
	// newlines has the offset of each one.
	newlines []int
}

// readManifest reads a file that exists. One that is not understood is reported, and is empty.
func (p *planner) readManifest(file string) manifest {
	m := manifest{file: file}
	p.at = position{file: file}
	text, _ := p.read(file)
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		p.problem("it has too many brackets")
	} else if root, err := hujson.Parse([]byte(text)); err == nil {
		m.root = root
	} else if text != "" {
		p.problem("it is not JSON") // the parser's message would quote it
	}
	for i := range len(text) {
		if text[i] == '\n' {
			m.newlines = append(m.newlines, i)
		}
	}
	return m
}

func (m manifest) position(v hujson.Value) position {
	line, _ := slices.BinarySearch(m.newlines, v.StartOffset)
	return position{m.file, line + 1}
}

// members returns an object's values by name. Of two with one name the last counts, as in JavaScript.
func members(v hujson.Value) map[string]hujson.Value {
	byName := map[string]hujson.Value{}
	if object, ok := v.Value.(*hujson.Object); ok {
		for _, member := range object.Members {
			byName[textOf(member.Name)] = member.Value
		}
	}
	return byName
}

// elements returns those of an array, or else the value itself.
func elements(v hujson.Value) []hujson.Value {
	if array, ok := v.Value.(*hujson.Array); ok {
		return array.Elements
	}
	return []hujson.Value{v}
}

// textOf returns a string, number or boolean as text, and anything else as "".
func textOf(v hujson.Value) string {
	if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() != 'n' {
		return withoutMarks(literal.String())
	}
	return ""
}

// knownName reports whether the name of a script or goal is known, and is a problem if not.
func (p *planner) knownName(name string) bool {
	if isUnknown(name) {
		p.open("the name of what is run is only known at run time")
	}
	return !isUnknown(name)
}

// maxPattern bounds a pattern for the names of scripts.
const maxPattern = 256

// matching returns the names that a regular expression matches, in order.
func (p *planner) matching(pattern string, scripts map[string]hujson.Value) []string {
	if !p.spend(stepWork * len(pattern)) {
		return nil
	}
	compiled, err := regexp.Compile(pattern[:min(len(pattern), maxPattern)])
	if err != nil || len(pattern) > maxPattern || strings.Contains(pattern, "{") { // a count could make it large
		p.problem("the pattern for names is not understood")
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(scripts)), func(name string) bool {
		return !p.spend(len(name)*len(pattern)) || !compiled.MatchString(name)
	})
}
