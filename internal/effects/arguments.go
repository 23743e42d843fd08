package effects

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/internal/agent/tools"
	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/patch"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/search"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// MaxCommand bounds a shell command with its here-documents.
const MaxCommand = 16 << 20

// tool records what the call's arguments stand for.
func (n *analysis) tool(configured map[string]Tool) {
	own, known := tools.Lookup(n.call.Tool)
	for _, p := range own.Parameters {
		n.strictParameter(p)
	}
	var others []tools.Parameter
	if tool, ok := configured[n.call.Tool]; ok {
		others = tool.parameters()
	}
	if others = append(others, tools.MCPParameters(n.call.Tool)...); known && len(others) == 0 {
		return
	}
	if !known && isShellTool(n.call.Tool) {
		n.shellTool(n.call.Input, n.place, 0)
	}
	// Whoever implements these may match names in any letter case, as Go's decoder does.
	for _, key := range slices.Sorted(maps.Keys(n.call.Input)) {
		described := known
		for _, p := range others {
			if slices.ContainsFunc(p.Keys, func(name string) bool { return strings.EqualFold(name, key) }) {
				n.argument(p.Meaning, key, true)
				described = true
			}
		}
		if !described {
			n.guess(key, n.call.Input[key], 0)
		}
	}
	n.guessWritten(n.call.Input)
}

// strictParameter acts on a parameter of a tool whose arguments are known exactly.
func (n *analysis) strictParameter(p tools.Parameter) {
	present := false
	for _, name := range p.Keys {
		for key := range n.call.Input {
			if key != name && strings.EqualFold(key, name) {
				n.report.Fail(fmt.Errorf("the argument %q must be spelled %q", key, name))
			}
		}
		if value, ok := n.call.Input[name]; ok && (!p.Optional || value != nil && value != "") {
			present = true
			n.argument(p.Meaning, name, name == "urls")
		}
	}
	if p.More != "" && n.call.Input[p.More] != nil {
		n.argument(p.Meaning, p.More, true)
	}
	switch {
	case present:
	case !p.Optional:
		n.report.Fail(fmt.Errorf("%s needs the argument %q", n.call.Tool, p.Keys[0]))
	case p.Meaning == tools.Lists || p.Meaning == tools.Globs || p.Meaning == tools.Searches:
		n.act(p.Meaning, "", ".")
	}
}

// argument acts on the string under key, or on each of a list if that is allowed.
func (n *analysis) argument(m tools.Meaning, key string, listed bool) {
	values := []any{n.call.Input[key]}
	switch value := values[0].(type) {
	case []any:
		if listed {
			values = value
		}
	case []string:
		if listed {
			values = nil
			for _, item := range value {
				values = append(values, item)
			}
		}
	case map[string]any:
		if m == tools.Fetches { // Monitor's ws
			values[0] = value["url"]
		}
	}
	for _, value := range values {
		switch content, ok := value.(string); {
		case !ok:
			n.report.Fail(fmt.Errorf("the argument %q must be a string", key))
		case strings.Contains(content, "\x00"):
			n.report.Fail(fmt.Errorf("the argument %q contains a NUL character", key))
		case content == "" && (m == tools.Reads || m == tools.Writes) && !listed:
			n.report.Fail(fmt.Errorf("the argument %q is empty", key))
		default:
			n.act(m, key, content)
		}
	}
}

// literal checks text from the call, which must not hold what stands for unknown text.
func (n *analysis) literal(content string) { n.report.Unescaped("", content) }

func (n *analysis) act(m tools.Meaning, key, content string) {
	n.literal(content)
	switch m {
	case tools.RunsBash:
		n.script(program.Bash, key, content, n.place)
	case tools.RunsPowerShell:
		n.script(program.PowerShell, key, content, n.place)
	case tools.Patches:
		n.patch(key, content)
	case tools.Fetches:
		if !n.report.URL(n.place, strings.TrimSpace(content), sdk.Read) {
			n.report.Host(content)
		}
	case tools.Globs:
		n.glob(content)
	case tools.Searches:
		n.search(content)
	case tools.MovesAway:
		n.path(content, report.Use{Op: sdk.Read, Recursive: true, Search: &walk.Filter{}})
		n.path(content, report.Use{Op: sdk.Delete, Recursive: true, Spares: true})
		if to, _ := n.call.Input["destination"].(string); to != "" {
			n.report.Transfers(disk.Join(n.place.Dir, n.report.Tilde(content)), disk.Join(n.place.Dir, n.report.Tilde(to)))
		}
	default:
		if n.path(content, useOf(m)); m == tools.Writes {
			n.writes(content, contentsOf(n.call.Input, 0))
		}
	}
}

func useOf(m tools.Meaning) report.Use {
	switch m {
	case tools.Reads:
		return report.Use{Op: sdk.Read}
	case tools.Deletes:
		return report.Use{Op: sdk.Delete, Recursive: true}
	case tools.Lists, tools.ListsTree:
		return report.Use{Op: sdk.List, Recursive: m == tools.ListsTree}
	case tools.Stats:
		return report.Use{Op: sdk.Stat}
	}
	return report.Use{Op: sdk.Write, Dir: m == tools.MakesFolder, Recursive: m == tools.MovesHere, Renames: m == tools.MovesHere}
}

// path records a use of a path that no shell has seen. Tools differ in whether they trim it,
// and in whether they remove ".." before following links, so each reading is judged.
func (n *analysis) path(name string, use report.Use) {
	if n.report.URL(n.place, name, use.Op) && strings.HasPrefix(strings.ToLower(name), "file:") {
		return
	}
	n.report.Path(n.place, n.report.Tilde(name), use)
	tidy := n.report.Tilde(strings.TrimSpace(name))
	if disk.Climbs(tidy) {
		tidy = disk.Clean(disk.Join(n.place.Dir, tidy))
	}
	if tidy != name {
		n.report.Path(n.place, tidy, use)
	}
}

func (n *analysis) show(key, content string) {
	if n.shown == nil {
		n.shown = map[string]string{}
	}
	n.shown[key] = content
}

func (n *analysis) script(language program.Language, key, code string, at report.Place) {
	if len(code) > MaxCommand {
		n.report.Fail(fmt.Errorf("the command is longer than %d MiB; write the file with a file tool", MaxCommand>>20))
		return
	}
	result := n.commands.Evaluate(command.Script{Call: command.Call{Place: at}, Language: language, Code: code})
	n.commands.Shown("echo", result.Output.Text, at)
	code = text.Hide(code, result.Contents)
	if _, single := n.call.Input[key].(string); single {
		n.show(key, code)
	}
}

func (n *analysis) patch(key, body string) {
	changes := patch.Codex(body)
	if len(changes) == 0 {
		changes = patch.Unified(body)
	}
	if len(changes) == 0 {
		n.report.Fail(errors.New(`the patch names no file; each needs a line such as "*** Update File: path"`))
	}
	for _, change := range changes {
		n.path(change.Path, report.Use{Op: change.Op})
	}
	for name, added := range patch.Added(body) {
		n.writes(name, added)
	}
	n.show(key, text.Digest(body))
}

// option returns an optional string argument.
func (n *analysis) option(key string) string {
	content, ok := n.call.Input[key].(string)
	if !ok && n.call.Input[key] != nil {
		n.report.Fail(fmt.Errorf("the argument %q must be a string", key))
	}
	return content
}

// glob records the folders that the Glob tool lists: its own, and the literal start of its pattern.
func (n *analysis) glob(dir string) {
	pattern := n.report.Tilde(n.option("pattern"))
	if disk.IsWindows(pattern) {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	folder, _ := path.Split(pattern[:strings.IndexAny(pattern+"*", "*?[{")])
	use := report.Use{Op: sdk.List, Recursive: strings.Contains(pattern[len(folder):], "/") || strings.Contains(pattern, "**")}
	if !disk.IsAbs(folder) {
		folder = disk.Child(dir, folder)
	}
	n.path(folder, use)
}

// search records the Grep tool's read, which is ripgrep's with hidden files included.
func (n *analysis) search(dir string) {
	filter := &walk.Filter{Globs: true, Ignores: true, OmitFile: `"glob": "!%s"`, OmitFolder: `"glob": "!%s"`}
	if name := n.option("type"); name != "" {
		filter.AddType(name)
	}
	for group := range strings.FieldsSeq(n.option("glob")) {
		separator := ","
		if strings.Contains(group, "{") {
			separator = " "
		}
		for glob := range strings.SplitSeq(group, separator) {
			if glob != "" && n.report.Spend(100, 0) {
				filter.Add(walk.GlobRule(glob))
			}
		}
	}
	query := search.Query{Patterns: []string{n.option("pattern")}, Syntax: search.Rust, IgnoreCase: true, Multiline: n.call.Input["multiline"] == true}
	if n.call.Input["fixed_strings"] == true {
		query.Syntax = search.Fixed
	}
	matcher := sync.OnceValue(func() search.Matcher { return search.Compile(query) })
	mode := n.option("output_mode")
	n.path(dir, report.Use{
		Op: sdk.Read, Recursive: true, Search: filter, Quiet: mode == "files_with_matches" || mode == "count" || n.call.Input["names_only"] == true,
		Prints: func(content string) bool { return matcher().Prints(content) },
	})
}

func (t Tool) parameters() (all []tools.Parameter) {
	for meaning, keys := range [...][]string{
		tools.Reads: t.Reads, tools.Writes: t.Writes, tools.Deletes: t.Deletes, tools.Lists: t.Lists, tools.RunsBash: t.Commands,
	} {
		all = append(all, tools.Parameter{Meaning: tools.Meaning(meaning), Keys: keys, Optional: true})
	}
	return all
}

// writes notes the text that a tool puts in a file.
func (n *analysis) writes(name, content string) {
	resolved, _, _ := n.report.Disk.Resolve(disk.Join(n.place.Dir, n.report.Tilde(name)), true)
	n.report.Writes(resolved, content)
}
