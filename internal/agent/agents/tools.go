package agents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/agent/tools"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// synonym is an agent's name for one of the gate's tools.
type synonym struct {
	theirs, ours string
	// args renames arguments: "theirs:ours", separated by spaces.
	args string
}

// Translate puts a tool call in the gate's vocabulary. A tool with no synonym keeps its name.
func (a *Agent) Translate(p *Payload, workspace string) (request elfhost.Request, err error) {
	input, isObject := p.Input.(map[string]any)
	if !isObject {
		return request, fmt.Errorf("the input of %s is not a JSON object", p.Tool)
	}
	call := sdk.Call{Tool: p.Tool, Input: maps.Clone(input), Cwd: cmp.Or(p.Cwd, workspace), Workspace: workspace}
	if i := slices.IndexFunc(a.synonyms, func(s synonym) bool { return s.theirs == p.Tool }); i >= 0 {
		call.Tool = a.synonyms[i].ours
		for pair := range strings.FieldsSeq(a.synonyms[i].args) {
			theirs, ours, _ := strings.Cut(pair, ":")
			if value, given := call.Input[theirs]; given {
				delete(call.Input, theirs)
				call.Input[ours] = value
			}
		}
	}
	if a.adjust != nil {
		err = a.adjust(&call, p)
	}
	return elfhost.Request{Call: call, Session: p.Session, CanAsk: a.decision != nil, Safe: tools.SafeIn(a.Name, call.Tool)}, err
}

// text returns an argument that is a string, or nothing.
func text(input map[string]any, name string) string {
	value, _ := input[name].(string)
	return value
}

// mcpTool is the gate's name for a tool of an MCP server.
func mcpTool(server, tool string) string { return "mcp__" + server + "__" + tool }

// isGlobList reports whether the gate takes for several globs what is one to ripgrep.
func isGlobList(glob string) bool {
	return strings.ContainsFunc(glob, unicode.IsSpace) || strings.Contains(glob, ",") && !strings.Contains(glob, "{")
}

// keepSearchArgs leaves a search its pattern, its glob and the named arguments. The agent ignores
// any other, which the gate might take to narrow the search.
func keepSearchArgs(input map[string]any, names ...string) {
	maps.DeleteFunc(input, func(name string, _ any) bool {
		return name != "pattern" && name != "glob" && !slices.Contains(names, name)
	})
	if isGlobList(text(input, "glob")) {
		input["glob"] = "*"
	}
}

// refuseTildeDetour is for an agent that does not expand ~. To it, ~/../x is in the working folder.
func refuseTildeDetour(call *sdk.Call) error {
	more, _ := call.Input["paths"].([]any)
	for _, value := range slices.Concat(more, []any{call.Input["file_path"], call.Input["path"]}) {
		if path, _ := value.(string); strings.HasPrefix(path, "~") && strings.Contains(path, "/..") {
			return fmt.Errorf("the path %q can be read in two ways: write it in full", path)
		}
	}
	return nil
}
