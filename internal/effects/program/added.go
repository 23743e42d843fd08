package program

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// compileAdded compiles a row from config or a plugin, and returns the program that it is for.
func compileAdded(row sdk.Program) (string, *Spec, error) {
	words := strings.Fields(row.Name)
	if len(words) == 0 {
		return "", nil, errors.New("it has no name")
	}
	spec := &Spec{flags: map[string]flag{}, traits: NoGuess, slots: []slot{{role: roleOf(row.Operands)}}}
	if row.Last != "" {
		spec.slots = append(spec.slots, slot{role: roleOf(row.Last)})
		spec.positional = true
	}
	if row.Recursive {
		spec.traits |= Recursive | WritesTrees
	}
	used := slices.Clone(spec.slots)
	for name, op := range row.Flags {
		if !strings.HasPrefix(name, "-") {
			return "", nil, fmt.Errorf("the flag %q must start with a dash", name)
		}
		spec.flags[name] = flag{slot: slot{role: roleOf(op)}}
		used = append(used, slot{role: roleOf(op)})
	}
	for _, slot := range used {
		if !slices.Contains([]Role{Text, Stat, List, Read, Write, Delete, Execute}, slot.role) {
			return "", nil, fmt.Errorf("%q is not one of stat, list, read, write, delete and execute", slot.role)
		}
	}
	for _, command := range slices.Backward(words[1:]) {
		spec = &Spec{repeats: -1, flags: spec.flags, traits: NoGuess, commands: map[string]*Spec{command: spec}}
	}
	return Name(words[0]), spec, nil
}

func roleOf(op sdk.Op) Role { return cmp.Or(Role(op), Text) }
