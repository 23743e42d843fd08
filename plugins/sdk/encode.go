package sdk

import (
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
)

func encodeAnswer(a Answer) []byte {
	text := `{"findings":[` + join(a.Findings, encodeFinding)
	if len(a.Labels) > 0 {
		text += `],"labels":[` + join(a.Labels, quote)
	}
	return []byte(text + `]}`)
}

func encodeFinding(f Finding) string {
	return `{"verdict":` + quote(f.Verdict) + `,"rule":` + quote(f.Rule) + `,"reason":` + quote(f.Reason) +
		optional("hint", f.Hint) + optional("path", f.Path) + `}`
}

func encodeDescription(p *Plugin, kind Kind) []byte {
	return []byte(`{"abi":` + strconv.Itoa(ABI) + `,"kind":` + quote(kind) +
		`,"name":` + quote(p.Name) + `,"version":` + quote(p.Version) +
		`,"rules":[` + join(p.Rules, encodeRule) +
		`],"watch":[` + join(p.Watch, quote) +
		`],"links":[` + join(p.Links, quote) +
		`],"hidden":[` + join(p.Hidden, quote) +
		`],"facts":[` + join(p.Facts, quote) +
		`],"programs":[` + join(p.Programs, encodeProgram) + `]}`)
}

func encodeRule(r Rule) string {
	return `{"id":` + quote(r.ID) + `,"verdict":` + quote(r.Verdict) + `,"reason":` + quote(r.Reason) +
		optional("hint", r.Hint) + `}`
}

func encodeProgram(p Program) string {
	var flags []string
	for flag, op := range p.Flags {
		flags = append(flags, quote(flag)+":"+quote(op))
	}
	return `{"name":` + quote(p.Name) + optional("operands", p.Operands) + optional("last", p.Last) +
		`,"flags":{` + strings.Join(flags, ",") + `},"recursive":` + strconv.FormatBool(p.Recursive) + `}`
}

// quote mends invalid UTF-8, as from a reason cut inside a character, which the host would refuse.
func quote[T ~string](s T) string {
	return string(jsonparser.Escape(strings.ToValidUTF8(string(s), "\uFFFD")))
}

func optional[T ~string](key string, s T) string {
	if s == "" {
		return ""
	}
	return `,"` + key + `":` + quote(s)
}

func join[T any](items []T, encode func(T) string) string {
	encoded := make([]string, len(items))
	for i, item := range items {
		encoded[i] = encode(item)
	}
	return strings.Join(encoded, ",")
}
