package program

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// AddedOps lists what a row from config or a plugin can say of a value. Each is spelled like its [Role].
var AddedOps = []sdk.Op{sdk.Stat, sdk.List, sdk.Read, sdk.Write, sdk.Delete, sdk.Execute, sdk.AsCommand, sdk.AsShell, sdk.AsHost, sdk.AsSecret}

// compileAdded compiles a row from config or a plugin, and returns the program that it is for.
func compileAdded(row sdk.Program) (string, *Spec, error) {
	words := strings.Fields(row.Name)
	if len(words) == 0 {
		return "", nil, errors.New("it has no name")
	}
	spec := &Spec{flags: map[string]flag{}, traits: NoGuess, slots: []slot{{role: roleOf(row.Operands)}}}
	if spec.positional = row.Last != "" || row.Operands == sdk.AsCommand; row.Last != "" {
		spec.slots = append(spec.slots, slot{role: roleOf(row.Last)})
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
		if slot.role != Text && !slices.Contains(AddedOps, sdk.Op(slot.role)) {
			return "", nil, fmt.Errorf("%q is not one of %q", slot.role, AddedOps)
		}
	}
	for _, command := range slices.Backward(words[1:]) {
		spec = &Spec{repeats: -1, flags: spec.flags, traits: NoGuess, commands: map[string]*Spec{command: spec}}
	}
	return Name(words[0]), spec, nil
}

func roleOf(op sdk.Op) Role { return cmp.Or(Role(op), Text) }
