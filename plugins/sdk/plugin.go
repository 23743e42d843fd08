package sdk

// ABI is the version of the plugin interface.
const ABI = 1

// Kind says which job a plugin does.
type Kind string

// The kinds of plugin.
const (
	KindFirewall    Kind = "firewall"
	KindReplyParser Kind = "reply-parser"
)

// Settings that the host gives every plugin, beside the operator's own. Each is a JSON list of paths.
const (
	// SettingPrivate lists the gate's state folder, socket and key files.
	SettingPrivate = "elfhost.private"
	// SettingBinary lists the gate's program file.
	SettingBinary = "elfhost.binary"
	// SettingHooks lists the agents' settings files that the gate's hooks were installed in.
	SettingHooks = "elfhost.hooks"
)

// Description is the output of a plugin's describe export.
type Description struct {
	ABI     int    `json:"abi"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Rules lists the findings that the plugin can return, each with its default verdict.
	Rules []Rule `json:"rules,omitempty"`
	// Watch holds patterns for files to look for below a recursive read. A pattern matches the
	// last parts of a path, in any letter case: ".env.*", ".ssh", ".kube/config".
	Watch []string `json:"watch,omitempty"`
	// Links holds protected paths, from "~/", "./" (the workspace) or "/". Where one is a link, or
	// holds one, an access to the link's target is reported under the link's name as well.
	Links []string `json:"links,omitempty"`
	// Hidden holds patterns, as for [Matcher], of the paths whose reading by a running program is judged.
	// Other reads are not. The kernel keeps the program from those that start with "~/" or "/".
	Hidden []string `json:"hidden,omitempty"`
	// Programs are rows to add to the host's program table.
	Programs []Program `json:"programs,omitempty"`
	// Facts names the facts that the plugin uses. The host gathers [FactGitSecrets] only if it is named.
	Facts []string `json:"facts,omitempty"`
}

// Rule declares one finding that a plugin can return.
type Rule struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	Hint    string  `json:"hint,omitempty"`
}

// Program says what a program does with its arguments. A row only ever adds effects.
type Program struct {
	// Name is the program, then any subcommands: "terraform", "aws s3 rm".
	Name string `json:"name"`
	// Operands is what happens to each operand.
	Operands Op `json:"operands,omitempty"`
	// Last is what happens to the last operand, where that differs.
	Last Op `json:"last,omitempty"`
	// Flags gives, for a flag that takes a value, what happens to that value; "" if it is no path.
	Flags     map[string]Op `json:"flags,omitempty"`
	Recursive bool          `json:"recursive,omitzero"`
}

// What a [Program] can say of a value that is no path. No access has these kinds.
const (
	// AsCommand makes the program a wrapper: this word and all that follow are another command.
	AsCommand Op = "command"
	// AsShell is shell code that the program runs.
	AsShell Op = "shell"
	// AsHost is a host or URL that it contacts.
	AsHost Op = "host"
	// AsSecret is a password or token, which is masked in what the host records.
	AsSecret Op = "secret"
)

// Verdict is a decision on a call. Anything but Pass, Advise and Ask, the zero value included, means Deny.
type Verdict string

// The verdicts, from mildest to strictest.
const (
	Pass Verdict = "pass"
	// Advise is for findings and grades: the call passes, and the agent is given the finding's text.
	Advise Verdict = "advise"
	Ask    Verdict = "ask"
	Deny   Verdict = "deny"
)

// Stricter reports whether v comes after other among the verdicts.
func (v Verdict) Stricter(other Verdict) bool {
	return v != other && v != Pass && (other == Pass || other == Advise || other == Ask && v != Advise)
}

// Stops reports whether v keeps a call from running, for good or until a person says yes.
func (v Verdict) Stops() bool { return v.Stricter(Advise) }

// Answer is the output of a plugin's check export.
type Answer struct {
	Findings []Finding `json:"findings"`
	// Labels are left on the session if the call is let through.
	Labels []string `json:"labels,omitempty"`
}

// Finding is one objection to a call.
type Finding struct {
	// Verdict is Advise, Ask or Deny.
	Verdict Verdict `json:"verdict"`
	// Rule is a stable ID, by which operators re-grade the finding.
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	// Hint tells the agent what to do instead.
	Hint string `json:"hint,omitempty"`
	// Path is the path objected to. A finding without one is about a command or a host.
	Path string `json:"path,omitempty"`
}

// Reply is what a chat message means as an answer to a pending request.
type Reply string

// The meanings of a reply.
const (
	ReplyNone   Reply = "none"
	ReplyAllow  Reply = "allow"
	ReplyDeny   Reply = "deny"
	ReplyAlways Reply = "always"
)
