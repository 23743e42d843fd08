package describe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// byWeight orders the kinds of access. One that is not listed comes first.
var byWeight = []sdk.Op{sdk.Delete, sdk.Write, sdk.Execute, sdk.Read, sdk.List, sdk.Stat}

// Effects says what a call would do, one effect a line: the commands, what is unknown, the hosts,
// then the accesses from deletes down to mere looks. No line is repeated.
func Effects(effects *sdk.Effects) []string {
	if effects == nil {
		return nil
	}
	var lines []string
	seen := map[string]bool{}
	add := func(text string) {
		if !seen[text] {
			seen[text] = true
			lines = append(lines, text)
		}
	}
	for _, c := range effects.Commands {
		add(command(c))
	}
	for _, u := range effects.Unknowns {
		add(unknown(u))
	}
	for _, host := range effects.Hosts {
		add("contacts " + word(host))
	}
	for _, a := range slices.SortedStableFunc(slices.Values(effects.Accesses), heaviestFirst) {
		add(access(a))
	}
	return lines
}

func heaviestFirst(a, b sdk.Access) int {
	return cmp.Compare(slices.Index(byWeight, a.Op), slices.Index(byWeight, b.Op))
}

func access(a sdk.Access) string {
	text := verb(a) + " " + word(a.Path)
	switch {
	case a.Filtered:
		text = verb(a) + " some of what is in " + word(a.Path)
	case a.Recursive:
		text += " and everything in it"
	}
	if a.Resolved != "" && a.Resolved != a.Path {
		text += ", which leads to " + word(a.Resolved)
	}
	if a.Guess {
		text += " (a guess)"
	}
	return text
}

func verb(a sdk.Access) string {
	switch a.Op {
	case sdk.Stat:
		return "looks up"
	case sdk.List:
		return "lists"
	case sdk.Read:
		return "reads"
	case sdk.Delete:
		return "deletes"
	case sdk.Execute:
		return "executes"
	}
	if a.Attributes {
		return "changes the owner or mode of"
	}
	return "writes"
}

func command(c sdk.Command) string {
	words := []string{"runs"}
	if c.Elevated {
		words[0] = "runs, with raised privileges,"
	}
	if len(c.Argv) == 0 {
		words = append(words, word(c.Program))
	}
	for _, arg := range c.Argv {
		words = append(words, word(arg))
	}
	text := strings.Join(words, " ")
	for _, feed := range c.FedBy {
		text += " (fed by a " + word(string(feed)) + ")"
	}
	if c.Script == sdk.ScriptNone {
		text += " (which runs whatever is typed later)"
	}
	return text
}

func unknown(u sdk.Unknown) string {
	what := "depends on something unknown"
	switch u.Kind {
	case sdk.UnknownProgram:
		what = "runs a program that is only known at run time"
	case sdk.UnknownDelete:
		what = "deletes something that is only known at run time"
		if u.Recursive {
			what = "recursively " + what
		}
	case sdk.UnknownSyntax:
		what = "cannot be fully parsed"
	case sdk.UnknownWalk:
		what = "reads a folder too large to search for secrets"
	}
	return what + ": " + line(u.Text)
}

// word quotes text that would otherwise run into the words around it.
func word(s string) string {
	if s == "" || strings.ContainsAny(s, " \"") {
		return line(strconv.Quote(s))
	}
	return line(s)
}
