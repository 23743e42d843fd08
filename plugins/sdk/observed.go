package sdk

// ToolProgram is the tool in the effects of a running program, under "elfhost run" or "elfhost trace".
const ToolProgram = "Program"

// Connect is the use of a local socket or named pipe that a process outside the run serves.
const Connect Op = "connect"

// OwnFile marks any access by an installed program to its own settings, login or state.
const OwnFile Purpose = "own"

// Observed is what a running program is doing, as its system calls show it.
type Observed struct {
	// Program is the process's file. It becomes each effect's From.
	Program string `json:"program"`
	// Accesses need no Secret or Unsaved, which the host works out. New marks any file that the run itself made.
	Accesses []Access `json:"accesses,omitempty"`
	Starts   []Start  `json:"starts,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
}

// Start is the start of one program by another.
type Start struct {
	// Argv has the program's path in first place.
	Argv []string `json:"argv"`
	Cwd  string   `json:"cwd"`
	// Env holds the variables that differ from those that the run began with, as NAME=value.
	Env []string `json:"env,omitempty"`
	// Piped says that another program takes its output.
	Piped bool `json:"piped,omitzero"`
	// Trusted says that it will be given files of its own, so what it is told to do with them matters.
	Trusted bool `json:"trusted,omitzero"`
}
