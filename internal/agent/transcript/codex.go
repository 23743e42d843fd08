package transcript

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/agent/agents"
)

// codexItem is a payload in a Codex transcript, or the finished item inside one.
type codexItem struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	CallID    string `json:"call_id"`
	Cwd       string `json:"cwd"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	// Arguments is JSON in a string for a function, and an object for a finished MCP call.
	Arguments any        `json:"arguments"`
	Input     any        `json:"input"`
	Action    any        `json:"action"`
	Command   any        `json:"command"`
	Changes   any        `json:"changes"`
	Item      *codexItem `json:"item"`
}

func (t *transcript) codexCalls(payload jsontext.Value) ([]agents.Payload, error) {
	var item codexItem
	if err := decode(payload, &item); err != nil {
		return nil, err
	}
	switch item.Type {
	case "": // the session's or a turn's settings
		t.enter(item.Cwd)
	case "function_call", "custom_tool_call", "local_shell_call":
		t.requested[item.CallID] = true
		return item.requested()
	case "item_completed":
		if item.Item != nil && !t.requested[item.Item.ID] {
			return item.Item.scripted(), nil
		}
	}
	return nil, nil
}

// requested reads a call that the model made directly.
func (item *codexItem) requested() ([]agents.Payload, error) {
	args, _ := item.Action.(map[string]any)
	if item.Type == "function_call" {
		if err := decode([]byte(cmp.Or(text(item.Arguments), "{}")), &args); err != nil {
			return nil, err
		}
	}
	switch name := item.Name; {
	case item.Type == "local_shell_call", item.Namespace == "" && (name == "exec_command" || name == "shell" || name == "shell_command"):
		return shell(cmp.Or(commandLine(args["cmd"]), commandLine(args["command"])), cmp.Or(text(args["workdir"]), text(args["working_directory"]))), nil
	case name == "apply_patch":
		return patch(cmp.Or(text(item.Input), text(args["input"]))), nil
	case name == "write_stdin", item.Type == "custom_tool_call":
		return nil, nil // no hook sees these; a script's own calls come as finished items
	case strings.HasPrefix(item.Namespace, "mcp__"):
		return []agents.Payload{{Tool: strings.TrimSuffix(item.Namespace, "__") + "__" + name, Input: args}}, nil
	}
	return []agents.Payload{{Tool: item.Name, Input: args}}, nil
}

// scripted reads a call that was made from JavaScript, and so was only recorded once it had run.
func (item *codexItem) scripted() []agents.Payload {
	switch item.Type {
	case "CommandExecution":
		if address, err := url.Parse(item.Cwd); err == nil && address.Scheme == "file" {
			return shell(commandLine(item.Command), address.Path)
		}
		return shell(commandLine(item.Command), item.Cwd)
	case "FileChange":
		changes, _ := item.Changes.(map[string]any)
		return patch(outline(changes))
	case "McpToolCall":
		args, _ := item.Arguments.(map[string]any)
		return []agents.Payload{{Tool: "mcp__" + item.Server + "__" + item.Tool, Input: args}}
	}
	return nil
}

func shell(command, cwd string) []agents.Payload {
	return []agents.Payload{{Tool: "Bash", Cwd: cwd, Input: map[string]any{"command": command}}}
}

func patch(body string) []agents.Payload {
	return []agents.Payload{{Tool: "apply_patch", Input: map[string]any{"command": body}}}
}

// commandLine takes a command as text or as an argv.
func commandLine(command any) string {
	argv, isList := command.([]any)
	if !isList {
		return text(command)
	}
	if len(argv) == 3 && strings.HasSuffix(text(argv[0]), "sh") && (argv[1] == "-c" || argv[1] == "-lc") {
		return text(argv[2])
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = "'" + strings.ReplaceAll(text(word), "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// outline writes a patch that names the changed files and has no contents.
func outline(changes map[string]any) string {
	headers := map[string]string{"add": "Add", "delete": "Delete"}
	lines := []string{"*** Begin Patch"}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		change, _ := changes[path].(map[string]any)
		lines = append(lines, "*** "+cmp.Or(headers[text(change["type"])], "Update")+" File: "+path)
		if target := text(change["move_path"]); target != "" {
			lines = append(lines, "*** Move to: "+target)
		}
	}
	return strings.Join(append(lines, "*** End Patch"), "\n")
}
