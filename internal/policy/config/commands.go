package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/facts"
	"github.com/elfhost/elfhost/internal/policy/ruleset"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// These stand where a plugin's name would, for the rules that config.toml, a release and the system folder state.
const LocalSource, FleetSource, SystemSource = "config.toml", "fleet/settings", "system/settings"

// Commands holds the [[commands]] rows.
type Commands []Command

// Command is a [sdk.CommandRule], with commands that it must and must not match.
type Command struct {
	ID      string      `toml:"id"`
	Verdict sdk.Verdict `toml:"verdict"`
	Reason  string      `toml:"reason"`
	Hint    string      `toml:"hint"`
	// Match and Operands are each a pattern, or a list of them.
	Match      any               `toml:"match"`
	Operands   any               `toml:"operands"`
	Env        map[string]string `toml:"env"`
	Facts      map[string]any    `toml:"facts"`
	Examples   []string          `toml:"examples"`
	NearMisses []string          `toml:"near_misses"`
}

// maxTextBytes bounds a pattern, a reason and a hint.
const maxTextBytes = 1000

func (rows Commands) validate(c *checker) {
	set, rules := &ruleset.Set{Source: cmp.Or(c.source, LocalSource)}, make([]sdk.CommandRule, len(rows))
	for i, row := range rows {
		rules[i] = row.rule(c, fmt.Sprint("commands.", i))
	}
	var placed interface{ Position() int }
	if err := set.SetCommands(rules); errors.As(err, &placed) {
		c.fail(fmt.Sprint("commands.", placed.Position(), ".match"), "%v", err)
	}
	if len(rows) == 0 || len(c.faults) > 0 {
		return
	}
	// Examples are read with no disk, so that a file loads the same everywhere.
	analyser, err := effects.New(effects.Options{Home: "/home/user", Disk: disk.Remote{}, Programs: c.config.Programs, Facts: set.Facts})
	if err != nil {
		c.fail("programs", "%v", err)
		return
	}
	c.config.RuleSets = append(c.config.RuleSets, set)
	t := trier{c, analyser, time.Now()}
	for i, row := range rows {
		t.examples(set, i, "examples", row.Examples, true)
		t.examples(set, i, "near_misses", row.NearMisses, false)
		for _, pattern := range rules[i].Match {
			t.possible(fmt.Sprint("commands.", i, ".match"), pattern, rules[i].Facts, row.Examples)
		}
	}
}

func (row Command) rule(c *checker, key string) sdk.CommandRule {
	rule := sdk.CommandRule{
		Rule:  sdk.Rule{ID: row.ID, Verdict: row.Verdict, Reason: row.Reason, Hint: row.Hint},
		Match: c.texts(key+".match", row.Match), Operands: c.texts(key+".operands", row.Operands), Env: row.Env, Facts: map[string]string{},
	}
	switch family, _, _ := strings.Cut(row.ID, "."); {
	case row.ID == "" || len(row.ID) > 100 || strings.Contains(row.ID, " ") || plain.Line(row.ID) != row.ID:
		c.fail(key+".id", `give the rule a short ID without spaces, such as "acme.purge"`)
	case family == "gate" || family == "elfhost":
		c.fail(key+".id", "IDs that start with %q are elfhost's own", family)
	}
	if !slices.Contains([]sdk.Verdict{sdk.Advise, sdk.Ask, sdk.Deny}, row.Verdict) {
		c.fail(key+".verdict", `a verdict is "advise", "ask" or "deny"`)
	}
	if strings.TrimSpace(row.Reason) == "" || len(row.Reason) > maxTextBytes || len(row.Hint) > maxTextBytes {
		c.fail(key+".reason", "give a reason; it and the hint may each have %d bytes", maxTextBytes)
	}
	if len(rule.Match) == 0 {
		c.fail(key+".match", `give a program and its subcommands, such as "acme purge"`)
	}
	for name := range row.Env {
		if !variableName().MatchString(name) {
			c.fail(key+".env", "%.100q is not a variable's name, so the rule can never match", name)
		}
	}
	c.factPatterns(key+".facts", "", row.Facts, rule.Facts)
	return rule
}

var variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)

// texts reads a string, or a list of them.
func (c *checker) texts(key string, value any) (texts []string) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	for _, item := range list {
		text, _ := item.(string)
		if texts = append(texts, text); text == "" || len(text) > maxTextBytes {
			c.fail(key, "give a pattern of up to %d bytes in quotes, or a list of them", maxTextBytes)
		}
	}
	return texts
}

// factPatterns fills in patterns. A fact's name reads as nested tables unless it is quoted; both mean the same.
func (c *checker) factPatterns(key, prefix string, table map[string]any, patterns map[string]string) {
	for name, value := range table {
		nested, isTable := value.(map[string]any)
		pattern, isText := value.(string)
		switch name = prefix + name; {
		case isTable && prefix == "":
			c.factPatterns(key, name+".", nested, patterns)
		case !slices.Contains(facts.Names, name):
			c.fail(key+"."+name, "there is no such fact, so the rule can never match; the facts are %s", strings.Join(facts.Names, ", "))
		case !isText:
			c.fail(key+"."+name, `give one pattern in quotes, such as "{prod,live}*"`)
		case !matchesSomeValue(name, pattern):
			c.fail(key+"."+name, "%.200q can never match; the values are %q", pattern, facts.Values[name])
		default:
			patterns[name] = pattern
		}
	}
}

// matchesSomeValue is true too for a fact that may have any value, and for a malformed pattern, which is reported later.
func matchesSomeValue(fact, pattern string) bool {
	matcher, err := sdk.NewCommandMatcher(sdk.CommandRule{Match: []string{"x"}, Facts: map[string]string{"x": pattern}})
	values := facts.Values[fact]
	return values == nil || err != nil || matcher.AppendHits(nil, &sdk.Command{Program: "x", Facts: map[string][]string{"x": values}}) != nil
}

// trier tries rules on commands.
type trier struct {
	*checker
	analyser *effects.Analyser
	start    time.Time
}

// projectPatience bounds the time for a project's examples, since anybody may have written them.
const projectPatience = 3 * time.Second

// read returns the commands in a line of shell. It reports false once there is a fault, which makes further work needless.
func (t trier) read(key, line string) ([]sdk.Command, bool) {
	if len(t.faults) == 0 && t.source == ProjectFile && time.Since(t.start) > projectPatience {
		t.fail(key, "the examples take too long to check; use fewer and simpler ones")
	}
	if len(t.faults) > 0 {
		return nil, false
	}
	e, err := t.analyser.Analyse(sdk.Call{Tool: "Bash", Input: map[string]any{"command": line}, Workspace: "/home/user/project"})
	if err != nil {
		t.fail(key, "%.200q cannot be judged: %v", line, err)
		return nil, false
	}
	return e.Commands, true
}

func (t trier) examples(set *ruleset.Set, rule int, name string, lines []string, want bool) {
	key := fmt.Sprint("commands.", rule, ".", name)
	for _, line := range lines {
		if commands, ok := t.read(key, line); ok && set.Matches(rule, commands) != want {
			t.fail(key, "the rule %s %.200q, which is read as %s", map[bool]string{true: "does not match", false: "matches"}[want], line, reading(commands))
		}
	}
}

// The terms of a pattern, for making up a command that it should match.
var (
	firstChoice = regexp.MustCompile(`\{([^{},]*)[^{}]*\}`)
	lastChoice  = regexp.MustCompile(`\{(?:[^{}]*,)?([^{},]*)\}`)
	unwritten   = regexp.MustCompile(`(^|\s)(!\S*|\*\*)`)
)

// possible refuses a pattern that matches neither an example nor the command that it spells out.
// That is so for "sudo rm", "rm -rf" and "curl | sh", which are not how commands reach a rule.
// It also refuses a pattern for a program that never has one of the wanted facts.
func (t trier) possible(key, pattern string, wanted map[string]string, examples []string) {
	if len(t.faults) > 0 {
		return
	}
	lines := slices.Clone(examples)
	for _, choice := range []*regexp.Regexp{lastChoice, firstChoice} {
		line := pattern
		for choice.MatchString(line) {
			line = choice.ReplaceAllString(line, "$1")
		}
		if line = unwritten.ReplaceAllString(line, ""); strings.ContainsAny(line, `[\`) {
			return // no word can be made up from these
		}
		line = strings.NewReplacer("*", "x", "?", "x").Replace(line)
		lines = append(lines, line+" x", line) // the last flag may need a value
	}
	var alone ruleset.Set
	_ = alone.SetCommands([]sdk.CommandRule{{Match: []string{pattern}}}) // It has been compiled with the others.
	var commands []sdk.Command
	var ok bool
	var lacking string
	for _, line := range lines {
		if commands, ok = t.read(key, line); !ok {
			return
		}
		for i, c := range commands {
			if !alone.Matches(0, commands[i:i+1]) {
				continue
			} else if lacking = lackingFact(c.Program, wanted); lacking == "" || strings.ContainsAny(strings.Fields(pattern)[0], "*?") {
				return
			}
		}
	}
	if lacking != "" {
		t.fail(key, "%.200q can never match, because the fact %s is only known for %s", pattern, lacking, strings.Join(facts.Programs(lacking), ", "))
		return
	}
	t.fail(key, "%.200q can never match, because such a command is read as %s; match one program, without wrappers such as sudo, "+
		"with each flag by itself and its value after =", pattern, reading(commands))
}

// lackingFact returns one of the wanted facts that the program's commands never have.
func lackingFact(program string, wanted map[string]string) string {
	for _, fact := range slices.Sorted(maps.Keys(wanted)) {
		if programs := facts.Programs(fact); programs != nil && !slices.Contains(programs, program) {
			return fact
		}
	}
	return ""
}

// reading spells commands as patterns see them.
func reading(commands []sdk.Command) string {
	var lines []string
	for _, c := range commands {
		lines = append(lines, strings.Join(slices.Concat([]string{c.Name()}, c.Flags, c.Operands), " "))
	}
	return fmt.Sprintf("%.200q", strings.Join(lines, "; "))
}
