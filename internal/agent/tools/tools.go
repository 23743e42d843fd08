// Package tools is the catalogue of the tools that agents have: what each does with its
// arguments, and how much permission it needs.
package tools

import (
	"slices"
	"strings"
)

// Tool describes one tool.
type Tool struct {
	Class      Class
	Parameters []Parameter
}

// Class says what the permission modes make of a tool.
type Class uint8

// The classes.
const (
	// Sensitive needs a person's yes. So does every tool that is not listed.
	Sensitive Class = iota
	// Edit changes files, which acceptEdits lets pass.
	Edit
	// Harmless needs no yes, but plan mode does not allow it.
	Harmless
	// ReadOnly runs in every mode.
	ReadOnly
)

// Parameter is one thing that a tool acts on. Every one of its keys that is present is judged.
type Parameter struct {
	Meaning Meaning
	Keys    []string
	// Optional says that the keys may all be absent; a folder is then the working folder.
	Optional bool
	// More names an argument that may list further values. It does not stand in for Keys.
	More string
}

// Meaning is what a tool does with one argument.
type Meaning uint8

// The meanings.
const (
	Reads Meaning = iota
	Writes
	Deletes
	Lists
	ListsTree
	Stats
	MakesFolder
	MovesAway
	MovesHere
	Searches // reads what lies below, as Grep's other arguments say
	Globs    // lists what Glob's pattern matches below
	Fetches
	Patches
	RunsBash
	RunsPowerShell
)

func required(m Meaning, keys ...string) []Parameter { return []Parameter{{m, keys, false, ""}} }
func optional(m Meaning, keys ...string) []Parameter { return []Parameter{{m, keys, true, ""}} }
func searched(m Meaning) []Parameter {
	return []Parameter{{m, []string{"path", "dir_path"}, true, "paths"}}
}

var catalogue = byName(map[string]Tool{
	"Bash":                 {Sensitive, required(RunsBash, "command")},
	"Monitor":              {Sensitive, append(optional(RunsBash, "command"), optional(Fetches, "ws")...)},
	"PowerShell":           {Sensitive, required(RunsPowerShell, "command")},
	"Write Edit MultiEdit": {Edit, required(Writes, "file_path", "path")},
	"NotebookEdit":         {Edit, required(Writes, "notebook_path", "file_path", "path")},
	"apply_patch":          {Edit, required(Patches, "command", "patch", "input")},
	"Read view_image":      {ReadOnly, required(Reads, "file_path", "path")},
	"ListDir LS":           {ReadOnly, optional(Lists, "path", "dir_path")},
	"Glob":                 {ReadOnly, searched(Globs)},
	"Grep":                 {ReadOnly, searched(Searches)},
	"WebFetch":             {ReadOnly, required(Fetches, "url", "urls")},

	// The arguments of these are all prose.
	"WebSearch list_skills read_skill":     {Class: ReadOnly},
	"Notify SessionsYield SessionsHistory": {Class: Harmless},
	"Agent Task spawn_agent TodoWrite ToolSearch AskUserQuestion ExitPlanMode update_plan write_todos complete_task": {},
})

// conversational lists, by agent, the tools that change nothing outside the conversation. For any
// other caller a name such as "wait" could mean anything, so they have no class.
var conversational = map[string]string{
	"claude-code": `ToolSearch TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput AskUserQuestion
		EnterPlanMode ExitPlanMode CronList ListMcpResourcesTool ReadNotifications PushNotification`,
	"codex": `update_plan request_user_input tool_search wait wait_agent list_agents
		collaborationwait_agent collaborationlist_agents list_mcp_resources list_mcp_resource_templates`,
	"gemini-cli": "complete_task write_todos update_topic ask_user enter_plan_mode exit_plan_mode get_internal_docs list_mcp_resources",
	"copilot": `report_intent update_todo TodoWrite ask_user AskUserQuestion task_complete exit_plan_mode
		read_bash list_bash read_agent list_agents fetch_copilot_cli_documentation`,
	"opencode": "todowrite todoread question plan_enter plan_exit invalid",
}

// filesystemServer holds the tools of the MCP filesystem server. Another server may use the same
// name in another way, so no argument is required.
var filesystemServer = byName(map[string][]Parameter{
	"read_text_file read_file read_media_file read_multiple_files": optional(Reads, "path", "paths"),
	"write_file edit_file":                     optional(Writes, "path", "paths"),
	"get_file_info":                            optional(Stats, "path", "paths"),
	"list_directory list_directory_with_sizes": optional(Lists, "path", "paths"),
	"directory_tree search_files":              optional(ListsTree, "path", "paths"),
	"create_directory":                         optional(MakesFolder, "path", "paths"),
	"move_file":                                append(optional(MovesAway, "source"), optional(MovesHere, "destination")...),
})

func byName[T any](rows map[string]T) map[string]T {
	table := map[string]T{}
	for names, row := range rows {
		for name := range strings.FieldsSeq(names) {
			table[name] = row
		}
	}
	return table
}

// Lookup returns one of the agents' own tools.
func Lookup(name string) (Tool, bool) {
	tool, ok := catalogue[name]
	return tool, ok
}

// ClassOf returns the class of any tool.
func ClassOf(name string) Class { return catalogue[name].Class }

// SafeIn reports whether a tool needs no permission when this agent calls it.
func SafeIn(agent, name string) bool {
	return slices.Contains(strings.Fields(conversational[agent]), name)
}

// MCPParameters returns the parameters of a tool of the MCP filesystem server, under any server's name.
func MCPParameters(name string) []Parameter {
	if !strings.HasPrefix(name, "mcp__") {
		return nil
	}
	return filesystemServer[name[strings.LastIndex(name, "__")+len("__"):]]
}
