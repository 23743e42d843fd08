package sdk

import (
	"slices"
	"strings"
)

// Command is one program run, with wrappers such as sudo, env and timeout removed.
type Command struct {
	// Program is the base name of Argv[0], in lower case and without ".exe".
	Program string `json:"program"`
	// Argv holds the expanded words. A part that could not be worked out stays as written.
	Argv []string `json:"argv"`

	// Subcommands, Flags and Operands are the rest of Argv, sorted. Subcommands holds those that the
	// host knows; any others are the first Operands, so use [Command.Is] to ask about them.
	Subcommands []string `json:"subcommands,omitempty"`
	// Flags are in order, each as "--name" or "--name=value", with a run of letters split up. If the
	// host does not know whether a flag takes the next word, that word is its value and an operand too.
	Flags    []string `json:"flags,omitempty"`
	Operands []string `json:"operands,omitempty"`

	Elevated bool `json:"elevated,omitzero"`
	// FedBy says what produced the command's input, script or name, however many steps earlier.
	FedBy []Feed `json:"fed_by,omitempty"`
	// Script is set for shells and interpreters, eval and source included.
	Script Script `json:"script,omitempty"`
}

// Feed is an origin of text that a command receives.
type Feed string

// The origins that the host follows.
const (
	Download Feed = "download"
	Decoder  Feed = "decoder"
)

// Script says where a shell or interpreter gets the code that it runs.
type Script string

// The places that code comes from.
const (
	// ScriptInline is text written in the call: sh -c '...', a here-document.
	ScriptInline Script = "inline"
	// ScriptFile is a file or module.
	ScriptFile Script = "file"
	// ScriptFed is another command's output, by a pipe, a substitution or a file written in the same call.
	ScriptFed Script = "fed"
	// ScriptNone is no script and no input: whatever is typed later runs unseen.
	ScriptNone Script = "none"
)

// Is reports whether the command matches a pattern such as "git push --force", as for
// [CommandRule.Match]. It panics on a malformed one. For many patterns use a [CommandMatcher].
func (c Command) Is(pattern string) bool {
	return len(MustCommandMatcher(CommandRule{Match: []string{pattern}}).AppendHits(nil, &c)) > 0
}

// Flag returns the last value of the flag with any of the names, and whether that flag is in force.
// "--no-NAME" after it, or the value false, turns it off.
func (c Command) Flag(names ...string) (value string, ok bool) {
	for _, flag := range c.Flags {
		name, given, _ := strings.Cut(flag, "=")
		if slices.Contains(names, name) {
			value, ok = given, given != "false"
		} else if slices.Contains(names, opposite(name)) {
			value, ok = "", false
		}
	}
	return value, ok
}

func opposite(flag string) string {
	if name, negative := strings.CutPrefix(flag, "--no-"); negative {
		return "--" + name
	}
	return "--no-" + strings.TrimPrefix(flag, "--")
}

// Name returns the program and its subcommands, for a finding's subject.
func (c Command) Name() string {
	return strings.Join(append([]string{c.Program}, c.Subcommands...), " ")
}
