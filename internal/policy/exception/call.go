// Package exception works out the narrowest exceptions that would let a stopped call pass, and which
// findings an exception lifts. Both come from a call's effects alone, so they hold for any plugin's rules.
package exception

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/agent/tools"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxCommand is the longest text that an entry spells out. The digest stands for the rest.
const maxCommand = 2000

// Call is a call as exceptions see it. It is not safe for concurrent use.
type Call struct {
	e *sdk.Effects
	// recorded is the effects as the audit log keeps them, and masked says that this changed them. See record.
	recorded *sdk.Effects
	masked   bool
	// label and digest are set by pinned.
	label, digest string
}

// Live is a call that has just been analysed.
func Live(e *sdk.Effects) *Call { return &Call{e: e} }

// record masks the effects as the log does, so that a live call compares equal to its own record
// and no credential reaches config.toml, even as a hash.
func (c *Call) record() *sdk.Effects {
	if c.recorded == nil {
		text := redact.Encode(c.e)
		masked := redact.NewMasker(c.e, text).JSON(text)
		c.recorded, c.masked = new(redact.Decode[sdk.Effects](masked)), masked != text
	}
	return c.recorded
}

func isShell(tool string) bool {
	known, _ := tools.Lookup(tool)
	return len(known.Parameters) == 1 && slices.Contains([]tools.Meaning{tools.RunsBash, tools.RunsPowerShell}, known.Parameters[0].Meaning)
}

// textOf is a shell's command line, or any other tool's name and arguments.
func textOf(e *sdk.Effects) string {
	args := redact.Decode[map[string]any](string(e.Args))
	if line, _ := args["command"].(string); line != "" && isShell(e.Tool) {
		return line
	}
	return e.Tool + " " + redact.Encode(args)
}

// pinned returns the call's masked text, and a hash of that with all that it runs and touches.
func (c *Call) pinned() (label, digest string) {
	if c.digest == "" {
		e, sum := c.record(), sha256.New()
		text := textOf(e)
		_, _ = fmt.Fprintf(sum, "%q %q\n", e.Tool, text)
		for _, command := range e.Commands {
			_, _ = fmt.Fprintf(sum, "run %q %q %q %q %t\n", command.Argv, command.Env, command.Cwd, command.Remote, command.Elevated)
		}
		for _, a := range e.Accesses {
			_, _ = fmt.Fprintf(sum, "%s %q %q %t\n", a.Op, a.Path, a.Resolved, a.Recursive)
		}
		for _, s := range e.SQL {
			_, _ = fmt.Fprintf(sum, "sql %q %q %q %t\n", s.Kind, s.Tables, s.Database, s.Unbounded)
		}
		c.label, c.digest = plain.Shorten(text, maxCommand), fmt.Sprintf("%x", sum.Sum(nil)[:16])
	}
	return c.label, c.digest
}

// scripted reports whether some of the call stands in a file, which the agent could rewrite.
func (c *Call) scripted() bool {
	return slices.ContainsFunc(c.e.Commands, func(command sdk.Command) bool { return command.From != "" }) ||
		slices.ContainsFunc(c.e.Accesses, func(a sdk.Access) bool { return a.From != "" }) ||
		slices.ContainsFunc(c.e.SQL, func(s sdk.Statement) bool { return s.From != "" })
}

// by names the tool or program that makes all of the call's accesses. Effects do not say which of
// several commands makes one, and an interpreter could do anything with it, so those have no name.
func (c *Call) by() string {
	e := c.e
	switch {
	case len(e.Commands) == 0 && !isShell(e.Tool):
		return e.Tool
	case len(e.Commands) != 1 || len(e.Unknowns) > 0 || e.Commands[0].Script != "" || c.scripted():
		return ""
	}
	return e.Commands[0].Argv[0]
}

// access lists the ways in which the call uses a path.
func (c *Call) access(path string) (kinds []string) {
	for _, a := range c.e.Accesses {
		if a.Path != path && a.Resolved != path {
			continue
		}
		kind := string(a.Op)
		switch {
		case a.Attributes:
			kind = "attributes"
		case a.Purpose != "":
			kind = string(a.Purpose)
		case a.Op == sdk.Write && !a.New && !a.Replaces && !a.Dir && !a.Guess && !c.e.Remote && !strings.HasPrefix(a.Resolved, "/dev/"):
			kind = "append"
		}
		if a.Recursive {
			kind = "recursive " + kind
		}
		kinds = append(kinds, kind)
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

func (c *Call) accessWithin(path string, allowed []string) bool {
	kinds := c.access(path)
	return len(kinds) > 0 && !slices.ContainsFunc(kinds, func(kind string) bool {
		return !slices.Contains(allowed, kind) && (kind != "append" || !slices.Contains(allowed, "write"))
	})
}

func (c *Call) isCommand(x config.Exception) bool {
	if x.Digest == "" {
		return x.Command == textOf(c.e) && !c.scripted()
	}
	label, digest := c.pinned()
	return x.Command == label && x.Digest == digest
}

// LiftedBy reports whether an exception lifts one of the call's findings.
func (c *Call) LiftedBy(x config.Exception, f sdk.Finding) bool {
	return x.Rule == f.Rule && !config.Protected(f.Rule) &&
		(x.Project == "" || sdk.Within(c.e.Workspace, x.Project)) &&
		(x.Path == "" || x.Path == f.Path && c.accessWithin(f.Path, x.Access)) &&
		(x.By == "" || x.By == c.by()) &&
		(x.Command == "" || c.isCommand(x))
}
