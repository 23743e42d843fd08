package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
)

// isFlag reports whether arg is written as a flag of this program.
func (p *parser) isFlag(arg string) bool {
	traits := p.spec.traits
	switch {
	case p.flagsEnded || traits.Has(Literal) || len(arg) < 2:
		return false
	case traits.Has(Keyed):
		return true
	case arg[0] == '/' && traits.Has(Windows):
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "/"), ":")
		name, _, _ = strings.Cut(name, "/")
		_, listed := p.spec.flags["/"+strings.ToLower(name)]
		return listed || len(arg) == 2 && 'a' <= arg[1]|0x20 && arg[1]|0x20 <= 'z'
	}
	return arg[0] == '-' || arg[0] == '+' && (p.spec.language == Bash || p.spec.flags["+"].role != "")
}

// flag reads the flag in word, taking a value from p.args if it needs one.
func (p *parser) flag(word text.Word) {
	arg := word.Text
	name, value, attached := strings.Cut(arg, "=")
	word.Text, word.Glob = value, ""
	known, listed := p.spec.flags[name]
	switch {
	case arg == "--" && !listed:
		p.flagsEnded, p.line.Operands = true, append(p.line.Operands, text.Word{Text: arg})
	case p.spec.traits.Has(Windows):
		p.windowsFlag(arg)
	case arg[0] == '+' && p.spec.flags["+"].role != "":
		word.Text = arg[1:]
		p.take("+", p.spec.flags["+"], word, true)
	case listed && known.traits != Either && (len(name) > 2 || !attached || p.spec.traits.Has(Keyed|Long)):
		p.take(name, known, word, attached)
	case strings.HasPrefix(name, "--") || p.spec.traits.Has(Long|Keyed) || p.spec.flags == nil:
		p.unlistedFlag(name, word, attached)
	default:
		p.letters(arg[1:], word)
	}
}

// letters reads a run of one-letter flags. The first that takes a value takes the rest.
func (p *parser) letters(letters string, word text.Word) {
	for i := range len(letters) {
		name := "-" + letters[i:i+1]
		known, listed := p.spec.flags[name]
		word.Text = letters[i+1:]
		switch {
		case known.traits == Either:
			if p.note(name, nil); word.Text == "" {
				p.mayTakeValue(name, Guess)
			}
		case listed:
			if value, ok := strings.CutPrefix(word.Text, "="); ok && known.role != "" && !narrows(known.role) && known.role != Secret {
				p.guess(name, text.Word{Text: value, Private: word.Private}) // not every program takes the = for part of the value
			}
			if p.take(name, known, word, known.role != "" && word.Text != ""); known.role != "" {
				return
			}
		default:
			if p.note(name, nil); word.Text == "" && !p.spec.traits.Has(AllLetters) {
				p.mayTakeValue(name, Guess)
			}
		}
	}
}

func (p *parser) unlistedFlag(name string, value text.Word, attached bool) {
	if name == "--help" || name == "--version" {
		p.line.Traits |= Info
		p.note(name, nil)
		return
	}
	full, known, abbreviates := p.abbreviated(name)
	switch {
	case abbreviates && known.role == "":
		p.take(full, known, value, attached)
		if attached { // it may as well be another flag, which has a value
			p.guess(name, value)
		} else {
			p.mayTakeValue(name, Guess)
		}
	case abbreviates && (known.attached || attached && !narrows(known.role)):
		p.take(full, known, value, attached)
	case abbreviates && !narrows(known.role):
		p.note(full, nil)
		p.mayTakeValue(full, known.role)
	case attached:
		p.note(name, &value)
		p.guess(name, value)
	case len(name) > 3 && name[1] != '-' && strings.IndexByte("/.~", name[2]) >= 0 && name[1] != 'I' && name[1] != 'L':
		value.Text = name[2:] // -o/some/path, though not a compiler's search paths
		p.note(name[:2], &value)
		p.guess(name[:2], value)
	default:
		if letters := name[1:]; !p.spec.traits.Has(Long|Keyed) && len(letters) > 1 && len(letters) <= maxLetters && letters[0] != '-' {
			for i := range letters { // without a row, -af may be a word or a run of letters
				p.note("-"+letters[i:i+1], nil)
			}
		}
		p.note(name, nil)
		p.mayTakeValue(name, Guess)
	}
}

// maxLetters is the longest flag of an unlisted program that is also taken for a run of letters.
const maxLetters = 4

// note adds a flag to p.Flags. Its value may be nil.
func (p *parser) note(name string, value *text.Word) {
	flag := text.Word{Text: name}
	if value != nil {
		flag = text.Word{Text: name + "=" + value.Text, Private: value.Private}
	}
	p.line.Flags = append(p.line.Flags, flag)
}

// narrows reports whether a value in this role can leave an access out. Only a flag's full name is trusted to do that.
func narrows(role Role) bool {
	return slices.Contains([]Role{Text, Pattern, Include, Exclude, SkipFile, SkipFolder, Glob, Type, Extension, Filter}, role)
}

func (p *parser) guess(flag string, value text.Word) {
	if !p.spec.traits.Has(NoGuess) {
		p.line.Values = append(p.line.Values, Value{Role: Guess, Word: value, Flag: flag})
	}
}

// mayTakeValue handles a flag of which the row does not say whether the next word is its value.
// Where that changes the other words' roles, it is a choice between two readings.
func (p *parser) mayTakeValue(name string, role Role) {
	if len(p.args) == 0 || p.isFlag(p.args[0].Text) {
		return
	}
	matters := role != Guess || p.spec.positional || p.operands == 0 && p.spec.commands != nil && (p.spec.commands[p.args[0].Text] != nil || !p.spec.passive())
	if matters {
		p.choices++
	}
	switch {
	case !matters || !slices.Contains(p.takeValue, p.choices):
		p.afterUnlisted, p.line.Flags = name, p.line.Flags[:len(p.line.Flags)-1]
		p.note(name, &p.args[0])
	case role == Guess:
		p.guess(name, p.args[0])
		p.args = p.args[1:]
	default:
		p.take(name, p.spec.flags[name], text.Word{}, false)
	}
}

// abbreviated finds the listed flag that name is the start of. The shortest wins.
func (p *parser) abbreviated(name string) (full string, known flag, ok bool) {
	if !strings.HasPrefix(name, "--") && !p.spec.traits.Has(Windows) {
		return "", flag{}, false
	}
	for listed, candidate := range p.spec.flags {
		if strings.HasPrefix(listed, name) && (!ok || cmp.Or(len(listed)-len(full), strings.Compare(listed, full)) < 0) {
			full, known, ok = listed, candidate, true
		}
	}
	// Only a flag's full name is trusted to make a command harmless.
	return full, known, ok && !known.traits.Has(Dry|Info|Keeps)
}

func (p *parser) windowsFlag(arg string) {
	if arg[0] == '/' {
		for name := range strings.SplitSeq(strings.ToLower(arg), "/") { // /s/q
			name, _, _ = strings.Cut(name, ":")
			p.take("/"+name, p.spec.flags["/"+name], text.Word{}, false)
		}
		return
	}
	name, value, attached := strings.Cut(arg, ":")
	name = strings.ToLower(name)
	known, listed := p.spec.flags[name]
	if !listed {
		name, known, _ = p.abbreviated(name)
		known.traits &^= Dry | Info
	}
	if known.role != "" || !strings.Contains(strings.ToLower(value), "false") {
		p.take(name, known, text.Word{Text: value}, attached)
	}
}

// take applies a listed flag.
func (p *parser) take(name string, known flag, value text.Word, attached bool) {
	p.line.Traits, p.modes = p.line.Traits|known.traits, p.modes|known.mode
	for _, role := range known.before {
		if !attached && len(p.args) > 0 {
			value, p.args = p.args[0], p.args[1:]
		}
		p.line.Values, attached = append(p.line.Values, Value{Role: role, Word: value, Flag: name}), false
	}
	switch {
	case attached:
		p.note(name, &value)
	case known.role == "" || known.attached || known.fixed == "" && len(p.args) == 0:
		p.note(name, nil)
		return
	case known.fixed != "":
		p.note(name, nil)
	default:
		value, p.args = p.args[0], p.args[1:]
		p.note(name, &value)
	}
	if known.role == "" {
		return
	} else if known.fixed != "" {
		value = text.Word{Text: known.fixed}
	}
	if takesRest(known.role) {
		p.rest(known.role, append([]text.Word{value}, p.args...))
		return
	}
	p.line.Values = append(p.line.Values, Value{Role: known.role, Word: value, Flag: name})
	p.flagsEnded = p.flagsEnded || known.role == Code && p.spec.language == Python // the rest is for the code
	// A list, such as zip's -x a b or PowerShell's -Path a,b, goes on.
	p.list = Value{}
	if known.list || p.spec.traits.Has(Windows) && strings.HasSuffix(name, "path") {
		p.list = Value{Role: known.role, Flag: name}
	}
}

// unbundle rewrites tar's "czf out.tgz" as "-c -z -f out.tgz".
func (p *parser) unbundle() {
	if len(p.args) == 0 || strings.HasPrefix(p.args[0].Text, "-") {
		return
	}
	letters, rest := p.args[0].Text, p.args[1:]
	var valued, switches []text.Word
	for _, letter := range letters {
		name := text.Word{Text: "-" + string(letter)}
		if p.spec.flags[name.Text].role != "" && len(rest) > 0 {
			valued, rest = append(valued, name, rest[0]), rest[1:]
		} else {
			switches = append(switches, name)
		}
	}
	p.args = slices.Concat(switches, valued, rest)
}
