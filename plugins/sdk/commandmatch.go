package sdk

import (
	"slices"
	"strings"
)

// AppendHits appends the position, among those given to [NewCommandMatcher], of each rule that the command matches.
func (m *CommandMatcher) AppendHits(hits []int, c *Command) []int {
	program, _, _ := strings.Cut(c.Program, "@")
	program = strings.TrimSuffix(program, ".cmd")
	patterns := m.byProgram[program]
	if patterns == nil {
		patterns = m.byProgram[strings.TrimRight(program, "0123456789.-")]
	}
	for _, p := range m.others {
		if p.programs.match(program) {
			patterns = append(slices.Clip(patterns), p)
		}
	}
	if patterns == nil {
		return hits
	}
	line, start := newCommandLine(c), len(hits)
	for _, p := range patterns {
		if !slices.Contains(hits[start:], p.rule) && line.matches(p) && line.meets(m.conditions[p.rule]) {
			hits = append(hits, p.rule)
		}
	}
	slices.Sort(hits[start:])
	return hits
}

// commandLine is a command with its words as patterns are compared with them.
type commandLine struct {
	*Command
	words []string
}

func newCommandLine(c *Command) commandLine {
	words := slices.Concat(c.Subcommands, c.Operands)
	for i, word := range words {
		words[i] = normalWord(word)
	}
	return commandLine{c, words}
}

// mayMatch is match, but true for a word that is only known at run time. Scripts are full of those.
func (l commandLine) mayMatch(c choices, word string) bool {
	return strings.HasPrefix(word, "$") && l.From == "" || c.match(word)
}

func (l commandLine) matches(p *commandPattern) bool {
	if !l.startsWith(p.words) || slices.ContainsFunc(l.words, p.withoutWords.match) || l.hasFlag(p.withoutFlags, choices.match) {
		return false
	}
	return !slices.ContainsFunc(p.flags, func(flag []flagPattern) bool { return !l.hasFlag(flag, l.mayMatch) })
}

// startsWith reports whether the words begin with a match of each pattern in turn.
func (l commandLine) startsWith(patterns []choices) bool {
	// reached has a bit for each number of patterns that the words so far may have used up.
	reached, all := uint64(1), uint64(1)<<len(patterns)
	for i := 0; ; i++ {
		var next uint64
		for at, pattern := range patterns {
			switch bit := uint64(1) << at; {
			case reached&bit == 0:
			case pattern[0].pattern == "**":
				reached, next = reached|bit<<1, next|bit
			case i == len(l.words):
			case pattern.match(l.words[i]), (at == 0 || patterns[at-1][0].pattern != "**") && l.mayMatch(pattern, l.words[i]):
				next |= bit << 1
			}
		}
		if reached&all != 0 || i == len(l.words) {
			return reached&all != 0
		}
		if operand := i - len(l.Subcommands); operand >= 0 && l.mayBeValue(l.Operands[operand]) {
			next |= reached
		}
		if reached = next; reached == 0 {
			return false
		}
	}
}

func (l commandLine) mayBeValue(operand string) bool {
	return slices.ContainsFunc(l.Flags, func(flag string) bool { return flag[strings.IndexByte(flag, '=')+1:] == operand })
}

// hasFlag reports whether one of the flags is in force, with a value that matches if the pattern gives one.
func (l commandLine) hasFlag(patterns []flagPattern, matchValue func(choices, string) bool) bool {
	for _, flag := range l.Flags {
		name, value, _ := strings.Cut(flag, "=")
		for i := range patterns {
			p := &patterns[i]
			if !p.name.match(name) {
				continue
			}
			if _, inForce := l.Flag(name, p.long); p.value == nil && inForce || p.value != nil && matchValue(p.value, normalValue(value)) {
				return true
			}
		}
	}
	return false
}
