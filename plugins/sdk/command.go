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

	// Cwd is the folder that it runs in, and Env holds the variables that the call sets for it.
	Cwd string            `json:"cwd,omitempty"`
	Env map[string]string `json:"env,omitempty"`
	// Remote says where it runs, if not on this machine: "ssh:HOST", "container:NAME", "pod:NAME",
	// or "image:NAME" for a container that the call starts. Its paths are not among the accesses.
	Remote string `json:"remote,omitempty"`
	// From is the file and line, if it stands in a script on the disk.
	From string `json:"from,omitempty"`

	Elevated bool `json:"elevated,omitzero"`
	// Input names the programs whose output it receives, however many steps earlier.
	Input []string `json:"input,omitempty"`
	// Output says where its output goes, if none of that reaches the agent.
	Output Output `json:"output,omitempty"`
	// FedBy says what produced the command's input, script or name, however many steps earlier.
	FedBy []Feed `json:"fed_by,omitempty"`
	// Script is set for shells and interpreters, eval and source included.
	Script Script `json:"script,omitempty"`
	// Facts holds what the host found by looking, under names such as [FactGitBranch].
	Facts map[string][]string `json:"facts,omitempty"`
}

// Output is where a command's output ends up. If it goes to several, the first of these counts.
type Output string

// The places that output goes to, other than the agent.
const (
	ToNetwork Output = "network"
	ToFile    Output = "file"
	// ToCommand is output that other commands use up: a token for a login, lines that are counted.
	ToCommand Output = "command"
)

// The names of facts. The host gathers each only for the commands that it concerns.
const (
	// FactHost lists the hosts that the command contacts, and FactUploads the local files that it sends there.
	FactHost    = "host"
	FactUploads = "uploads"
	// FactRuns lists the files whose text a shell or interpreter runs as code, with links followed.
	FactRuns = "runs"
	// FactPrints is "environment" for all variables, or the names of those that hold secrets.
	FactPrints = "prints"
	// FactSecrets lists the kinds of secret that the call writes out in the command's words or input.
	FactSecrets = "secrets"
	// FactGitBranch is the branch that is checked out.
	FactGitBranch = "git.branch"
	// FactGitLoses lists what would be lost: "edits", "untracked", "ignored", "stashes", "commits" and
	// "history", or only "named" for the edits of files that are each named. FactGitLoss says it in words.
	FactGitLoses = "git.loses"
	FactGitLoss  = "git.loss"
	// FactGitPushes lists the remote branches that a push changes, and the other two those that it forces or deletes.
	FactGitPushes  = "git.pushes"
	FactGitForces  = "git.forces"
	FactGitDeletes = "git.deletes"
	// FactGitSecrets lists the kinds of secret in what a commit adds.
	FactGitSecrets = "git.secrets"
	// FactKubeContext and FactTerraformWorkspace are those in force, however they were selected.
	FactKubeContext        = "kube.context"
	FactTerraformWorkspace = "terraform.workspace"
)

// Undetermined is a fact's value where the host could not look. It matches every pattern.
const Undetermined = "$unknown"

// Fact returns the values of a fact. The fields cwd, remote, from, input and output can be asked for by name too.
func (c Command) Fact(name string) []string {
	switch name {
	case "cwd":
		return []string{c.Cwd}
	case "remote":
		return []string{c.Remote}
	case "from":
		return []string{c.From}
	case "output":
		return []string{string(c.Output)}
	case "input":
		return c.Input
	}
	return c.Facts[name]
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
