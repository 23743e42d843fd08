package agents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	return elfhost.Request{Call: call, Session: p.Session, CanAsk: a.canAsk, Safe: tools.SafeIn(a.Name, call.Tool)}, err
}

// text returns an argument that is a string, or nothing.
func text(input map[string]any, name string) string {
	value, _ := input[name].(string)
	return value
}

// mcpTool is the gate's name for a tool of an MCP server.
func mcpTool(server, tool string) string { return "mcp__" + server + "__" + tool }
