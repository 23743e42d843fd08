// Package report collects the effects of one call. It turns a word and what is done with it
// into accesses, removes duplicates and enforces the limits on a call's size.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/walk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Limits on one call. Past any of them the call is refused.
const (
	// MaxEffects bounds the accesses, commands, hosts and unknowns together.
	MaxEffects = 10_000
	// MaxSteps bounds the statements evaluated, words produced and paths looked up.
	MaxSteps = 200_000
	// MaxBytes bounds the text that is parsed or produced by expansion.
	MaxBytes = 64 << 20
	// MaxDepth bounds the nesting of blocks, substitutions, wrappers and shells.
	MaxDepth = 100
	// MaxPath bounds one path.
	MaxPath = 8 << 10
)

// maxUnknownText is how much of an unknown's text is shown.
const maxUnknownText = 300

// Report is the effects of one call so far, and what the call has done to the disk.
type Report struct {
	// Effects must have its workspace, home and temp folders set.
	Effects *sdk.Effects
	// RealHome is the home folder with links followed.
	RealHome string
	Watch    *walk.Watch
	// Links lead from paths that rules protect to where the files really are.
	Links []disk.Alias
	Disk  disk.View
	// Git is nil where no repository can be looked at.
	Git *git.Session
	// MayBeWorkspace reports whether a folder is narrow enough to be one.
	MayBeWorkspace func(dir string) bool
	// From is the file and line being followed, inside a script on the disk.
	From string
	// Contacted lists each contact with a host, in order, so that a command can tell which are its own.
	Contacted []string
	Holes     text.Holes
	// Losses is nil unless the caller wants to know what the call destroys.
	Losses *Losses

	walker   walk.Walker
	contents map[string]text.Stream
	accesses set[sdk.Access]
	unknowns set[sdk.Unknown]
	flows    set[sdk.Flow]
	hosts    set[string]
	// commands and sourceOf find a command's position, and by that its number among the sources.
	commands            map[string]int
	sourceOf            map[int]int
	sources             []source
	remote              remote
	scripts             scripts
	looked              int
	steps, bytes, depth int
	err                 error
}

// set remembers values. Most calls have a few, for which a map costs more than it saves.
type set[T comparable] struct {
	few  [4]T
	n    int
	many map[T]struct{}
}

func (s *set[T]) add(value T) (added bool) {
	for _, old := range s.few[:min(s.n, len(s.few))] {
		if old == value {
			return false
		}
	}
	if s.n < len(s.few) {
		s.few[s.n] = value
	} else if _, ok := s.many[value]; ok {
		return false
	} else if s.many == nil {
		s.many = map[T]struct{}{value: {}}
	} else {
		s.many[value] = struct{}{}
	}
	s.n++
	return true
}

// Err returns the first reason to refuse the call.
func (r *Report) Err() error {
	limit := MaxEffects
	if r.scripts.active {
		limit = maxScriptEffects
	}
	if r.err == nil && r.accesses.n+len(r.commands)+r.hosts.n+r.unknowns.n > limit {
		r.err = fmt.Errorf("the call has more than %d effects; name a folder instead of its files, or split the call", limit)
	}
	return r.err
}

// Fail refuses the call, if err is not nil.
func (r *Report) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Spend counts work, and reports whether the analysis may go on.
func (r *Report) Spend(steps, bytes int) bool {
	r.steps, r.bytes = r.steps+steps, r.bytes+bytes
	switch {
	case r.err != nil:
	case r.steps > MaxSteps:
		r.err = fmt.Errorf("the command takes more than %d steps to follow; use smaller loops, braces and globs", MaxSteps)
	case r.bytes > MaxBytes:
		r.err = fmt.Errorf("the command expands to more than %d MiB; split it", MaxBytes>>20)
	}
	return r.Err() == nil
}

// Enter goes one level deeper. If it returns true, the caller must call Leave.
func (r *Report) Enter() bool {
	if r.depth >= MaxDepth {
		r.Fail(fmt.Errorf("the command is nested more than %d levels deep; flatten it", MaxDepth))
	}
	if !r.Spend(1, 0) {
		return false
	}
	r.depth++
	return true
}

// Leave undoes Enter.
func (r *Report) Leave() { r.depth-- }

// Unknown records something that could not be worked out.
func (r *Report) Unknown(unknown sdk.Unknown) {
	if unknown.Text, unknown.From = r.Holes.Show(unknown.Text), r.From; r.remote.where != "" && unknown.Kind != sdk.UnknownScript {
		unknown.Kind, unknown.Recursive = sdk.UnknownOther, false // rules on this machine's files do not turn on it
	}
	if unknown.Kind != sdk.UnknownWalk {
		unknown.Text = text.Clip(text.HideDocuments(unknown.Text), maxUnknownText)
	}
	if r.unknowns.add(unknown) {
		r.Effects.Unknowns = append(r.Effects.Unknowns, unknown)
	}
}

// Unescaped checks text that escapes or a glob made from source. The characters that stand for
// unknown text must not come from the call itself, or they would hide what the call names.
func (r *Report) Unescaped(source, result string) {
	if text.MayAddHoles(source, result) {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "a name or an escape gives a character that Unicode does not assign"})
	}
}

// Words returns words as the effects show them: with unknown parts as written, and a hash for text
// from a here-document. The first is at the given position in its command.
func (r *Report) Words(words []text.Word, position int) []string {
	if len(words) == 0 {
		return nil
	}
	shown := make([]string, 0, len(words))
	for i, word := range words {
		name, value, valued := strings.Cut(word.Text, "=")
		switch {
		case !word.Private || steers(word.Text, position+i):
			shown = append(shown, text.HideDocuments(r.Holes.Show(word.Text)))
		case valued && strings.HasPrefix(name, "-") && steers(name, position+i):
			shown = append(shown, name+"="+text.Digest(value))
		default:
			shown = append(shown, text.Digest(word.Text))
		}
	}
	return shown
}

// Command records a program's run, taking its Argv from words, and returns its position among the commands.
func (r *Report) Command(command sdk.Command, words []text.Word, at Place, env []string) int {
	command.Program, command.Argv = r.Holes.Show(command.Program), r.Words(words, 0)
	command.Cwd, command.Remote, command.From = r.Holes.Show(disk.Clean(at.Dir)), r.remote.where, r.From
	key := slices.Concat(command.Argv, env, command.Input, []string{command.Cwd, command.Remote, command.From, string(command.Script), strconv.FormatBool(command.Elevated)})
	for _, feed := range command.FedBy {
		key = append(key, string(feed))
	}
	joined := strings.Join(key, "\x00")
	position, seen := r.commands[joined]
	if r.Spend(len(words)+len(env), len(joined)); seen {
		return position
	}
	for _, setting := range env {
		if name, value, _ := strings.Cut(setting, "="); syntax.ValidName(name) && name != setting {
			if command.Env == nil {
				command.Env = map[string]string{}
			}
			command.Env[name] = text.HideDocuments(r.Holes.Show(value))
		}
	}
	if r.commands == nil {
		r.commands = map[string]int{}
	}
	r.commands[joined], r.Effects.Commands = len(r.commands), append(r.Effects.Commands, command)
	return len(r.commands) - 1
}

// steers reports whether a word looks like a program, subcommand or flag. Rules must see those
// even when they come from a here-document.
func steers(word string, position int) bool {
	plain := len(word) <= 24 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") == ""
	return plain && (position <= 1 || strings.HasPrefix(word, "-"))
}

// Wrote notes what the call has put in a file, for when it is read or run later in the call.
func (r *Report) Wrote(at Place, name string, content text.Stream, appended bool) {
	key, _, _ := r.Disk.Resolve(disk.Join(at.Dir, name), true) // the access reports a loop
	switch {
	case key == "/dev/null":
		r.Reaches(content.Text, sdk.ToCommand)
		return
	case !strings.HasPrefix(key, "/dev/") && !strings.HasPrefix(key, "/proc/"):
		r.Reaches(content.Text, sdk.ToFile)
		r.Writes(key, content.Text)
	}
	r.noteOrigins(key, content.Text)
	if old, ok := r.contents[key]; appended && ok {
		content.Text, content.Private = old.Text+content.Text, old.Private || content.Private
		r.Spend(0, len(content.Text)/16) // copying is cheap, but not free
	} else if appended {
		content.Text = text.Output(0) + "\n" + content.Text
	}
	if r.contents == nil {
		r.contents = map[string]text.Stream{}
	}
	r.contents[key] = content
}

// Writes notes the secret, if any, in text that the call writes to a resolved path whose access is recorded.
func (r *Report) Writes(resolved, content string) {
	kind := SecretIn(content)
	if kind == "" {
		return
	}
	for i := range r.Effects.Accesses {
		if access := &r.Effects.Accesses[i]; access.Op == sdk.Write && access.Resolved == resolved && r.remote.where == "" {
			access.Secret = kind
		}
	}
}

// CodeIn returns the code in a stream that is run, and where it counts as coming from.
// The unknown lines of a file are left out: [Report.Scripts] says where on the disk they are.
func (r *Report) CodeIn(stream text.Stream) (string, sdk.Script) {
	switch stream.From {
	case text.Nothing:
		return "", sdk.ScriptNone
	case text.Written:
		return stream.Text, sdk.ScriptInline
	case text.Pipe:
		return stream.Text, sdk.ScriptFed
	}
	var code strings.Builder
	for line := range strings.Lines(stream.Text) {
		for text.Index(line) == 0 && r.Holes.At(line).Feeds == 0 && r.Holes.At(line).Source == r.Holes.At(text.Output(0)).Source {
			line = line[text.HoleSize:]
		}
		code.WriteString(line)
	}
	if strings.TrimSpace(code.String()) == "" {
		return "", sdk.ScriptFile
	}
	return code.String(), sdk.ScriptFed
}

// Content returns what the call has put in a file, or else unknown text.
func (r *Report) Content(at Place, name string) (text.Stream, bool) {
	if r.contents != nil && len(name) <= MaxPath {
		key, _, _ := r.Disk.Resolve(disk.Join(at.Dir, name), true)
		if content, ok := r.contents[key]; ok {
			return content, true
		}
	}
	return text.Stream{Text: text.Output(0)}, false
}

// Variable returns the usual value of an environment variable that names a place or the user.
func (r *Report) Variable(name string) (string, bool) {
	home, drive := r.Effects.Home, "C:"
	if disk.HasDrive(home) {
		drive = home[:2]
	}
	switch name {
	case "HOME", "USERPROFILE", "HOMEPATH":
		return home, true
	case "USER", "LOGNAME", "USERNAME":
		return home[strings.LastIndexByte(home, '/')+1:], true
	case "TMPDIR", "TEMP", "TMP":
		if len(r.Effects.Temp) > 0 {
			return r.Effects.Temp[0], true
		}
		return "/tmp", true
	case "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR":
		return r.Effects.Workspace, r.Effects.Workspace != ""
	case "SHELL":
		return "/bin/bash", true
	}
	for _, place := range places {
		if place.name == name && place.path[0] == '~' {
			return home + place.path[1:], true
		} else if place.name == name {
			return drive + place.path, true
		}
	}
	return "", false
}

var places = []struct{ name, path string }{
	{"XDG_CONFIG_HOME", "~/.config"}, {"XDG_CACHE_HOME", "~/.cache"}, {"XDG_DATA_HOME", "~/.local/share"},
	{"ELFHOST_DIR", "~/.elfhost"}, {"CLAUDE_CONFIG_DIR", "~/.claude"}, {"CODEX_HOME", "~/.codex"},
	{"APPDATA", "~/AppData/Roaming"}, {"LOCALAPPDATA", "~/AppData/Local"},
	{"WINDIR", "/Windows"}, {"SYSTEMROOT", "/Windows"}, {"SYSTEMDRIVE", "/"},
	{"PROGRAMFILES", "/Program Files"}, {"PROGRAMDATA", "/ProgramData"},
}

// Tilde expands a leading ~ in a path that no shell has seen.
func (r *Report) Tilde(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, `~\`) {
		return r.Effects.Home + name[1:]
	}
	return name
}
