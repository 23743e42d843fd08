package sdk

import (
	"errors"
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
	flags        [][]flagPattern
	withoutFlags []flagPattern
	withoutWords choices
}

// flagPattern is one of a term's alternative flags.
type flagPattern struct {
	name wildcard
	// long is the flag's other name: in {-f,--force}, --no-force turns -f off too.
	long string
	// value is nil for a flag that only has to be in force.
	value choices
}

// choices are alternative patterns for one word.
type choices []wildcard

// newChoices compiles patterns, each as normal spells it.
func newChoices(patterns []string, normal func(string) string) (c choices, err error) {
	c = make(choices, len(patterns))
	for i, pattern := range patterns {
		if c[i], err = newWildcard(normal(pattern)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func newFlagPatterns(flags choices) (patterns []flagPattern, err error) {
	for i, flag := range flags {
		name, value, valued := strings.Cut(flag.pattern, "=")
		p := flagPattern{long: name}
		if len(name) == len("-f") && i+1 < len(flags) && strings.HasPrefix(flags[i+1].pattern, "--") {
			p.long = flags[i+1].pattern
		}
		if p.name, err = newWildcard(name); err == nil && valued {
			p.value, err = newChoices([]string{value}, normalValue)
		}
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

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
	if slices.ContainsFunc(p.programs, func(name wildcard) bool { return !name.literal }) {
		m.others = append(m.others, p)
		return nil
	}
	for _, name := range p.programs {
		m.byProgram[name.pattern] = append(m.byProgram[name.pattern], p)
	}
	return nil
}

// maxCommandPatterns bounds what alternatives of several words multiply to, and maxCommandBytes the memory of all alternatives.
const maxCommandPatterns, maxCommandBytes = 4096, 4 << 20

func (m *CommandMatcher) expand(text string) ([]string, error) {
	alternatives, err := expandBraces(text)
	for _, choice := range alternatives {
		m.size += 56 + len(choice)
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

func (p *commandPattern) addTerm(patterns []string, negated bool) error {
	isFlag := strings.HasPrefix(patterns[0], "-")
	if slices.ContainsFunc(patterns, func(choice string) bool { return strings.HasPrefix(choice, "-") != isFlag }) {
		return errors.New("its braces mix flags and words")
	}
	alternatives, err := newChoices(patterns, normalWord)
	var flags []flagPattern
	if err == nil && isFlag {
		flags, err = newFlagPatterns(alternatives)
	}
	switch {
	case err != nil:
		return err
	case p.programs == nil && (isFlag || negated):
		return errors.New("it must start with a program")
	case p.programs == nil && strings.Contains(strings.Join(patterns, ""), "/"):
		return errors.New("a program is known by its name, without its folder")
	case p.programs == nil:
		p.programs = alternatives
	case negated && isFlag:
		p.withoutFlags = append(p.withoutFlags, flags...)
	case negated:
		p.withoutWords = append(p.withoutWords, alternatives...)
	case isFlag:
		p.flags = append(p.flags, flags)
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
	for i := range c {
		if word == c[i].pattern || !c[i].literal && c[i].match(word) {
			return true
		}
	}
	return false
}
