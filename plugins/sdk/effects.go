package sdk

// Effects is what a call would do: all that a firewall plugin sees.
//
// Every path is absolute and clean, with forward slashes; a Windows path looks like "C:/Users/dev".
type Effects struct {
	// ABI is the version of this format.
	ABI  int    `json:"abi"`
	Tool string `json:"tool"`
	// Workspace is empty when the caller named none, or named the root, the home folder or a system folder.
	Workspace string `json:"workspace"`
	// Roots are further folders that count as the workspace: those in the operator's config,
	// and the workspace's real path when it lies behind a link.
	Roots []string `json:"roots,omitempty"`
	// Repository holds the top folders of the workspace's git repository and of its other worktrees.
	// It is only filled in when the call changes something outside the workspace.
	Repository []string `json:"repository,omitempty"`
	Home       string   `json:"home"`
	Temp       []string `json:"temp"`
	// Remote says that the call came from another machine, whose disk the host could not look at.
	Remote bool `json:"remote,omitzero"`
	// Args is the tool's input. File contents and here-document bodies are replaced by their hash and length.
	Args     RawJSON   `json:"args"`
	Accesses []Access  `json:"accesses"`
	Commands []Command `json:"commands"`
	// Hosts are the hosts contacted: lower case, without user or port.
	Hosts    []string  `json:"hosts"`
	Unknowns []Unknown `json:"unknowns"`
	// SQL holds the statements that database clients and tools would run.
	SQL []Statement `json:"sql,omitempty"`
	// Flows say where the contents of the files that are written come from.
	Flows []Flow `json:"flows,omitempty"`
	// Labels are those that plugins left on the session in earlier calls, sorted.
	Labels []string `json:"labels,omitempty"`
	// Secrets are the passwords and tokens that stand in the call, each as a value and as it is
	// spelled there. The host masks them in what it records. Plugins do not get this list.
	Secrets []string `json:"-"`

	// hashed lists the arguments that the plugin asked for and that Args holds only as a hash.
	hashed []string
	// left holds the labels of the plugin's answer.
	left []string
}

// Op is a kind of access. A plugin treats one that it does not know as a write.
type Op string

// The kinds of access.
const (
	Stat    Op = "stat"
	List    Op = "list"
	Read    Op = "read"
	Write   Op = "write"
	Delete  Op = "delete"
	Execute Op = "execute"
)

// Access is one use of a file or folder. Rules hold for both Path and Resolved.
type Access struct {
	Op Op `json:"op"`
	// Path is the path as written, made absolute, with no link followed.
	Path string `json:"path"`
	// Resolved is the path with links followed.
	Resolved string `json:"resolved"`
	// Dir says that the path is a folder, or is being made one.
	Dir bool `json:"dir,omitzero"`
	// Recursive says that what lies below the path is affected too.
	Recursive bool `json:"recursive,omitzero"`
	// Filtered says that only some of what lies below is affected: find -name ... -delete, rm dir/*.o.
	Filtered bool `json:"filtered,omitzero"`
	// Attributes says that a write changes the owner, mode or flags, not the contents.
	Attributes bool `json:"attributes,omitzero"`
	// Guess marks a path-like argument of a program or tool that the host does not know.
	Guess bool `json:"guess,omitzero"`
	// Exclude is set on a watched file that the host found below a recursive read. It is
	// what to add to the call to leave the file out, such as --exclude='.env'.
	Exclude string `json:"exclude,omitempty"`
	// From is the file and line, if the access comes from a script on the disk.
	From string `json:"from,omitempty"`

	// Purpose is set on a read whose contents do not reach the agent.
	Purpose Purpose `json:"purpose,omitempty"`
	// Secret is the kind of secret, such as "private-key" or "password", in a file that is read or in
	// the text that is written. It is [Undetermined] for a watched file that could not be looked at.
	Secret string `json:"secret,omitempty"`
	// New says that a write makes a file that is not there yet.
	New bool `json:"new,omitzero"`
	// Replaces says that a write changes what a file holds, and does not only add to it.
	Replaces bool `json:"replaces,omitzero"`
	// Unsaved says that git could not restore that file. It is only worked out outside the workspace and temp folders.
	Unsaved bool `json:"unsaved,omitzero"`
}

// Purpose says why a file is read, where the agent does not get to see it.
type Purpose string

// The purposes.
const (
	// AsCredential is a file that a program is given as its key or its variables: ssh -i, --env-file.
	AsCredential Purpose = "credential"
	// ForSearch is a file of which a search prints no line.
	ForSearch Purpose = "search"
)

// Flow is one origin of what is written to a file, or copied or moved to a folder. Its paths have links followed.
type Flow struct {
	To string `json:"to"`
	// From is the file or folder that is copied, moved or passed through programs. It is empty for a Download.
	From     string `json:"from,omitempty"`
	Download bool   `json:"download,omitzero"`
}

// Statement is one statement for a database.
type Statement struct {
	// Kind is in lower case: "select", "delete", "truncate", "drop table", "drop column" and so on.
	// It is "unknown" for one that could not be read.
	Kind string `json:"kind"`
	// Tables are in lower case, each with its schema if that is written.
	Tables []string `json:"tables,omitempty"`
	// Unbounded marks a delete or update of every row.
	Unbounded bool `json:"unbounded,omitzero"`
	// Undone says that the call rolls it back, or that it only concerns a temporary table.
	Undone bool `json:"undone,omitzero"`
	// Database is the database's name, or the path of its file, if the call gives one.
	Database string `json:"database,omitempty"`
	// From is the file and line, if the statement stands in a file on the disk.
	From string `json:"from,omitempty"`
}

// Unknown is something that the host could not work out.
type Unknown struct {
	Kind UnknownKind `json:"kind"`
	// Text is the part of the call concerned, the parser's message, or the folder of a walk.
	Text string `json:"text"`
	// Recursive says that a delete with an unknown target is recursive.
	Recursive bool `json:"recursive,omitzero"`
	// From is the file and line, if the unknown is inside a script on the disk.
	From string `json:"from,omitempty"`
}

// UnknownKind says what sort of thing is unknown.
type UnknownKind string

// The kinds of unknown.
const (
	// UnknownProgram is a program's name, or shell code, that is only known at run time.
	UnknownProgram UnknownKind = "program"
	// UnknownDelete is the target of a delete.
	UnknownDelete UnknownKind = "delete"
	// UnknownSyntax is a command that cannot be parsed, or that Bash may read differently.
	UnknownSyntax UnknownKind = "syntax"
	// UnknownWalk is a recursive read too large to search for watched names.
	UnknownWalk UnknownKind = "walk"
	// UnknownArgument is an argument that Args holds only as a hash. Its Text is the keys that
	// lead to it, joined by dots. The contents that an agent's own file tools write are not reported.
	UnknownArgument UnknownKind = "argument"
	// UnknownScript is a script on the disk that would be run and could not be read to its end.
	UnknownScript UnknownKind = "script"
	// UnknownOther is anything else, such as the name of a file to read.
	UnknownOther UnknownKind = "other"
)

// RawJSON is an encoded JSON value. It stands in for json.RawMessage, whose package doubles a plugin's size.
type RawJSON []byte

// MarshalJSON returns r itself, or an empty object.
func (r RawJSON) MarshalJSON() ([]byte, error) {
	if len(r) == 0 {
		return []byte("{}"), nil
	}
	return r, nil
}

// UnmarshalJSON keeps a copy of data.
func (r *RawJSON) UnmarshalJSON(data []byte) error {
	*r = append((*r)[:0], data...)
	return nil
}
