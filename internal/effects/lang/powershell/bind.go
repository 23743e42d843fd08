package powershell

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
)

// argument is -name, -name:value or a value.
type argument struct {
	name     string
	value    list
	hasValue bool
	// unknown marks a splat that may hold any arguments.
	unknown bool
}

// wordArguments reads the words that another shell passes to a script.
func wordArguments(words []text.Word) (args []argument) {
	for _, word := range words {
		it := item{text: word.Text, private: word.Private}
		if len(word.Text) > 1 && word.Text[0] == '-' && text.Known(word.Text) {
			it.kind = flag
		}
		args = append(args, itemArgument(it))
	}
	return args
}

func itemArgument(it item) argument {
	if it.kind != flag {
		return argument{value: slices.Concat(unpack(it)...), hasValue: true}
	}
	name, attached, hasValue := strings.Cut(it.text[1:], ":")
	if !hasValue {
		return argument{name: name}
	}
	return argument{name: name, value: list{{text: attached, private: it.private}}, hasValue: true}
}

// signature lists the parameters of a cmdlet or a function. The positional ones are in order.
type signature struct {
	params []parameter
	// collects says that it takes any further arguments.
	collects bool
}

type parameter struct {
	// names are the name and then its aliases.
	names                []string
	isSwitch, positional bool
}

func (p *parameter) key() string { return strings.ToLower(p.names[0]) }

// readSignature reads parameters such as "Path#", which is positional, "LiteralPath|LP" and "Force!",
// which is a switch. A final "..." collects further arguments.
func readSignature(description string) (s signature) {
	for word := range strings.FieldsSeq(description) {
		if word == "..." {
			s.collects = true
			continue
		}
		names := strings.Split(strings.TrimRight(word, "#!"), "|")
		s.params = append(s.params, parameter{names, strings.HasSuffix(word, "!"), strings.HasSuffix(word, "#")})
	}
	return s
}

// find returns the parameter that name is, or starts. If it starts several, PowerShell runs nothing, so any will do.
func (s *signature) find(name string) (found *parameter) {
	for i := range s.params {
		for _, full := range s.params[i].names {
			if strings.EqualFold(full, name) {
				return &s.params[i]
			}
			if found == nil && len(full) > len(name) && strings.EqualFold(full[:len(name)], name) {
				found = &s.params[i]
			}
		}
	}
	return found
}

// binding holds arguments by the lower-case names of their parameters.
type binding struct {
	order  []*parameter
	values map[string]list
	named  map[string]bool
	// rest is what no parameter took.
	rest list
	// open says that a splat may have set any other parameter.
	open bool
}

func (b *binding) set(p *parameter, items list) {
	if _, again := b.values[p.key()]; !again {
		b.order = append(b.order, p)
	}
	b.values[p.key()] = items
}

// has reports whether any of the parameters was given.
func (b *binding) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, given := b.values[key]
		return given
	})
}

// surely reports whether a switch is certain to be on.
func (b *binding) surely(key string) bool {
	return isText(value{b.values[key]}, "true", "1") && b.values[key][0].kind != plain
}

// may reports whether a switch can be on.
func (b *binding) may(key string) bool {
	items := b.values[key]
	return b.open || len(items) > 0 && (items[0].kind == plain || !isText(value{items}, "false", "0"))
}

// bind gives each argument to a parameter, as PowerShell does. It reports whether all of them fit.
func (s *signature) bind(in *interpreter, args []argument) (b binding, fits bool) {
	b.values, b.named = map[string]list{}, map[string]bool{}
	var loose []argument
	lacksValue := false
	for i := 0; i < len(args) && in.report.Spend(0, len(s.params)); i++ {
		arg := args[i]
		b.open = b.open || arg.unknown
		var p *parameter
		if arg.name != "" {
			p = s.find(arg.name)
		}
		switch {
		case p == nil:
			loose = append(loose, arg)
			continue
		case arg.hasValue:
		case p.isSwitch:
			arg.value = truth(true)[0]
		case i+1 < len(args) && args[i+1].name == "":
			i++
			arg.value = args[i].value
		case i+1 < len(args) && s.find(args[i+1].name) == nil: // a value may look like a parameter
			i++
			arg.value = list{{text: "-" + args[i].name}}
		default:
			lacksValue = true
		}
		b.set(p, arg.value)
		b.named[p.key()] = true
	}
	next := 0
	for i, arg := range loose {
		for next < len(s.params) && (!s.params[next].positional || b.has(s.params[next].key()) || s.params[next].isPath() && b.has("literalpath")) {
			next++
		}
		afterUnknown := i > 0 && loose[i-1].name != "" && !loose[i-1].hasValue
		switch {
		case arg.name != "":
			collected := in.join(arg.value, ",")
			if arg.hasValue {
				collected.text = ":" + collected.text
			}
			b.rest = append(b.rest, item{kind: flag, text: "-" + arg.name + collected.text, private: collected.private})
		case next < len(s.params) && !afterUnknown:
			b.set(&s.params[next], arg.value)
		default:
			b.rest = append(b.rest, pack(arg.value)...)
		}
	}
	return b, s.collects || len(b.rest) == 0 && !lacksValue
}

// isPath reports whether -LiteralPath stands in for the parameter.
func (p *parameter) isPath() bool { return p.names[0] == "Path" || p.names[0] == "FilePath" }
