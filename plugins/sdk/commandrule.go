package sdk

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// CommandRule is a rule that objects to the commands that match one of its patterns.
type CommandRule struct {
	Rule
	// Match holds patterns. Each is a program, then the words that must follow it, whatever flags
	// stand between, and the flags that must be given, anywhere:
	//
	//	terraform destroy
	//	{docker,podman} volume {rm,prune}    alternatives, which may be several words
	//	gcloud ** delete                     any number of words
	//	aws * delete-*                       wildcards, as in a path pattern
	//	git push {-f,--force} !--dry-run     one of these flags, and not that one
	//	gh repo edit --visibility=public     a flag's value
	//	git stash !list                      none of the words is this
	//
	// Letter case matters only in a flag's name. A version after the program's name is ignored.
	// A word that is only known at run time, such as $VERB, may be any word, except right after **
	// and in a script on the disk.
	Match []string
	// Operands, Env and Facts are further conditions, all of which must hold. Each is a pattern for one
	// word, which some operand, the variable or some value of the fact must match. After "!", some
	// value must not. A variable that is not set is empty. See [Command.Fact] for the facts' names.
	Operands   []string
	Env, Facts map[string]string
}

// CommandMatcher is a set of command rules. It is safe for concurrent use.
type CommandMatcher struct {
	byProgram map[string][]*commandPattern
	// others are the patterns whose program has a wildcard.
	others []*commandPattern
	// conditions holds those of each rule.
	conditions [][]condition
	// expanded counts the patterns that alternatives of several words have made, and size the bytes of all alternatives.
	expanded, size int
}

// ruleError is a fault in one of the rules given to [NewCommandMatcher].
type ruleError struct {
	rule    int
	pattern string
	cause   error
}

func (e ruleError) Error() string { return `pattern "` + e.pattern + `": ` + e.cause.Error() }

// Position is the rule's among those given, for a host that names its line.
func (e ruleError) Position() int { return e.rule }

type commandPattern struct {
	rule     int
	programs choices
	words    []choices
	// flags must each be in force, and none of withoutFlags and withoutWords be there.
	flags                      []choices
	withoutFlags, withoutWords choices
}

// choices are alternative patterns for one word.
type choices []string

// NewCommandMatcher compiles rules. The error names a pattern that is malformed or could never match.
func NewCommandMatcher(rules ...CommandRule) (*CommandMatcher, error) {
	m := &CommandMatcher{byProgram: map[string][]*commandPattern{}}
	for id, rule := range rules {
		conditions, err := m.compileConditions(id, rule)
		if m.conditions = append(m.conditions, conditions); err != nil {
			return nil, err
		}
		for _, pattern := range rule.Match {
			if err := m.add(id, splitTerms(pattern)); err != nil {
				return nil, ruleError{id, pattern, err}
			}
		}
	}
	return m, nil
}

// MustCommandMatcher is [NewCommandMatcher] for rules written in the source. It panics on a malformed one.
func MustCommandMatcher(rules ...CommandRule) *CommandMatcher {
	m, err := NewCommandMatcher(rules...)
	if err != nil {
		panic(err)
	}
	return m
}

// splitTerms splits a pattern at the spaces outside braces.
func splitTerms(pattern string) []string {
	depth := 0
	return strings.FieldsFunc(pattern, func(char rune) bool {
		switch char {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth == 0 && (char == ' ' || char == '\t' || char == '\n')
	})
}

func (m *CommandMatcher) add(id int, terms []string) error {
	p := &commandPattern{rule: id}
	for i, term := range terms {
		text, negated := strings.CutPrefix(term, "!")
		alternatives, err := m.expand(text)
		if err != nil {
			return err
		}
		if !negated && slices.ContainsFunc(alternatives, func(choice string) bool { return choice == "" || strings.Contains(choice, " ") }) {
			return m.addEach(id, terms[:i], alternatives, terms[i+1:])
		}
		if err := p.addTerm(alternatives, negated); err != nil {
			return err
		}
	}
	if p.programs == nil {
		return errors.New("it names no program")
	}
	if slices.ContainsFunc(p.programs, func(name string) bool { return strings.ContainsAny(name, "*?[") }) {
		m.others = append(m.others, p)
		return nil
	}
	for _, name := range p.programs {
		m.byProgram[name] = append(m.byProgram[name], p)
	}
	return nil
}

// maxCommandPatterns bounds what alternatives of several words multiply to, and maxCommandBytes the memory of all alternatives.
const maxCommandPatterns, maxCommandBytes = 4096, 4 << 20

func (m *CommandMatcher) expand(text string) ([]string, error) {
	alternatives, err := expandBraces(text)
	for _, choice := range alternatives {
		m.size += 16 + len(choice)
	}
	if m.size > maxCommandBytes {
		return nil, errors.New("the rules' braces give too many alternatives")
	}
	return alternatives, err
}

// addEach adds a pattern for each alternative of a term that is not always one word.
func (m *CommandMatcher) addEach(id int, before, alternatives, after []string) error {
	for _, choice := range alternatives {
		if m.expanded++; m.expanded > maxCommandPatterns {
			return errors.New("its braces give too many alternatives")
		}
		if err := m.add(id, slices.Concat(before, strings.Fields(choice), after)); err != nil {
			return err
		}
	}
	return nil
}

func (p *commandPattern) addTerm(alternatives choices, negated bool) error {
	isFlag := strings.HasPrefix(alternatives[0], "-")
	for i, choice := range alternatives {
		if _, err := path.Match(choice, ""); err != nil {
			return errors.New("a [ is not closed, or its range is malformed")
		} else if strings.HasPrefix(choice, "-") != isFlag {
			return errors.New("its braces mix flags and words")
		}
		alternatives[i] = normalWord(choice)
	}
	switch {
	case p.programs == nil && (isFlag || negated):
		return errors.New("it must start with a program")
	case p.programs == nil && strings.Contains(strings.Join(alternatives, ""), slash):
		return errors.New("a program is known by its name, without its folder")
	case p.programs == nil:
		p.programs = alternatives
	case negated && isFlag:
		p.withoutFlags = append(p.withoutFlags, alternatives...)
	case negated:
		p.withoutWords = append(p.withoutWords, alternatives...)
	case isFlag:
		p.flags = append(p.flags, alternatives)
	case len(p.words) == 32:
		return errors.New("it has too many words")
	default:
		p.words = append(p.words, alternatives)
	}
	return nil
}

// slash stands in for "/" in words and patterns, so that a wildcard matches it.
const slash = "\x00"

// normalWord returns a word in lower case, but for a flag's name.
func normalWord(word string) string {
	name := 0
	if strings.HasPrefix(word, "-") {
		name = strings.IndexByte(word+"=", '=')
	}
	return word[:name] + normalValue(word[name:])
}

func normalValue(value string) string { return strings.ReplaceAll(strings.ToLower(value), "/", slash) }

func (c choices) match(word string) bool {
	for _, pattern := range c {
		if pattern == word {
			return true
		} else if matched, _ := path.Match(pattern, word); matched { // addTerm has checked the pattern
			return true
		}
	}
	return false
}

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
	return !slices.ContainsFunc(p.flags, func(flag choices) bool { return !l.hasFlag(flag, l.mayMatch) })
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
			case pattern[0] == "**":
				reached, next = reached|bit<<1, next|bit
			case i == len(l.words):
			case pattern.match(l.words[i]), (at == 0 || patterns[at-1][0] != "**") && l.mayMatch(pattern, l.words[i]):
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
func (l commandLine) hasFlag(patterns choices, matchValue func(choices, string) bool) bool {
	for i, pattern := range patterns {
		name, value, valued := strings.Cut(pattern, "=")
		long := name // in {-f,--force}, --no-force turns -f off too
		if len(name) == len("-f") && i+1 < len(patterns) && strings.HasPrefix(patterns[i+1], "--") {
			long = patterns[i+1]
		}
		for _, flag := range l.Flags {
			given, givenValue, _ := strings.Cut(flag, "=")
			if !(choices{name}).match(given) {
				continue
			}
			if _, inForce := l.Flag(given, long); valued && matchValue(choices{value}, normalValue(givenValue)) || !valued && inForce {
				return true
			}
		}
	}
	return false
}
