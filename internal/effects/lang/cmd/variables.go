package cmd

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/lang/windows"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

func (in *interpreter) hole(kind text.Kind, source, from string) string {
	return in.report.Holes.New(text.Hole{Kind: kind, Source: source, Feeds: in.report.Holes.Feeds(from)})
}

func (in *interpreter) get(name string) []string { return in.getIn(in.variables, name) }

func (in *interpreter) getIn(state variables, name string) (values []string) {
	if values, set := state[name]; set {
		return values
	}
	switch name {
	case keyStack:
		return nil
	case "CD", "__CD__":
		for _, each := range state[keyLocation] {
			values = append(values, strings.Split(each, "\n")...)
		}
		return values
	case "RANDOM", "ERRORLEVEL", "DATE", "TIME":
		return []string{in.hole(text.Name, "%"+name+"%", "")}
	}
	if usual, ok := windows.Variable(in.report, name); ok {
		return []string{usual}
	}
	return []string{in.hole(text.Any, "%"+name+"%", "")}
}

func (in *interpreter) set(name string, values ...string) {
	in.variables[name], in.assigned[name] = in.unite(nil, values), in.unite(in.assigned[name], values)
}

// maySet adds possible values.
func (in *interpreter) maySet(name string, values ...string) {
	in.set(name, in.unite(in.variables[name], values)...)
}

func (in *interpreter) unite(a, b []string) []string {
	all := slices.Clip(a)
	for _, each := range b {
		if in.report.Spend(0, len(all)); !slices.Contains(all, each) {
			all = append(all, each)
		}
		if len(all) > windows.MaxAlternatives {
			return []string{in.hole(text.Lost, "...", "")}
		}
	}
	return all
}

func (in *interpreter) snapshot() variables {
	in.report.Spend(0, 16*len(in.variables))
	return maps.Clone(in.variables)
}

// meet adds the values of another path through the script.
func (in *interpreter) meet(other variables) {
	in.report.Spend(0, 16*len(other))
	for _, name := range slices.Concat(slices.Collect(maps.Keys(other)), slices.Collect(maps.Keys(in.variables))) {
		in.variables[name] = in.unite(in.getIn(other, name), in.get(name))
	}
}

// arrive follows a label, or the return from one, where any earlier value may hold.
func (in *interpreter) arrive() {
	for name, values := range in.assigned {
		in.variables[name] = in.unite(in.variables[name], values)
	}
}

// settle reports whether a round of a loop has added values. Before the last round it adds an unknown one to those.
func (in *interpreter) settle(now, before variables, round int) (changed bool) {
	for name, values := range now {
		if len(values) != len(before[name]) {
			if changed = true; round == maxRounds-1 && name != keyStack {
				now[name] = in.unite(values, []string{in.hole(text.Any, "%"+name+"%", "")})
			}
		}
	}
	return changed
}

// either evaluates each of several texts of which one holds, and returns all their output.
func (in *interpreter) either(texts []string, evaluate func(string) string) string {
	if len(texts) == 1 {
		return evaluate(texts[0])
	}
	var output strings.Builder
	var after []variables
	start := in.variables
	for i := 0; i < len(texts) && in.report.Err() == nil; i++ {
		in.variables = start
		in.variables = in.snapshot()
		output.WriteString(evaluate(texts[i]))
		after = append(after, in.variables)
	}
	for _, state := range after {
		in.meet(state)
	}
	return output.String()
}

// setArguments sets %0, %1 and so on, and %*. A script that was given none may have been given any.
func (in *interpreter) setArguments(args []string, set func(string, ...string)) {
	if args[0] != "" {
		set("=0", args[0])
	}
	if len(args) == 1 {
		return
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.Contains(arg, " ") && !strings.Contains(arg, `"`) {
			args[i] = `"` + arg + `"`
		}
	}
	for i, arg := range append(args, make([]string, 9)...)[1:10] {
		set("="+strconv.Itoa(i+1), arg)
	}
	set("=*", strings.Join(args[1:], " "))
}

func location(place report.Place) string {
	return strings.Join(append([]string{place.Dir}, place.Stayed...), "\n")
}

// places returns where commands may now run.
func (in *interpreter) places() (places []report.Place) {
	for _, each := range in.get(keyLocation) {
		folders := strings.Split(each, "\n")
		places = append(places, report.Place{Dir: disk.Join("/", folders[0]), Stayed: folders[1:], Windows: true})
	}
	return places
}

// arrived notes that the last cd has succeeded.
func (in *interpreter) arrived() {
	var folders []string
	for _, place := range in.places() {
		folders = append(folders, place.Dir)
	}
	in.variables[keyLocation] = in.unite(nil, folders)
}
