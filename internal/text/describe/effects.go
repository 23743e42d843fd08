package describe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// mostHarmfulFirst orders the kinds of access. One that is not listed comes first.
var mostHarmfulFirst = []sdk.Op{sdk.Delete, sdk.Write, sdk.Execute, sdk.Read, sdk.List, sdk.Stat}

var verbs = map[sdk.Op]string{sdk.Stat: "looks up", sdk.List: "lists", sdk.Read: "reads", sdk.Delete: "deletes", sdk.Execute: "executes"}

var unknowns = map[sdk.UnknownKind]string{
	sdk.UnknownProgram: "runs a program that is only known at run time",
	sdk.UnknownDelete:  "deletes something that is only known at run time",
	sdk.UnknownSyntax:  "cannot be fully parsed",
	sdk.UnknownScript:  "runs a script that cannot be read to its end",
	sdk.UnknownWalk:    "reads a folder too large to search for secrets",
}

// maxFromScripts bounds the lines of each kind that scripts on the disk add, since a build may have thousands.
const maxFromScripts = 20

// Effects says what a call would do, one effect a line: the commands, their SQL, what is unknown,
// the hosts, then the accesses from deletes down to stats. No line is repeated.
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
	shown, left := map[string]int{}, 0
	addFrom := func(kind, text, from string) {
		if from == "" {
			add(text)
		} else if shown[kind]++; shown[kind] <= maxFromScripts {
			add(text + " (from " + line(from) + ")")
		} else {
			left++
		}
	}
	for _, c := range effects.Commands {
		addFrom("command", command(c), c.From)
	}
	for _, s := range effects.SQL {
		add(statement(s))
	}
	for _, u := range effects.Unknowns {
		addFrom(string(u.Kind), unknown(u), u.From)
	}
	for _, host := range effects.Hosts {
		add("contacts " + word(host))
	}
	for _, a := range slices.SortedStableFunc(slices.Values(effects.Accesses), byHarm) {
		addFrom("access", access(a), a.From)
	}
	if left > 0 {
		add("and " + strconv.Itoa(left) + " more effects of scripts on the disk")
	}
	return lines
}

func byHarm(a, b sdk.Access) int {
	return cmp.Compare(slices.Index(mostHarmfulFirst, a.Op), slices.Index(mostHarmfulFirst, b.Op))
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
	if verb, ok := verbs[a.Op]; ok {
		return verb
	} else if a.Attributes {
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

func statement(s sdk.Statement) string {
	text := strings.TrimSpace("runs SQL: " + s.Action() + " " + strings.Join(s.Tables, ", "))
	if s.Database != "" && !slices.Contains(s.Tables, s.Database) {
		text += " in " + s.Database
	}
	if s.From != "" {
		text += " (from " + s.From + ")"
	}
	if s.Undone {
		text += " (undone)"
	}
	return line(text)
}

func unknown(u sdk.Unknown) string {
	what := cmp.Or(unknowns[u.Kind], "depends on something unknown")
	if u.Kind == sdk.UnknownDelete && u.Recursive {
		what = "recursively " + what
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
