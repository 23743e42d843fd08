package powershell

import (
	"maps"
	"slices"

	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// state is what statements change, on one path through a script.
type state struct {
	// scopes start with the global one.
	scopes []scope
	// dead says that the path has ended in a jump.
	dead bool
}

// scope holds values by drive and name, as in "variable:path", "env:PATH" and "function:build".
type scope map[string]value

// The keys that are not on a drive. All but keyFixed are in the global scope.
const (
	keyLocation = "location" // the folder, and then those that a failed cd leaves
	keyPrevious = "previous" // where cd - leads
	keyStack    = "stack"    // an array item for each location that pushd saved
	keyProcess  = "process"  // the folder that .NET takes paths from
	keyFixed    = "fixed:"   // before a key: an assignment to it may fail
)

// slot is a key in one scope.
type slot struct {
	scope int
	key   string
}

func (s *state) lookup(key string, from int) (value, bool) {
	for _, scope := range slices.Backward(s.scopes[:from+1]) {
		if found, ok := scope[key]; ok {
			return found, true
		}
	}
	return nil, false
}

func (in *interpreter) innermost() int { return len(in.state.scopes) - 1 }

func (in *interpreter) get(key string) value { return in.getIn(&in.state, slot{in.innermost(), key}) }

func (in *interpreter) getIn(s *state, at slot) value {
	if found, ok := s.lookup(at.key, at.scope); ok {
		return found
	}
	return in.initial(at.key)
}

func (in *interpreter) put(at slot, content value) {
	for _, assigned := range in.assigned {
		assigned[at] = in.unite(assigned[at], in.state.scopes[at.scope][at.key], content)
	}
	in.state.scopes[at.scope][at.key] = content
}

// mayPut adds an alternative.
func (in *interpreter) mayPut(at slot, content value) {
	in.put(at, in.unite(in.getIn(&in.state, at), content))
}

// snapshot returns a copy of the state.
func (in *interpreter) snapshot() state { return in.copy(in.state) }

func (in *interpreter) copy(s state) state {
	copied := state{slices.Clone(s.scopes), s.dead}
	for i, scope := range copied.scopes {
		in.report.Spend(0, len(scope)*smallCost)
		copied.scopes[i] = maps.Clone(scope)
	}
	return copied
}

// meet adds the alternatives of another path, which it uses up, and returns the slots that gained one.
func (in *interpreter) meet(other state) (changed []slot) {
	switch other.scopes = other.scopes[:len(in.state.scopes)]; {
	case other.dead && !in.state.dead:
		return nil
	case in.state.dead && !other.dead:
		in.state = other
		return nil
	}
	for depth, scope := range slices.Backward(in.state.scopes) {
		var keys []string
		for key, theirs := range other.scopes[depth] {
			if ours, ok := scope[key]; !ok || len(ours) != len(theirs) || &ours[0] != &theirs[0] {
				keys = append(keys, key)
			}
		}
		for key := range scope {
			if _, ok := other.scopes[depth][key]; !ok {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		for _, key := range keys {
			at := slot{depth, key}
			theirs := in.getIn(&other, at)
			scope[key] = in.unite(theirs, in.getIn(&in.state, at))
			if !slices.EqualFunc(scope[key], theirs, slices.Equal) {
				changed = append(changed, at)
			}
		}
	}
	return changed
}

// maybe evaluates something that may not happen.
func (in *interpreter) maybe(evaluate func()) {
	before := in.snapshot()
	evaluate()
	in.meet(before)
}

// landing collects the paths that jump to one place.
type landing struct {
	depth int
	paths *state
	// outputs are the values of the return statements that lead here.
	outputs []value
}

func (in *interpreter) newLanding() *landing { return &landing{depth: len(in.state.scopes)} }

// reach notes that the current path may go to a landing.
func (in *interpreter) reach(target *landing) {
	here := in.state
	in.state = in.snapshot()
	if in.state.scopes = in.state.scopes[:target.depth]; target.paths != nil {
		in.meet(*target.paths)
	}
	reached := in.state
	target.paths, in.state = &reached, here
}

// land joins the paths that jumped to a landing with the current one.
func (in *interpreter) land(target *landing) {
	if target.paths != nil {
		in.meet(*target.paths)
		target.paths = nil
	}
}

// either evaluates branches of which one is taken, and unites their results.
func (in *interpreter) either(count int, branch func(int) value) value {
	if count == 1 {
		return branch(0)
	}
	var results []value
	after := in.newLanding()
	for i := 0; i < count && in.report.Err() == nil; i++ {
		before := in.snapshot()
		results = append(results, branch(i))
		in.reach(after)
		in.state = before
	}
	if after.paths != nil {
		in.state = *after.paths
	}
	return in.unite(results...)
}

// exactRounds is how often a loop is evaluated before what it keeps changing is taken for unknown.
const exactRounds = 3

// repeat evaluates something that may happen any number of times.
func (in *interpreter) repeat(evaluate func()) {
	for round := 1; in.report.Spend(1, 0); round++ {
		before, changes := in.snapshot(), in.changes
		evaluate()
		changed := in.meet(before)
		if round > exactRounds || len(changed) == 0 && in.changes == changes {
			return
		}
		for _, at := range changed {
			if round == exactRounds && at.key != keyStack {
				in.mayPut(at, one(in.hole(text.Any, "$"+at.key)))
			}
		}
	}
}

func location(place report.Place) list {
	folders := list{{text: place.Dir}}
	for _, dir := range place.Stayed {
		folders = append(folders, item{text: dir})
	}
	return folders
}

func (in *interpreter) moveTo(place report.Place) {
	in.put(slot{0, keyLocation}, value{location(place)})
}

// places returns where commands may now run.
func (in *interpreter) places() (places []report.Place) {
	for _, folders := range in.get(keyLocation) {
		if len(folders) == 0 || !folders.exact() {
			folders = list{{text: "/" + in.join(folders, "").text}}
		}
		place := report.Place{Dir: folders[0].text, Windows: true}
		for _, stayed := range folders[1:] {
			place.Stayed = append(place.Stayed, stayed.text)
		}
		places = append(places, place)
	}
	return places
}
