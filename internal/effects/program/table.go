package program

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Spec is a compiled row.
type Spec struct {
	slots    []slot
	repeats  int // the index of the slot that repeats, or -1
	flags    map[string]flag
	traits   Traits
	fallback string
	also     slot
	language Language
	runsOn   string
	prints   Output
	modes    []*Spec
	commands map[string]*Spec
	// positional says that an operand's role depends on how many come before or after it.
	positional bool
	// joint marks a mode that holds when all those before it do.
	joint bool
	// destroys says that some use of the program deletes or runs code.
	destroys bool
	// omitFile and omitFolder are formats for the flags that leave a name out of a search.
	omitFile, omitFolder string
}

type slot struct {
	role  Role
	fixed string
}

type flag struct {
	slot
	attached bool
	before   []Role // the roles of the words that come before its value
	list     bool
	traits   Traits
	mode     uint // a bit for each mode that the flag turns on
}

// Table finds the rows for a program.
type Table struct {
	posix, windows map[string]*Spec
	unlisted       *Spec
	added          map[string][]*Spec
}

// Rows returns the built-in rows. A program's row comes before those of its subcommands.
func Rows() (posix, windows []Row) {
	return slices.Concat(serviceRows, fileRows, textRows, editorRows, archiveRows, syncRows, networkRows, gitRows, wrapperRows, launcherRows,
		interpreterRows, toolRows, buildRows, documentRows, loginRows, databaseRows), windowsRows
}

var builtin = sync.OnceValues(func() (Table, error) {
	table := Table{posix: map[string]*Spec{}, windows: map[string]*Spec{}, unlisted: &Spec{slots: []slot{{role: Guess}}, traits: MayWrap}}
	posix, windows := Rows()
	for _, row := range posix {
		if err := insert(table.posix, row); err != nil {
			return Table{}, err
		}
	}
	for _, row := range windows {
		row.Is += " windows"
		if err := insert(table.windows, row); err != nil {
			return Table{}, err
		}
	}
	return table, nil
})

// NewTable returns the built-in table with further rows, which apply beside the built-in ones.
func NewTable(added []sdk.Program) (*Table, error) {
	table, err := builtin()
	if err != nil {
		return nil, err
	}
	table.added = map[string][]*Spec{}
	for _, row := range added {
		name, spec, err := compileAdded(row)
		if err != nil {
			return nil, fmt.Errorf("the row for the program %q: %w", row.Name, err)
		}
		table.added[name] = append(table.added[name], spec)
	}
	return &table, nil
}

// Name returns the program that a command's first word names: its base name, in lower case and without ".exe".
func Name(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

// Lookup returns the row for a program, preferring Windows's meaning of the name if asked to.
// An unlisted program gets a row that guesses.
func (t *Table) Lookup(name string, windows bool) (spec *Spec, listed bool) {
	first, second := t.posix, t.windows
	if windows {
		first, second = second, first
	}
	family := name // python3.12, mkfs.ext4, rimraf@5, npm.cmd
	if before, _, _ := strings.Cut(name, "."); before == "mkfs" || strings.HasSuffix(name, ".cmd") {
		family = before
	} else if before, _, ok := strings.Cut(name, "@"); ok {
		family = before
	}
	for _, name := range [...]string{family, strings.TrimRight(family, "0123456789.-")} {
		if spec := first[name]; spec != nil {
			return spec, true
		}
		if spec := second[name]; spec != nil {
			return spec, true
		}
	}
	return t.unlisted, false
}

// Unlisted returns the row that guesses.
func (t *Table) Unlisted() *Spec { return t.unlisted }

// WindowsOnly reports whether name is a command of cmd's or PowerShell's and of nothing else.
func (t *Table) WindowsOnly(name string) bool { return t.windows[name] != nil && t.posix[name] == nil }

// Added returns the rows that config and plugins have added for a program.
func (t *Table) Added(name string) []*Spec { return t.added[name] }

func insert(table map[string]*Spec, row Row) error {
	compiled, err := compile(row)
	if err != nil {
		return fmt.Errorf("the row for %q: %w", row.Names, err)
	}
	for name := range strings.SplitSeq(row.Names, ",") {
		words := strings.Fields(name)
		level, parent := table, (*Spec)(nil)
		for _, word := range words[:len(words)-1] {
			if level[word] == nil {
				level[word] = inherit(Spec{slots: []slot{{role: Guess}}}, parent)
			}
			level[word].destroys = level[word].destroys || compiled.destroys
			if parent = level[word]; parent.commands == nil {
				parent.commands = map[string]*Spec{}
			}
			level = parent.commands
		}
		if level[words[len(words)-1]] != nil {
			return fmt.Errorf("%q has two rows, or comes after its subcommands", name)
		}
		level[words[len(words)-1]] = inherit(*compiled, parent)
	}
	return nil
}

func inherit(spec Spec, parent *Spec) *Spec {
	if parent != nil && parent.traits.Has(Shared) {
		flags := maps.Clone(parent.flags)
		maps.Copy(flags, spec.flags)
		spec.flags, spec.traits = flags, spec.traits|parent.traits&(Shared|NoGuess|Long)
	}
	return &spec
}

func compile(row Row) (*Spec, error) {
	spec := &Spec{repeats: -1, flags: map[string]flag{}, fallback: row.Default, language: row.Language, prints: row.Prints, runsOn: row.RunsOn}
	var err error
	for i, operand := range strings.Fields(row.Operands + " " + row.Also) {
		label, repeats := strings.CutSuffix(operand, "...")
		next, ok := parseSlot(label)
		switch {
		case !ok:
			return nil, fmt.Errorf("%q is not a role", label)
		case i == len(strings.Fields(row.Operands)):
			spec.also = next
			continue
		case repeats:
			spec.repeats = i
		}
		spec.slots, spec.destroys = append(spec.slots, next), spec.destroys || deletes(next.role)
	}
	if spec.traits, err = parseTraits(row.Is); err != nil {
		return nil, err
	}
	spec.destroys = spec.destroys || spec.traits.Has(Mirrors|Clears|Finds|Interpreter)
	spec.positional = len(spec.slots) > 1 || len(spec.slots) == 1 && spec.repeats < 0 || spec.fallback != ""
	for group := range strings.SplitSeq(row.Flags, ";") {
		if err := spec.addFlags(group); err != nil {
			return nil, err
		}
	}
	for i, row := range row.Modes {
		mode, err := compile(row)
		if err != nil {
			return nil, err
		}
		spec.modes, spec.positional = append(spec.modes, mode), spec.positional || mode.positional
		spec.destroys, mode.joint = spec.destroys || mode.destroys, row.If == ""
		for name := range strings.FieldsSeq(row.If) {
			known := spec.flags[name]
			known.mode |= 1 << i
			spec.flags[name] = known
		}
	}
	return spec, nil
}

func (s *Spec) addFlags(group string) error {
	label, names, _ := strings.Cut(strings.TrimSpace(group), ": ")
	var added flag
	var isRole bool
	label, added.attached = strings.CutPrefix(label, "?")
	for first, rest, more := strings.Cut(label, ","); more && slices.Contains(roles, Role(first)); first, rest, more = strings.Cut(label, ",") {
		added.before, label = append(added.before, Role(first)), rest
	}
	label, added.list = strings.CutSuffix(label, "...")
	if added.slot, isRole = parseSlot(label); !isRole {
		traits, err := parseTraits(label)
		if err != nil {
			return err
		}
		added = flag{traits: traits}
	}
	s.destroys = s.destroys || deletes(added.role) || added.traits.Has(Mirrors|Clears)
	for name := range strings.FieldsSeq(names) {
		s.flags[name] = added
		s.noteOmission(added.role, name)
	}
	return nil
}

// noteOmission remembers the first flag that can leave a name out of a search.
func (s *Spec) noteOmission(role Role, name string) {
	if role != Exclude && role != SkipFile && role != SkipFolder && role != Glob {
		return
	}
	format := name + " '%s'"
	switch {
	case role == Glob:
		format = name + " '!%s'"
	case strings.HasPrefix(name, "--"):
		format = name + "='%s'"
	}
	if s.traits.Has(Positional) {
		format += " before the names of the files"
	}
	if s.omitFile == "" && role != SkipFolder {
		s.omitFile = format
	}
	if s.omitFolder == "" && role != SkipFile {
		s.omitFolder = format
	}
}

func parseSlot(label string) (slot, bool) {
	role, fixed, _ := strings.Cut(label, "@")
	return slot{Role(role), fixed}, slices.Contains(roles, Role(role))
}

func parseTraits(names string) (traits Traits, err error) {
	for name := range strings.FieldsSeq(names) {
		index := slices.Index(traitNames, name)
		if index < 0 {
			return 0, fmt.Errorf("%q is neither a role nor a trait", name)
		}
		traits |= 1 << index
	}
	return traits, nil
}

// Destroys reports whether some use of the program deletes or runs code. [Invocation.Destroys] tells of one use.
func (s *Spec) Destroys() bool { return s.destroys }

func deletes(role Role) bool { return role == Delete || role == Prune || role == Clear }
