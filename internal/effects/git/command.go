package git

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Command is a parsed git command. A word that is known only at run time contains "$".
type Command struct {
	// Dir is where it runs, after -C.
	Dir string
	// Env holds the variables that the call sets for it.
	Env map[string]string
	// Subcommands is ["reset"] or ["stash", "drop"]. The second may be the first operand instead.
	Subcommands []string
	// Flags are in order, git's own first, with clusters split and abbreviations expanded:
	// "-f", "--source=HEAD~1", "-b=name".
	Flags []string
	// Operands include the separator "--".
	Operands []string
}

// normalise returns the verb, and makes any second-level verb the first operand.
func (c *Command) normalise() string {
	words := slices.Concat(c.Subcommands, c.Operands)
	verb := at(words, 0)
	c.Operands = words[min(1, len(words)):]
	return verb
}

// values returns each value of a flag. A later "--no-" form cancels those before it.
func (c *Command) values(names ...string) (values []string) {
	for _, flag := range c.Flags {
		name, value, _ := strings.Cut(flag, "=")
		if slices.Contains(names, name) {
			values = append(values, value)
		} else if rest, negated := strings.CutPrefix(name, "--no-"); negated && slices.Contains(names, "--"+rest) {
			values = nil
		}
	}
	return values
}

func (c *Command) has(names ...string) bool { return len(c.values(names...)) > 0 }

func (c *Command) value(names ...string) string { return last(c.values(names...)) }

func (c *Command) forced() bool { return c.has("-f", "--force") }

func (c *Command) dry() bool { return c.has("-n", "--dry-run") }

// option returns a path that either a flag or a variable gives.
func (c *Command) option(flag, variable string) string {
	return cmp.Or(c.value(flag), c.Env[variable])
}

// split returns the operands on each side of "--".
func (c *Command) split() (before, after []string, found bool) {
	if i := slices.Index(c.Operands, "--"); i >= 0 {
		return c.Operands[:i], c.Operands[i+1:], true
	}
	return c.Operands, nil, false
}

// words returns the operands without "--".
func (c *Command) words() []string {
	before, after, _ := c.split()
	return slices.Concat(before, after)
}

// configure takes git's own -c out of the flags, and returns base with the command's settings.
// The error names a setting that would change what git sees in a way that is not followed.
func (c *Command) configure(verb string, base config) (config, error) {
	own := config{}
	ownsC := verb == "switch" || verb == "branch" || verb == "commit"
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(flag string) bool {
		setting, isC := strings.CutPrefix(flag, "-c=")
		key, value, assigned := strings.Cut(setting, "=")
		if !isC || ownsC && (!assigned || !strings.Contains(key, ".")) {
			return false
		} else if !assigned {
			value = "true"
		}
		own.add(key, value)
		return true
	})
	for _, setting := range c.values("--config-env") {
		key, variable, _ := strings.Cut(setting, "=")
		own.add(key, cmp.Or(c.Env[variable], "$"))
	}
	for i := 0; c.Env[fmt.Sprint("GIT_CONFIG_KEY_", i)] != ""; i++ {
		own.add(c.Env[fmt.Sprint("GIT_CONFIG_KEY_", i)], c.Env[fmt.Sprint("GIT_CONFIG_VALUE_", i)])
	}
	var err error
	for _, name := range slices.Sorted(maps.Keys(own)) {
		base[name] = slices.Concat(base[name], own[name])
		if atRunTime(name) || strings.HasPrefix(name, "include") || slices.Contains(unfollowed, name) {
			err = fmt.Errorf("the command sets %s", name)
		}
	}
	for _, name := range unfollowed {
		if _, set := c.Env[name]; set || c.has(name) {
			err = fmt.Errorf("the command sets %s", name)
		}
	}
	return base, err
}

var unfollowed = []string{
	"core.worktree", "core.bare", "core.excludesfile", "core.ignorecase", "core.sparsecheckout",
	"GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "--namespace",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_PARAMETERS", "HOME", "XDG_CONFIG_HOME",
}

// at returns words[i], or "" if there are too few.
func at(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

func last(words []string) string { return at(words, len(words)-1) }
