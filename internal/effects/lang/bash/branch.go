package bash

import (
	"maps"
	"slices"
	"strings"
)

// outcome is how one path through the script left the variables.
type outcome struct {
	changed map[string][]value
	dead    bool
}

func (in *interpreter) since(mark int) outcome {
	result := outcome{dead: in.state.dead}
	if len(in.state.trail) > mark && in.report.Spend((len(in.state.trail)-mark)/8, 0) {
		result.changed = map[string][]value{}
		for _, old := range in.state.trail[mark:] {
			result.changed[old.name] = in.alternatives(old.name)
		}
	}
	return result
}

// branch evaluates a path and then undoes it.
func (in *interpreter) branch(evaluate func()) outcome {
	mark, dead := len(in.state.trail), in.state.dead
	in.state.dead = false
	in.branches, in.conditions = in.branches+1, in.conditions+1
	evaluate()
	in.branches, in.conditions = in.branches-1, in.conditions-1
	result := in.since(mark)
	in.state.undo(mark)
	if in.state.dead = dead; in.frame.output != nil {
		in.frame.output.uncertain = true
	}
	return result
}

// join continues from any one of the outcomes.
func (in *interpreter) join(outcomes ...outcome) {
	live := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.dead })
	if len(live) == 0 {
		live, in.state.dead = outcomes, true
	}
	var joined map[string][]value
	for _, path := range live {
		if joined == nil && path.changed != nil {
			joined = map[string][]value{}
		}
		maps.Copy(joined, path.changed)
	}
	if joined == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(joined)) {
		var values []value
		for _, path := range live {
			possible, changed := path.changed[name]
			if !changed {
				possible = in.alternatives(name)
			}
			values = in.merge(name, values, possible)
		}
		in.state.bind(name, values)
	}
}

func (in *interpreter) merge(name string, values, more []value) []value {
	if !in.report.Spend(1, 0) {
		return more
	}
	for _, v := range more {
		if at := slices.IndexFunc(values, v.equal); at < 0 {
			values = append(values, v)
		} else if v.approximate {
			values[at] = v
		}
	}
	if len(values) > MaxAlternatives {
		lost := value{items: []string{in.lost(name)}, level: in.frame.level}
		if name == keyDir {
			lost.items[0] = "/" + lost.items[0]
		}
		return []value{lost}
	}
	return values
}

// maybe evaluates code that may or may not run.
func (in *interpreter) maybe(evaluate func()) { in.join(in.branch(evaluate), outcome{}) }

// probably evaluates code that runs unless an ordinary command fails. Its variables' earlier
// values stay possible, but "never set" does not, and the earlier folder only counts as one that
// the shell may have stayed in. Anything stricter would stop "make && cd out; cd ..; rm -r out".
func (in *interpreter) probably(evaluate func()) {
	in.conditions--
	taken := in.branch(evaluate)
	in.conditions++
	if taken.dead || taken.changed == nil {
		return
	}
	skipped := outcome{changed: map[string][]value{}}
	for name, values := range taken.changed {
		if name == keyDir || name == keyStack || name == "OLDPWD" || in.alternatives(name)[0].inherited && !strings.HasSuffix(name, "()") {
			skipped.changed[name] = approximated(values)
		}
	}
	if moved, ok := taken.changed[keyDir]; ok && !slices.EqualFunc(moved, in.alternatives(keyDir), value.equal) {
		stayed := in.place().Stayed
		for _, dir := range in.alternatives(keyDir) {
			stayed = union(stayed, dir.first())
		}
		skipped.changed[keyStayed] = []value{{items: stayed, level: in.frame.level}}
	}
	in.join(taken, skipped)
}

// The ways to leave a construct early; they index frame.landings.
const (
	byBreak = iota
	byContinue
	byReturn
)

// landing collects the paths that leave one construct early.
type landing struct {
	mark     int
	outcomes []outcome
	outer    *landing
}

// land evaluates a construct that can be left in the given way, and joins the paths that do.
func (in *interpreter) land(way int, evaluate func()) {
	outer, here, dead := in.frame.landings[way], landing{mark: len(in.state.trail), outer: in.frame.landings[way]}, in.state.dead
	in.frame.landings[way] = &here
	evaluate()
	if in.frame.landings[way] = outer; len(here.outcomes) > 0 {
		last := in.since(here.mark)
		in.state.undo(here.mark)
		in.state.dead = dead
		in.join(append(here.outcomes, last)...)
	}
}

// leave ends the current path. far says that it may lead out of several loops.
func (in *interpreter) leave(way int, far bool) {
	if in.frame.landings[way] == nil && in.inScript() {
		return // Bash complains, and goes on
	}
	for target := in.frame.landings[way]; target != nil; target = target.outer {
		left := in.since(target.mark)
		left.dead = false
		if target.outcomes = append(target.outcomes, left); !far {
			break
		}
	}
	in.state.dead = true
}
