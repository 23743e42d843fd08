package report

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// source is where some unknown text came from: a command, or a file that the shell opened.
// A hole names its source by number, from 1, and so the text can be followed through pipes and variables.
type source struct {
	// command is a position among the effects' commands, or -1.
	command int
	// files are those that it read, and passes the sources whose text it prints in turn.
	files  []string
	passes []int
	// reaches is the furthest place that its output is known to go. Output that goes nowhere reaches the agent.
	reaches sdk.Output
}

// nearestFirst orders the places that output goes to.
var nearestFirst = []sdk.Output{sdk.ToCommand, sdk.ToFile, sdk.ToNetwork, ""}

// Printed returns output with the command at the given position, which read files, as the source of its unknown parts.
// It may also print the text in passed. For a file that the shell opens, the position is -1.
func (r *Report) Printed(command int, output, passed string, files []string) string {
	if text.Known(output) {
		return output
	}
	id := r.sourceOf[command]
	if id == 0 || command < 0 {
		r.sources = append(r.sources, source{command: command})
		if id = len(r.sources); r.sourceOf == nil {
			r.sourceOf = map[int]int{}
		}
		r.sourceOf[command] = id
	}
	own := &r.sources[id-1]
	own.files = union(own.files, files[:min(len(files), maxFactValues)])
	r.Reaches(output+passed, sdk.ToCommand)
	own.passes = union(own.passes, r.Holes.Origins(passed))
	return r.Holes.Replace(output, func(hole text.Hole) string {
		if hole.Origin != 0 && hole.Kind != text.Name {
			own.passes = union(own.passes, []int{hole.Origin})
		}
		hole.Origin = id
		return r.Holes.New(hole)
	})
}

// Reaches notes that the unknown parts of s go to a place.
func (r *Report) Reaches(s string, place sdk.Output) {
	r.Spend(0, 64*strings.Count(s, text.Output(0)[:1])) // each unknown part is looked up
	for _, id := range r.Holes.Origins(s) {
		if from := &r.sources[id-1]; from.reaches == "" || slices.Index(nearestFirst, place) > slices.Index(nearestFirst, from.reaches) {
			from.reaches = place
		}
	}
}

// Upstream returns the programs that printed the unknown parts of s, and the files that those read.
func (r *Report) Upstream(s string) (programs, files []string) {
	ids := r.Holes.Origins(s)
	for i := 0; i < len(ids) && r.Spend(len(ids)/16, 0); i++ {
		from := r.sources[ids[i]-1]
		if ids, files = union(ids, from.passes), union(files, from.files); from.command >= 0 {
			programs = union(programs, []string{r.Effects.Commands[from.command].Program})
		}
	}
	return programs, files
}

// Finish works out where each command's output ends up.
func (r *Report) Finish() {
	var pending []int
	for i := range r.sources {
		pending = append(pending, i)
	}
	for len(pending) > 0 { // a source returns at most once for each place
		from := r.sources[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		for _, id := range from.passes {
			if earlier := &r.sources[id-1]; slices.Index(nearestFirst, from.reaches) > slices.Index(nearestFirst, earlier.reaches) {
				earlier.reaches, pending = from.reaches, append(pending, id-1)
			}
		}
	}
	for _, from := range r.sources {
		if from.command >= 0 {
			r.Effects.Commands[from.command].Output = from.reaches
		}
	}
}

// maxFactValues bounds the values of one fact.
const maxFactValues = 64

// Fact adds values to a fact of the command at the given position.
func (r *Report) Fact(command int, name string, values ...string) {
	if command < 0 || len(values) == 0 {
		return
	}
	c := &r.Effects.Commands[command]
	if c.Facts == nil {
		c.Facts = map[string][]string{}
	}
	for _, value := range values {
		if len(c.Facts[name]) >= maxFactValues {
			value = sdk.Undetermined
		}
		c.Facts[name] = union(c.Facts[name], []string{r.Holes.Show(value)})
	}
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
