package program

import (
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
	return arg[0] == '-' || arg[0] == '+' && p.spec.language == Bash
}

// flag reads the flag in word, taking a value from p.args if it needs one.
func (p *parser) flag(word text.Word) {
	arg := word.Text
	name, value, attached := strings.Cut(arg, "=")
	word.Text, word.Glob = value, ""
	known, listed := p.spec.flags[name]
	switch {
	case arg == "--" && !listed:
		p.flagsEnded = true
	case p.spec.traits.Has(Windows):
		p.windowsFlag(arg)
	case listed && (len(name) > 2 || !attached || p.spec.traits.Has(Keyed|Long)):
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
		if p.afterUnlisted = ""; !listed {
			p.afterUnlisted = name
			continue
		}
		word.Text = letters[i+1:]
		p.take(name, known, word, known.role != "" && word.Text != "")
		if known.role != "" {
			return
		}
	}
}

func (p *parser) unlistedFlag(name string, value text.Word, attached bool) {
	if name == "--help" || name == "--version" {
		p.Traits |= Info
		return
	}
	if full, known, ok := p.abbreviated(name); ok && known.role == "" || ok && known.attached {
		p.take(full, known, value, attached)
		return
	}
	switch {
	case attached:
	case len(name) > 3 && name[1] != '-' && strings.IndexByte("/.~", name[2]) >= 0 && name[1] != 'I' && name[1] != 'L':
		name, value.Text = name[:2], name[2:] // -o/some/path, though not a compiler's search paths
	default:
		p.afterUnlisted = name
		return
	}
	if !p.spec.traits.Has(Elsewhere) {
		p.Values = append(p.Values, Value{Role: Guess, Word: value, Flag: name})
	}
}

// abbreviated finds the listed flag that name is the start of. The shortest wins.
func (p *parser) abbreviated(name string) (full string, known flag, ok bool) {
	if !strings.HasPrefix(name, "--") && !p.spec.traits.Has(Windows) {
		return "", flag{}, false
	}
	for listed, candidate := range p.spec.flags {
		if strings.HasPrefix(listed, name) && (!ok || len(listed) < len(full) || len(listed) == len(full) && listed < full) {
			full, known, ok = listed, candidate, true
		}
	}
	// Only a flag's full name is trusted to make a command harmless.
	return full, known, ok && !known.traits.Has(Dry|Info)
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
	p.Traits, p.modes = p.Traits|known.traits, p.modes|known.mode
	if known.named && len(p.args) > 0 {
		p.args = p.args[1:]
	}
	switch {
	case known.role == "" || known.attached && !attached:
		return
	case known.fixed != "":
		value = text.Word{Text: known.fixed}
	case !attached && len(p.args) == 0:
		return
	case !attached:
		value, p.args = p.args[0], p.args[1:]
	}
	if takesRest(known.role) {
		p.rest(known.role, append([]text.Word{value}, p.args...))
		return
	}
	p.Values = append(p.Values, Value{Role: known.role, Word: value, Flag: name})
	p.flagsEnded = p.flagsEnded || known.role == Code && p.spec.language == Python // the rest is for the code
	// A list, such as zip's -x a b or PowerShell's -Path a,b, goes on.
	p.list = Value{}
	if p.spec.traits.Has(Windows) && strings.HasSuffix(name, "path") || known.role == Exclude && name == "-x" {
		p.list = Value{Role: known.role, Flag: name}
	}
}

// unbundle rewrites tar's "czf out.tgz" as "-c -z -f out.tgz".
func (p *parser) unbundle() {
	if len(p.args) == 0 || strings.HasPrefix(p.args[0].Text, "-") {
		return
	}
	letters, rest := p.args[0].Text, p.args[1:]
	var args []text.Word
	for _, letter := range letters {
		name := "-" + string(letter)
		args = append(args, text.Word{Text: name})
		if p.spec.flags[name].role != "" && len(rest) > 0 {
			args, rest = append(args, rest[0]), rest[1:]
		}
	}
	p.args = append(args, rest...)
}
