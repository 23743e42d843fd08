package task

import (
	"maps"
	"path"
	"slices"
	"strings"
)

type rule struct {
	// pattern is the target of a pattern rule, and stem what "%" matched.
	pattern, stem string
	// prerequisites may have a "|" before those that only give an order.
	prerequisites string
	recipe        *recipe
	double        bool
	// from is the pattern rule that this one was made from.
	from *rule
	// inUse keeps a pattern rule from making its own prerequisites.
	inUse bool
}

type recipe struct {
	lines []string
	at    []position
}

func (r *recipe) add(line string, at position) {
	r.lines, r.at = append(r.lines, line), append(r.at, at)
}

func (r *rule) hasRecipe() bool { return len(r.recipe.lines) > 0 }

// key returns the name that a target's rules are kept under.
func key(target string) string {
	if plain := likely(target); plain != "" {
		target = plain
	}
	for strings.HasPrefix(target, "./") && len(target) > 2 {
		target = target[2:]
	}
	return target
}

func (m *maker) addRule(targets []string, prerequisites string, recipe *recipe, double bool) {
	static := ""
	if at := indexOutside(prerequisites, ":"); at < len(prerequisites) {
		static, prerequisites = strings.TrimSpace(prerequisites[:at]), prerequisites[at+1:]
	}
	prerequisites = strings.ReplaceAll(prerequisites, `\:`, ":")
	for _, target := range targets {
		if !m.spend(stepWork + len(prerequisites)/8) {
			return
		}
		r, name := &rule{prerequisites: prerequisites, recipe: recipe, double: double}, key(target)
		if static == "" && strings.Contains(name, "%") {
			r.pattern = name
			m.patterns = append(m.patterns, r)
			continue
		}
		if static != "" {
			stem, matches := stemOf(key(static), name)
			if !matches {
				stem = m.derived("stem", name)
			}
			r.stem, r.prerequisites = stem, m.withStem(prerequisites, "", stem)
		}
		if m.targets[name] = append(m.targets[name], r); name == ".PHONY" && m.spend(len(prerequisites)) {
			for phony := range strings.FieldsSeq(prerequisites) {
				m.phony[key(phony)] = true
			}
		}
		// A suffix rule, such as ".c.o", is an old way to write "%.o: %.c".
		if to := path.Ext(name); strings.HasPrefix(name, ".") && strings.Count(name, ".") == 2 && !strings.Contains(name, "/") && name != ".." {
			m.patterns = append(m.patterns, &rule{pattern: "%" + to, prerequisites: "%" + strings.TrimSuffix(name, to), recipe: recipe})
		}
		if m.variables[".DEFAULT_GOAL"].value == "" && (name[0] != '.' || strings.Contains(name, "/")) && (likely(target) != "" || !m.empty(target)) {
			m.set(".DEFAULT_GOAL", target)
		}
	}
}

func (m *maker) withStem(prerequisites, dir, stem string) string {
	return m.eachWord(strings.Fields(prerequisites), func(word string) string {
		if !strings.Contains(word, "%") {
			return word
		}
		return dir + strings.Replace(word, "%", stem, 1)
	})
}

// adoptUnknownTargets gives a goal with no rule those of the targets that it may turn out to be.
func (m *maker) adoptUnknownTargets(goal string) {
	if len(m.targets[key(goal)]) > 0 || !m.spend((stepWork+len(goal))*len(m.targets)) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(m.targets)) {
		if mayMatch(name, goal) && m.guess(name+"\x00"+goal, isUnknown(likely(name))) {
			m.targets[key(goal)] = append(m.targets[key(goal)], m.targets[name]...)
		}
	}
}

// build adds the steps of a target, after those of its prerequisites, and reports whether it has
// a rule. implied is set for a file that no rule names, which a rule for "%" alone does not make.
func (m *maker) build(target string, implied bool) bool {
	name := key(target)
	if found, done := m.built[name]; done || !m.enter() {
		return found
	}
	defer m.leave()
	m.built[name] = true
	defer m.applySpecific(name)()
	if !isUnknown(target) {
		target = name
	}

	explicit := m.targets[name]
	if len(explicit) > 0 && explicit[0].double {
		for _, r := range explicit {
			m.runRule(target, r, nil)
		}
		return true
	}
	var rules []*rule
	for _, r := range explicit {
		if r.hasRecipe() {
			rules = []*rule{r} // the last recipe wins
		}
	}
	phony := m.phony[name]
	if rules != nil && !phony && !m.Always && !slices.ContainsFunc(explicit, func(r *rule) bool { return strings.TrimSpace(r.prerequisites) != "" }) && m.surelyExists(name) {
		return true
	}
	if rules == nil && !phony {
		rules, _ = m.implicitRules(name, implied)
	}
	if rules == nil && explicit == nil && !phony && !implied && len(m.targets[".DEFAULT"]) > 0 && !m.surelyExists(name) {
		rules = m.targets[".DEFAULT"]
	}
	if rules == nil && explicit != nil {
		rules = explicit[:1]
	}
	for _, r := range rules {
		m.runRule(target, r, explicit)
	}
	if m.built[name] = rules != nil || phony; implied && rules == nil {
		delete(m.built, name) // it may yet be named
	}
	return rules != nil || phony
}

func (m *maker) surelyExists(name string) bool {
	matches, _ := m.glob(name)
	return len(matches) > 0
}

// implicitRules returns the pattern rules that may make a target: the first whose prerequisites
// surely can be had, if there is one, and those before it whose prerequisites may.
func (m *maker) implicitRules(name string, implied bool) (rules []*rule, sure bool) {
	if !m.enter() {
		return nil, false
	}
	defer m.leave()
	var candidates []*rule
	for _, r := range m.patterns {
		dir, file := "", name
		if !strings.Contains(r.pattern, "/") {
			dir, file = path.Split(name)
		}
		stem, matches := stemOf(r.pattern, file)
		if m.spend(len(name)/8) && matches && stem != "" && r.hasRecipe() && !r.inUse && (r.pattern != "%" || !implied) {
			made := &rule{from: r, stem: dir + stem, prerequisites: m.withStem(r.prerequisites, dir, stem), recipe: r.recipe}
			// A rule replaces an earlier one that differs only in its recipe.
			candidates = slices.DeleteFunc(candidates, func(c *rule) bool {
				return m.spend(0) && c.from.pattern == r.pattern && c.prerequisites == made.prerequisites
			})
			candidates = append(candidates, made)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *rule) int { return len(a.stem) - len(b.stem) })
	for _, c := range candidates {
		c.from.inUse = true
		possible, sure := m.available(c.prerequisites)
		if c.from.inUse = false; possible {
			if rules = append(rules, c); sure {
				return rules, true
			}
		}
	}
	return rules, false
}

// available reports whether the prerequisites may, and whether they surely do, exist or have rules.
func (m *maker) available(prerequisites string) (possible, sure bool) {
	sure = true
	searches := m.usesSearchPath || m.variables["VPATH"].value != "" || strings.Contains(prerequisites, "$")
	for word := range strings.FieldsSeq(strings.ReplaceAll(prerequisites, "|", " ")) {
		if !m.spend(0) {
			return false, false
		}
		if name := key(word); len(m.targets[name]) == 0 && !m.phony[name] && !m.surelyExists(name) {
			_, known := m.glob(name)
			if !known || searches || likely(word) == "" {
				sure = false
			} else if rules, surely := m.implicitRules(name, true); rules == nil {
				return false, false
			} else {
				sure = sure && surely
			}
		}
	}
	return true, sure
}
