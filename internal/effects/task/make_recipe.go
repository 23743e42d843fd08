package task

import (
	"slices"
	"strings"
)

// runRule builds the prerequisites of r and of the target's other rules, and adds r's recipe.
func (m *maker) runRule(target string, r *rule, others []*rule) {
	var normal, orderOnly []string
	implied := map[string]bool{}
	for i, one := range slices.Concat([]*rule{r}, others) {
		if i > 0 && one == r || !m.spend(len(one.prerequisites)) {
			continue
		}
		list := one.prerequisites
		if len(m.targets[".SECONDEXPANSION"]) > 0 {
			restore := m.bindAutomatic(target, r.stem, normal, orderOnly)
			list = m.expand(list)
			restore()
		}
		before, after, _ := strings.Cut(list, "|")
		normal, orderOnly = append(normal, m.wildcard(before, true)...), append(orderOnly, strings.Fields(after)...)
		if one.from != nil {
			for _, name := range normal {
				implied[name] = true
			}
		}
	}
	if r.from != nil {
		r.from.inUse = true
	}
	for _, name := range slices.Concat(normal, orderOnly) {
		m.build(name, implied[name] || likely(name) == "")
	}
	if r.from != nil {
		r.from.inUse = false
	}
	if r.hasRecipe() {
		defer m.bindAutomatic(target, r.stem, normal, orderOnly)()
		m.runRecipe(r.recipe)
	}
}

// bindAutomatic sets $@ and its like.
func (m *maker) bindAutomatic(target, stem string, normal, orderOnly []string) (restore func()) {
	seen := map[string]bool{}
	once := slices.DeleteFunc(slices.Clone(normal), func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
	if stem == "" && strings.Contains(target, ".") {
		stem = m.partOfPath("basename", target)
	}
	var undo []func()
	for name, words := range map[string][]string{
		"@": {target}, "*": strings.Fields(stem), "<": normal[:min(len(normal), 1)], "^": once, "?": once, "+": normal, "|": orderOnly,
	} {
		undo = append(undo, m.bind(name, strings.Join(words, " ")), m.bind(name+"D", ""), m.bind(name+"F", ""))
		m.variables[name+"D"] = variable{value: "$(patsubst %/,%,$(dir $" + name + "))", origin: automatic}
		m.variables[name+"F"] = variable{value: "$(notdir $" + name + ")", origin: automatic}
		m.spend(4 * (stepWork + len(words)))
	}
	return func() {
		for _, one := range undo {
			one()
		}
	}
}

func (m *maker) runRecipe(r *recipe) {
	// As in make, every line is expanded before the first one runs.
	var commands recipe
	oneShell, always := len(m.targets[".ONESHELL"]) > 0, false
	for i, line := range r.lines {
		m.at = r.at[i]
		lineForced := strings.Contains(line, "$(MAKE)") || strings.Contains(line, "${MAKE}") || hasPlus(line)
		p := parser{lines: strings.Split(m.expand(line), "\n")}
		for p.next < len(p.lines) && m.spend(0) {
			command := p.takeLine()
			code := trimPrefixes(command)
			forced := lineForced || hasPlus(command)
			if always = always || forced; oneShell {
				if !isShell(m.value("SHELL")) && len(commands.lines) > 0 {
					code = command // its indentation may matter
				}
				commands.add(code, m.at)
			} else if forced || !m.DryRun {
				// In "$(SUDO) rm x" an undefined variable leaves the next word as the program.
				if commands.add(code, m.at); strings.IndexFunc(code, isUnset) == 0 {
					if rest := strings.TrimLeftFunc(code, isUnset); len(rest) > 1 && rest[0] == ' ' && isShellName(rest[1:2]) {
						commands.add(rest[1:], m.at)
					}
				}
			}
		}
	}
	if oneShell {
		if commands.lines = []string{strings.Join(commands.lines, "\n")}; m.DryRun && !always || len(commands.at) == 0 {
			return
		}
	}
	env, exports := splitEnv(m.environment())
	for i, code := range commands.lines {
		if m.at = commands.at[i]; m.spend(len(exports)) && strings.TrimSpace(code) != "" {
			m.step(exports+m.forShell(code), m.Dir, env)
		}
	}
}

// prefixes may start a line of a recipe, and are not for the shell.
const prefixes = "@-+ \t"

func hasPlus(line string) bool {
	return strings.Contains(line[:len(line)-len(strings.TrimLeft(line, prefixes))], "+")
}

// trimPrefixes also drops an undefined variable that is joined to the start of a command or comes
// before a prefix, as the $(Q) of "$(Q)rm x" is. It can only be meant to hold a prefix.
func trimPrefixes(line string) string {
	line = strings.TrimLeft(line, prefixes)
	rest := strings.TrimLeftFunc(line, isUnset)
	if rest != line && rest != "" && (rest[0] == '@' || isShellName(rest[:1]) || strings.HasPrefix(rest, "./")) {
		return strings.TrimLeft(rest, prefixes)
	}
	return line
}
