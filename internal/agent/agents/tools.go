package agents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// vocabulary lists the tools that an agent names otherwise than the gate does.
type vocabulary []synonym

type synonym struct {
	theirs, ours string
	// args renames arguments: "theirs:ours", separated by spaces.
	args string
}

// request renames the payload's tool and arguments. A tool that is not listed stays as it is.
func (v vocabulary) request(p *Payload, workspace string, safeTools string) (Request, error) {
	input, isObject := p.Input.(map[string]any)
	if !isObject {
		return Request{}, fmt.Errorf("the input of %s is not a JSON object", p.Tool)
	}
	call := sdk.Call{Tool: p.Tool, Input: maps.Clone(input), Cwd: cmp.Or(p.Cwd, workspace), Workspace: workspace}
	if i := slices.IndexFunc(v, func(s synonym) bool { return s.theirs == p.Tool }); i >= 0 {
		call.Tool = v[i].ours
		for pair := range strings.FieldsSeq(v[i].args) {
			theirs, ours, _ := strings.Cut(pair, ":")
			if value, given := call.Input[theirs]; given {
				delete(call.Input, theirs)
				call.Input[ours] = value
			}
		}
	}
	return Request{Call: call, Session: p.Session, Safe: slices.Contains(strings.Fields(safeTools), p.Tool)}, nil
}

// text returns an argument that is a string, or nothing.
func text(input map[string]any, name string) string {
	value, _ := input[name].(string)
	return value
}

// mcpTool is the gate's name for a tool of an MCP server.
func mcpTool(server, tool string) string { return "mcp__" + server + "__" + tool }
