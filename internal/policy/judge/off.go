package judge

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// SwitchedOff returns the IDs of the rules that the config in force switches off.
func (r *Rules) SwitchedOff() (ids []string) {
	off := map[string]bool{}
	for id, grade := range r.Config.Grades { // A plugin need not declare its rules.
		off[id] = grade == sdk.Pass
	}
	for _, rule := range r.List() {
		off[rule.ID] = rule.Grade == "off"
	}
	for id := range off {
		if off[id] {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
