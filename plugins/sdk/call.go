package sdk

// Call is one tool call, as an agent makes it. Plugins never see a Call, only its [Effects].
type Call struct {
	// Tool is the tool's name: Bash, Read, Write, Edit, mcp__server__tool...
	Tool string `json:"tool"`
	// Input holds the tool's arguments, as decoded JSON.
	Input map[string]any `json:"input"`
	// Cwd is the folder that relative paths start from. It defaults to the workspace.
	Cwd string `json:"cwd,omitempty"`
	// Workspace is the project's root.
	Workspace string `json:"workspace,omitempty"`
	// Touches are accesses that the caller knows of and Input does not show, such as the
	// file that an agent will really open after rewriting a path. They only ever add accesses.
	Touches []Touch `json:"touches,omitempty"`
	// Observed, if set, is what a running program does. Input then only names that program.
	Observed *Observed `json:"-"`
	// Remote marks a call from another machine, which is judged without this machine's disk.
	Remote bool `json:"-"`
	// Labels go into the call's effects. A gate replaces them with those of the call's session.
	Labels []string `json:"-"`
}

// Touch is an access declared by the caller.
type Touch struct {
	Op        Op     `json:"op"`
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitzero"`
}
