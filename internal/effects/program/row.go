// Package program is the table of what programs do with their arguments.
// It sorts a command line into values with roles; acting on those is the command package's job.
package program

// Row describes a program or subcommand. For example:
//
//	{Names: "grep, egrep", Operands: "pattern read...", Flags: "pattern: -e --regexp; recursive: -r"}
type Row struct {
	// Names are separated by commas. A name may have subcommands: "git stash push".
	Names string
	// Operands gives each operand's role in order. One may end in "..." to repeat.
	// An operand whose role a flag has filled, such as grep's pattern after -e, is skipped.
	Operands string
	// Flags holds groups, separated by semicolons, of a label and the flags that it applies to.
	// If the label is a role, those flags take a value; if it is a trait, they turn that on.
	// A role after "?" only takes a value that is attached, as in sed -i.bak; one before "..." takes
	// every word up to the next flag, as in zip -x. Roles joined by commas take a word each, as in
	// jq --rawfile. The flag "+" is any word that starts with it, as in vim +q.
	// A flag that is not listed is read both with and without a value, so list one only if it takes
	// the same in every program of the row.
	Flags string
	// Is lists the traits that the program always has.
	Is string
	// Default is the operand assumed when the repeating one is absent.
	Default string
	// Also is a value that is always there, as role@text. In Operands, that form replaces an operand.
	Also string
	// Language is what the program's code is written in.
	Language Language
	// RunsOn is the kind of place where its command runs, if not on this machine: ssh, container, pod or image.
	RunsOn string
	// Prints says what the program's output is, where that can be worked out.
	Prints Output
	// Modes change the row when one of the flags in their If is given, or, with no If, when all the modes before them do. Their Operands, Default,
	// Also and Prints replace the row's; their Flags and Is add to it.
	Modes []Row
	If    string
}

// Role says what a program does with one value.
type Role string

// The roles. Those of plain accesses are spelled like the [sdk.Op].
const (
	Text    Role = "text"  // not a path
	Guess   Role = "guess" // read, if it looks like a path
	Stat    Role = "stat"
	List    Role = "list"
	Read    Role = "read"
	Write   Role = "write"
	Delete  Role = "delete"
	Execute Role = "execute"

	Edit    Role = "edit"   // read and written
	Update  Role = "update" // the same, but never recursively: an archive that is added to
	Recode  Role = "recode" // read, and written under its name with the Suffix, or without if it Decodes
	Suffix  Role = "suffix"
	Change  Role = "change"  // written, with some of what is below, if it looks like a path
	Mkdir   Role = "mkdir"   // a folder to make
	Unpack  Role = "unpack"  // a folder in which files of unknown names are written
	Results Role = "results" // the same, but the program makes the names, and no hidden ones
	Prune   Role = "prune"   // a folder in which files of unknown names are deleted
	Clear   Role = "clear"   // a folder that is deleted with all that is in it
	Attrs   Role = "attrs"   // its owner, mode or flags change
	Archive Role = "archive" // a file that is read, never recursively
	Listing Role = "listing" // a file whose lines name files to read
	Source  Role = "source"  // copied, moved or linked to the target
	Target  Role = "target"  // a new name, or a folder for the sources
	Into    Role = "into"    // a folder for the sources
	Diff    Role = "diff"    // a unified diff to apply
	Patch   Role = "patch"   // the text of a Codex patch
	Bind    Role = "bind"    // a path that the command sees under another name: the next value, or what follows a colon

	Chdir  Role = "chdir"  // the working folder for all that follows
	Base   Role = "base"   // the working folder for operands
	OutDir Role = "outdir" // the working folder for what is written

	Credential Role = "credential" // a file of keys or variables that it uses, and does not print
	Send       Role = "send"       // a file that goes to another machine
	Secret     Role = "secret"     // a password or token
	Login      Role = "login"      // user:password, user%password or user,password

	URL     Role = "url"     // an address, whose scheme may be left out
	Host    Role = "host"    // [user@]host
	Remote  Role = "remote"  // a URL or host:path, and otherwise a guess
	Origin  Role = "origin"  // a URL or user@host:path, and otherwise text
	Address Role = "address" // socat's TYPE:what
	Upload  Role = "upload"  // text, or @file
	Mount   Role = "mount"   // a container's bind mount
	Rev     Role = "rev"     // git's REV:path, a path or a revision
	Setting Role = "setting" // name=value, where some names hold a command

	Pattern    Role = "pattern"    // what to search for
	Patterns   Role = "patterns"   // a file of those
	Include    Role = "include"    // files to keep in a search
	Exclude    Role = "exclude"    // files and folders to leave out
	SkipFile   Role = "skipfile"   // files to leave out
	SkipFolder Role = "skipfolder" // folders to leave out
	Keep       Role = "keep"       // an include that outweighs excludes, and narrows nothing
	Glob       Role = "glob"       // an include, or after "!" an exclude
	Filter     Role = "filter"     // rsync's "- pattern" or "+ pattern"
	Type       Role = "type"       // a file type to keep
	Extension  Role = "extension"

	Command     Role = "command"     // this and all that follows is another command
	Line        Role = "line"        // this and all that follows is joined and given to a shell
	Module      Role = "module"      // like Command, for python -m
	Shell       Role = "shell"       // shell code
	Code        Role = "code"        // code in the row's language
	Encoded     Role = "encoded"     // the same, in base64 of UTF-16
	Script      Role = "script"      // a file of code
	Argument    Role = "argument"    // an argument of that code
	Entry       Role = "entry"       // the program that a container starts with
	RemoteShell Role = "remoteshell" // shell code to run elsewhere
	RemoteDir   Role = "remotedir"   // the working folder there
	Placeholder Role = "placeholder" // what xargs replaces with a line of its input
	Items       Role = "items"       // a file that stands in for the input

	// These are a program's own commands, some of which run a shell or name a file. "-" is the input.
	Ex      Role = "ex"      // vim's and ed's
	Lisp    Role = "lisp"    // emacs's
	Console Role = "console" // a debugger's, pager's or file-transfer client's, where ! starts a shell
	Action  Role = "action"  // fzf's execute(...), tar's exec=... and make's $(shell ...)
)

var roles = []Role{
	Text, Guess, Stat, List, Read, Write, Delete, Execute, Edit, Update, Recode, Suffix, Change, Mkdir, Unpack, Results, Prune, Clear, Attrs, Archive, Listing,
	Source, Target, Into, Diff, Patch, Bind, Chdir, Base, OutDir, Credential, Send, Secret, Login, URL, Host, Remote, Origin, Address, Upload, Mount, Rev, Setting,
	Pattern, Patterns, Include, Exclude, SkipFile, SkipFolder, Keep, Glob, Filter, Type, Extension,
	Command, Line, Module, Shell, Code, Encoded, Script, Argument, Entry, RemoteShell, RemoteDir, Placeholder, Items, Ex, Lisp, Console, Action,
}

// Traits is a set of facts about a program or one run of it.
type Traits uint64

// The traits. The table spells them in lower case.
const (
	Switch    Traits = 1 << iota // means nothing; declares a flag that takes no value
	Either                       // declares a flag that takes a value in some versions only, in a row with AllLetters
	Recursive                    // what lies below a folder is affected too
	Dry                          // nothing is changed
	Info                         // it only prints its version or help, or checks syntax

	Moves       // sources are deleted
	Symlinks    // the target becomes a symbolic link
	Links       // the target becomes a hard link
	Mirrors     // files at the target that the source lacks are deleted
	Merges      // the target is the new name, even if it is a folder
	Prunes      // in a folder that it edits or unpacks in, files of unknown names are deleted too
	Fills       // the target is a folder, which gets a file, or what a folder holds
	Parents     // a source keeps its whole path below the target
	Clears      // a folder to unpack in or make is emptied first
	Keeps       // ...or not after all; nor is what it recodes deleted
	Network     // sources and target may be host:path
	Container   // they may be container:path instead
	WritesTrees // recursion applies to what is written too
	InTemp      // what it makes is in the temp folder
	UsesFolder  // it reads its working folder, as git does
	Adds        // it only adds to the files that it writes
	NoClobber   // it leaves a target that exists alone
	Shreds      // what it deletes is meant to be gone for good

	Searches    // it prints the lines that its pattern matches
	SkipsHidden // a search skips hidden files
	Hidden      // ...or not after all
	Ignores     // a search honours ignore files
	NoIgnore    // ...or not after all
	Follows     // a search follows links
	Shallow     // of a folder, it reads the files directly inside

	Elevates    // it raises privileges
	Downloads   // its output comes from the network
	Sends       // its input goes there
	Saves       // it saves a download under the URL's last part, unless given a file to write
	Decodes     // its output is decoded input
	Interpreter // without code it runs its input
	Stdin       // it runs its input, even with operands
	SecretInput // its input is a password or token
	MayWrap     // its arguments may hold a command, at a place that the row does not know
	Appends     // it adds its input to the command that it runs
	ItemsFirst  // ...or instead the words before a "--", which the command follows
	OwnsDashes  // a "--" in the command that it runs is its own
	Standalone  // it is a command in its own right, not just a wrapper
	Piped       // with input, Default is not assumed
	LoneFile    // without input, a lone operand has the second role
	Finds       // its arguments are an expression of find's

	Literal    // it has no flags
	Ordered    // its flags end at the first operand
	Positional // Base and Exclude hold only for the operands after them
	Long       // a flag with one dash is a word, not a run of letters
	AllLetters // every one-letter flag that takes a value is listed
	Bundled    // its first argument is a run of flag letters, with or without a dash
	Keyed      // its flags are written name=value
	Shared     // its flags also hold after a subcommand
	NoGuess    // values of unlisted flags are not paths on this machine
	Windows    // flags may start with "/", be cut short and be in any letter case
)

// traitNames is in the order of the constants.
var traitNames = []string{
	"switch", "either", "recursive", "dry", "info",
	"moves", "symlinks", "links", "mirrors", "merges", "prunes", "fills", "parents", "clears", "keeps", "network", "container", "writestrees", "intemp", "usesfolder", "adds", "noclobber", "shreds",
	"searches", "skipshidden", "hidden", "ignores", "noignore", "follows", "shallow",
	"elevates", "downloads", "sends", "saves", "decodes", "interpreter", "stdin", "secretinput", "maywrap", "appends", "itemsfirst", "ownsdashes", "standalone", "piped", "lonefile", "finds",
	"literal", "ordered", "positional", "long", "allletters", "bundled", "keyed", "shared", "noguess", "windows",
}

// Has reports whether t has any of the given traits.
func (t Traits) Has(any Traits) bool { return t&any != 0 }

// Language is what a program's code is written in.
type Language string

// The languages.
const (
	Bash       Language = "bash"
	Cmd        Language = "cmd"
	PowerShell Language = "powershell"
	Python     Language = "python"
	JavaScript Language = "javascript"
	// General is Ruby, Perl, PHP and others with calls like f("path").
	General Language = "general"
	Awk     Language = "awk"
	Sed     Language = "sed"
	SQL     Language = "sql"
)

// Output says what a program prints.
type Output string

// The outputs that are worked out.
const (
	PrintsNothing     Output = "nothing"
	PrintsInput       Output = "input"    // its files or input, as they are
	PrintsSome        Output = "some"     // some lines of those
	PrintsEcho        Output = "echo"     // its arguments
	PrintsFormat      Output = "format"   // its arguments, as printf does
	PrintsOperands    Output = "operands" // its operands, a line each
	PrintsWords       Output = "words"    // its operands, on one line
	PrintsProgram     Output = "program"  // where its operand is installed
	PrintsCwd         Output = "cwd"
	PrintsJoined      Output = "joined" // its arguments, joined into a path
	PrintsDirname     Output = "dirname"
	PrintsBasename    Output = "basename"
	PrintsRealpath    Output = "realpath"
	PrintsTemp        Output = "temp"        // the name of a new file: a folder if Recursive, in the temp folder if InTemp
	PrintsUser        Output = "user"        // the user's name
	PrintsVariable    Output = "variable"    // an environment variable
	PrintsEnvironment Output = "environment" // every variable, unless it is given operands
	PrintsName        Output = "name"        // a number or other harmless word
	PrintsRoot        Output = "repository"  // the top of the git repository
	PrintsGitDir      Output = "gitdir"
	PrintsEntries     Output = "entries" // the names in a folder
	PrintsPaths       Output = "paths"   // the paths that it found below its operands
	PrintsUnknown     Output = "unknown"
)
