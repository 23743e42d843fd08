// Package label holds the labels that plugins have left on one session.
package label

import (
	"fmt"
	"maps"
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Set holds labels by the plugin that left them, so that no plugin can use up another's room.
// A Set is never changed.
type Set map[string][]string

// All returns the labels as a call's effects carry them.
func (s Set) All() []string { return union(slices.Collect(maps.Values(s))...) }

// Room fails if a plugin's labels do not fit. None is dropped to make room, since a rule may rely on it.
func (s Set) Room(plugin string, labels []string) error {
	if len(labels) == 0 {
		return nil
	}
	if n := len(union(s[plugin], labels)); n > sdk.MaxLabels {
		return fmt.Errorf("it would have %d labels on this session, and the limit is %d", n, sdk.MaxLabels)
	}
	return nil
}

// With returns s and more together, and whether more had a label that s lacked.
func (s Set) With(more Set) (merged Set, grew bool) {
	if len(more) == 0 {
		return s, false
	}
	merged = Set{}
	maps.Copy(merged, s)
	for plugin, labels := range more {
		merged[plugin] = union(s[plugin], labels)
		grew = grew || len(merged[plugin]) > len(s[plugin])
	}
	return merged, grew
}

func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
