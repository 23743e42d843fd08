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
	line, start := commandLine{Command: c}, len(hits)
	try := func(p *commandPattern) {
		if !slices.Contains(hits[start:], p.rule) && line.meets(m.conditions[p.rule]) && line.matches(p) {
			hits = append(hits, p.rule)
		}
	}
	for _, p := range patterns {
		try(p)
	}
	for _, p := range m.others {
		if p.programs.match(program) {
			try(p)
		}
	}
	if len(hits) > start+1 {
		slices.Sort(hits[start:])
	}
	return hits
}

// commandLine is a command that is being compared with patterns.
type commandLine struct {
	*Command
	// words are its subcommands and operands as patterns spell them, once a pattern needs them.
	words []string
}

// isUnknown reports whether a word is only known at run time, and so may be any. Scripts are too full of those.
func (l *commandLine) isUnknown(word string) bool {
	return strings.HasPrefix(word, "$") && l.From == ""
}

func (l *commandLine) mayMatch(c choices, word string) bool {
	return l.isUnknown(word) || c.match(word)
}

func (l *commandLine) matches(p *commandPattern) bool {
	for _, flag := range p.flags {
		if !l.hasFlag(flag, l.mayMatch) {
			return false
		}
	}
	if l.words == nil {
		l.words = slices.Concat(l.Subcommands, l.Operands)
		for i, word := range l.words {
			l.words[i] = normalWord(word)
		}
	}
	return l.startsWith(p.words) && !slices.ContainsFunc(l.words, p.withoutWords.match) && !l.hasFlag(p.withoutFlags, choices.match)
}

// startsWith reports whether the words begin with a match of each pattern in turn.
func (l *commandLine) startsWith(patterns []choices) bool {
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
			case pattern.match(l.words[i]), l.isUnknown(l.words[i]) && (at == 0 || patterns[at-1][0].pattern != "**"):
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

func (l *commandLine) mayBeValue(operand string) bool {
	return slices.ContainsFunc(l.Flags, func(flag string) bool { return flag[strings.IndexByte(flag, '=')+1:] == operand })
}

// hasFlag reports whether one of the flags is in force, with a value that matches if the pattern gives one.
func (l *commandLine) hasFlag(patterns []flagPattern, matchValue func(choices, string) bool) bool {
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
