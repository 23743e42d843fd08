package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
)

// Value is an argument and its role.
type Value struct {
	Role Role
	text.Word
	// Flag is the flag that the value belongs to, or follows if the flag is unlisted.
	Flag    string
	Operand bool
}

// Invocation is a command line sorted by its program's row.
type Invocation struct {
	Traits   Traits
	Language Language
	Prints   Output
	RunsOn   string
	// Values are in the order written.
	Values []Value
	// Subcommands, Flags and Operands are the words as [sdk.Command] has them, but with any "--" among the operands.
	Subcommands, Flags, Operands []text.Word
	// Rest holds the words of a Command, Line or Module, as RestRole says.
	Rest     []text.Word
	RestRole Role
	// OmitFile and OmitFolder are formats for the flags that leave a name out of a search.
	OmitFile, OmitFolder string
}

// Has reports whether a value has one of the roles.
func (inv *Invocation) Has(roles ...Role) bool {
	return slices.ContainsFunc(inv.Values, func(value Value) bool { return slices.Contains(roles, value.Role) })
}

// Destroys reports whether the command deletes, or runs code that stands in it.
func (inv *Invocation) Destroys() bool {
	return inv.Has(Delete, Prune, Clear) || inv.Traits.Has(Mirrors) ||
		inv.Traits.Has(Clears) && inv.Has(Unpack, Mkdir) || inv.Traits.Has(Interpreter) && inv.Has(Code)
}

type parser struct {
	line       Invocation
	spec       *Spec
	args       []text.Word
	modes      uint
	operands   int
	flagsEnded bool
	// afterUnlisted is the previous argument, if it was an unlisted flag that may take a value.
	afterUnlisted string
	// list is the flag whose values go on until the next flag.
	list Value
	// choices counts the flags so far that may or may not take the next word as their value.
	// takeValue numbers, from 1, those that do in this reading.
	choices   int
	takeValue []int
}

// maxReadings bounds the ways in which one command line is read.
const maxReadings = 64

// Readings sorts a command's arguments in each way that its unlisted flags allow. In the first
// reading none of those takes a value. piped says that the command has input.
func (s *Spec) Readings(args []text.Word, piped bool) (readings []Invocation, complete bool) {
	pending := [][]int{nil}
	for i := 0; i < len(pending) && i < maxReadings; i++ {
		p := s.parse(args, piped, pending[i])
		if i == 0 || p.plausible() {
			readings = append(readings, p.line)
		}
		for choice := p.choices; choice > 0 && !slices.Contains(pending[i], choice) && len(pending) <= maxReadings; choice-- {
			pending = append(pending, append(slices.Clip(pending[i]), choice))
		}
	}
	return readings, len(pending) <= maxReadings
}

// plausible reports whether a reading leaves the program what it needs to do anything.
func (p *parser) plausible() bool {
	slots := p.withModes().slots
	switch {
	case len(slots) == 0, p.spec.runsOn != "":
		return true
	case len(p.line.Rest) > 0:
		return text.Known(p.line.Rest[0].Text)
	case slots[len(slots)-1].role == Target, slots[len(slots)-1].role == Into:
		return p.line.Has(Target, Into) && p.line.Has(Source)
	}
	needs := slots[0].role == Pattern || slots[0].role == Code || slots[0].role == Script
	return !takesRest(slots[len(slots)-1].role) && (!needs || p.operands > 0 || p.filled(slots[0].role)) || p.line.Has(Shell)
}

// Parse returns the first of [Spec.Readings].
func (s *Spec) Parse(args []text.Word, piped bool) Invocation {
	return s.parse(args, piped, nil).line
}

func (s *Spec) parse(args []text.Word, piped bool, takeValue []int) parser {
	p := parser{spec: s, args: args, takeValue: takeValue}
	p.line.Values = make([]Value, 0, len(args)+1)
	if s.traits.Has(Bundled) {
		p.unbundle()
	}
	for len(p.args) > 0 && !s.traits.Has(Finds) {
		word, previous := p.args[0], p.afterUnlisted
		p.args, p.afterUnlisted = p.args[1:], ""
		if p.isFlag(word.Text) {
			p.list = Value{}
			noted := len(p.line.Flags)
			if p.flag(word); word.Private && strings.ContainsAny(word.Text, " \n:=") {
				p.line.Flags = append(p.line.Flags[:noted], word) // a here-document's text must not be spelled out as flags
			}
		} else {
			p.operand(word, previous)
		}
	}
	p.line.Operands = append(p.line.Operands, p.args...) // find's expression
	spec := p.withModes()
	p.line.Traits |= spec.traits
	p.line.Language, p.line.Prints, p.line.RunsOn = spec.language, spec.prints, spec.runsOn
	p.line.OmitFile, p.line.OmitFolder = spec.omitFile, spec.omitFolder
	p.assign(&spec, piped)
	if len(spec.commands) > 0 && len(spec.slots) == 0 {
		p.line.Values = nil // none of the subcommands that the row is about
	}
	return p
}

func (p *parser) operand(word text.Word, previous string) {
	if p.list.Role != "" && p.list.Role != Source {
		p.note(p.list.Flag, &word)
		p.line.Values = append(p.line.Values, Value{Role: p.list.Role, Word: word, Flag: p.list.Flag})
		return
	}
	if command := p.spec.commands[word.Text]; command != nil && p.operands == 0 {
		p.line.Traits |= p.spec.traits & (Elevates | UsesFolder)
		p.spec, p.modes = command, 0
		p.line.Subcommands, p.line.Operands = append(p.line.Subcommands, word), nil
		return
	}
	p.line.Operands = append(p.line.Operands, word)
	if len(p.spec.commands) > 0 && previous != "" && p.operands == 0 && p.spec.passive() {
		p.guess(previous, word) // probably the value of a flag before the subcommand
		return
	}
	spec := p.spec
	if p.modes != 0 {
		moded := p.withModes()
		spec = &moded
	}
	if p.operands < len(spec.slots) && takesRest(spec.slots[p.operands].role) {
		if role := spec.slots[p.operands].role; role != Command || !isAssignment(word.Text) && word.Text != "-" {
			p.rest(role, append([]text.Word{word}, p.args...))
		} else {
			p.line.Values = append(p.line.Values, Value{Role: Setting, Word: word})
		}
		return
	}
	if word.Text == "" && p.operands == 0 && spec.language == Sed {
		return // BSD's sed -i ''
	}
	if strings.HasPrefix(word.Text, `Files\`) && len(p.line.Values) > 0 && strings.HasSuffix(p.line.Values[len(p.line.Values)-1].Text, `:\Program`) {
		p.line.Values[len(p.line.Values)-1].Text += " " + word.Text // the one path that is always left unquoted
		return
	}
	p.line.Values = append(p.line.Values, Value{Word: word, Flag: previous, Operand: true})
	p.operands++
	if strings.HasPrefix(word.Text, "--") && !strings.Contains(word.Text, "=") {
		p.afterUnlisted = word.Text // a flag that is passed on, as in npm test -- --grep /x/
	}
	p.flagsEnded = p.flagsEnded || spec.traits.Has(Ordered)
}

// passive reports whether the row makes no more of an operand than a guess would.
func (s *Spec) passive() bool {
	return len(s.slots) == 0 || len(s.slots) == 1 && (s.slots[0].role == Guess || s.slots[0].role == Text)
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && !strings.ContainsAny(name, "/ ")
}

func takesRest(role Role) bool { return role == Command || role == Line || role == Module }

func (p *parser) rest(role Role, words []text.Word) {
	p.line.Operands = append(p.line.Operands, p.args...)
	p.line.RestRole, p.line.Rest, p.args = role, words, nil
}

// withModes returns the row as changed by the modes that flags have turned on.
func (p *parser) withModes() Spec {
	spec := *p.spec
	for i, mode := range spec.modes {
		if earlier := uint(1)<<i - 1; p.modes&(1<<i) == 0 && (!mode.joint || p.modes&earlier != earlier) {
			continue
		}
		if len(mode.slots) > 0 {
			spec.slots, spec.repeats = mode.slots, mode.repeats
		}
		spec.traits |= mode.traits
		spec.fallback, spec.also, spec.prints = cmp.Or(mode.fallback, spec.fallback), cmp.Or(mode.also, spec.also), cmp.Or(mode.prints, spec.prints)
		for j, value := range p.line.Values {
			if changed, ok := mode.flags[value.Flag]; ok && !value.Operand && changed.role != "" {
				p.line.Values[j].Role, p.line.Values[j].Text = changed.role, cmp.Or(changed.fixed, value.Text)
			}
		}
	}
	return spec
}

// assign gives each operand its role.
func (p *parser) assign(spec *Spec, piped bool) {
	slots, repeats := spec.slots, spec.repeats
	lone := spec.traits.Has(LoneFile) && p.operands == 1 && !piped
	if len(slots) > 0 && repeats != 0 && (lone || p.filled(slots[0].role)) {
		slots, repeats = slots[1:], repeats-1
	}
	if last := len(slots) - 1; last > 0 && slots[last].role == Target && p.line.Has(Into, Target) {
		slots = slots[:last]
	}
	index := 0
	for i := range p.line.Values {
		if value := &p.line.Values[i]; value.Operand {
			slot := slotFor(slots, repeats, index, p.operands)
			if value.Role = slot.role; slot.fixed != "" {
				value.Word = text.Word{Text: slot.fixed}
			}
			index++
		}
	}
	absent := repeats >= 0 && p.operands <= repeats && !p.line.Has(slots[repeats].role)
	if spec.fallback != "" && absent && (!piped || !spec.traits.Has(Piped)) {
		p.line.Values = append(p.line.Values, Value{Role: slots[repeats].role, Word: text.Word{Text: spec.fallback}, Operand: true})
	}
	if spec.also.role != "" {
		p.line.Values = append(p.line.Values, Value{Role: spec.also.role, Word: text.Word{Text: spec.also.fixed}, Operand: true})
	}
}

// filled reports whether a flag has supplied what the first operand would be.
func (p *parser) filled(role Role) bool {
	switch role {
	case Pattern:
		return p.line.Has(Pattern, Patterns)
	case Code, Script:
		return p.line.Has(Code, Script, Encoded)
	}
	return p.spec.traits.Has(Windows) && role != Text && p.line.Has(role)
}

// slotFor returns the slot of one of count operands. Slots after the repeating one count from the
// end, but only once the repeating one has an operand.
func slotFor(slots []slot, repeats, index, count int) slot {
	switch fromEnd := len(slots) - (count - index); {
	case repeats >= 0 && index > repeats && fromEnd > repeats:
		return slots[fromEnd]
	case repeats >= 0 && index >= repeats:
		return slots[repeats]
	case index < len(slots):
		return slots[index]
	}
	return slot{role: Text}
}
