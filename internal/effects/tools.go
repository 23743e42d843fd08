package effects

import "strings"

// meaning is what a tool does with one argument.
type meaning uint8

const (
	reads meaning = iota
	writes
	deletes
	lists
	listsTree
	stats
	makesFolder
	movesAway
	movesHere
	searches // reads what lies below, as Grep's other arguments say
	globs    // lists what Glob's pattern matches below
	fetches
	patches
	runsBash
	runsPowerShell
)

// parameter is one thing that a tool acts on. Every one of its keys that is present is judged.
type parameter struct {
	meaning meaning
	keys    []string
	// optional says that the keys may all be absent; a folder is then the working folder.
	optional bool
}

func required(m meaning, keys ...string) parameter { return parameter{m, keys, false} }
func optional(m meaning, keys ...string) parameter { return parameter{m, keys, true} }

// agentTool returns the parameters of one of the agents' own tools.
func agentTool(name string) (parameters []parameter, known bool) {
	one := func(p parameter) ([]parameter, bool) { return []parameter{p}, true }
	switch name {
	case "Bash":
		return one(required(runsBash, "command"))
	case "Monitor":
		return []parameter{optional(runsBash, "command"), optional(fetches, "ws")}, true
	case "PowerShell":
		return one(required(runsPowerShell, "command"))
	case "Read", "view_image":
		return one(required(reads, "file_path", "path"))
	case "Write", "Edit", "MultiEdit":
		return one(required(writes, "file_path", "path"))
	case "NotebookEdit":
		return one(required(writes, "notebook_path", "file_path", "path"))
	case "ListDir", "LS":
		return one(optional(lists, "path", "dir_path"))
	case "Glob":
		return one(optional(globs, "path", "dir_path"))
	case "Grep":
		return one(optional(searches, "path", "dir_path"))
	case "WebFetch":
		return one(required(fetches, "url", "urls"))
	case "apply_patch":
		return one(required(patches, "command", "patch", "input"))
	case "WebSearch", "Agent", "Task", "spawn_agent", "TodoWrite", "ToolSearch", "AskUserQuestion", "ExitPlanMode",
		"update_plan", "write_todos", "complete_task":
		return nil, true // all prose
	}
	return nil, false
}

// mcpTool returns the parameters of a tool of the MCP filesystem server, under any server's name.
// Another server may use the same name in another way, so no argument is required.
func mcpTool(name string) []parameter {
	if !strings.HasPrefix(name, "mcp__") {
		return nil
	}
	var m meaning
	switch name[strings.LastIndex(name, "__")+2:] {
	case "read_text_file", "read_file", "read_media_file", "read_multiple_files":
		m = reads
	case "write_file", "edit_file":
		m = writes
	case "get_file_info":
		m = stats
	case "list_directory", "list_directory_with_sizes":
		m = lists
	case "directory_tree", "search_files":
		m = listsTree
	case "create_directory":
		m = makesFolder
	case "move_file":
		return []parameter{optional(movesAway, "source"), optional(movesHere, "destination")}
	default:
		return nil
	}
	return []parameter{optional(m, "path", "paths")}
}

func (t Tool) parameters() []parameter {
	return []parameter{
		optional(reads, t.Reads...), optional(writes, t.Writes...), optional(deletes, t.Deletes...),
		optional(lists, t.Lists...), optional(runsBash, t.Commands...),
	}
}
