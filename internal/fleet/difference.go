package fleet

import (
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// Difference is what changes for the nodes that go from one release to a new one.
type Difference struct {
	From Displaced
	// Dropped and Added list plugins and settings. A setting whose value changes is in both.
	Dropped, Added []string
	// Replaced lists the plugins that stay under their names, as other modules.
	Replaced []string
}

// differences compares a release with each one that some of its nodes hold now, newest first.
func (l *ledger) differences(next release.Release) ([]Difference, error) {
	var all []Difference
	var newer []release.Labels
	for _, current := range slices.Backward(l.signed) {
		nodes, overlap := next.Labels.And(current.Labels)
		if current.Shadow != next.Shadow || !overlap || slices.ContainsFunc(newer, func(n release.Labels) bool { return n.Select(nodes) }) {
			continue
		}
		newer = append(newer, current.Labels)
		d, err := difference(current.Release, next)
		if err != nil {
			return nil, err
		}
		if d.From = (Displaced{current.Sequence, nodes}); len(d.Dropped)+len(d.Added)+len(d.Replaced) > 0 {
			all = append(all, d)
		}
	}
	return all, nil
}

func difference(current, next release.Release) (d Difference, err error) {
	before, err := config.ListSettings(current.Settings)
	if err != nil {
		return d, fmt.Errorf("the settings of release %d: %w", current.Sequence, err)
	}
	after, err := config.ListSettings(next.Settings)
	if err != nil {
		return d, err
	}
	d.Dropped, d.Added = without(before, after), without(after, before)
	for _, old := range current.Plugins {
		if now := named(next.Plugins, old.Name); now == nil {
			d.Dropped = append(d.Dropped, "plugin "+old.Name+" "+old.Version)
		} else if now.Digest != old.Digest {
			d.Replaced = append(d.Replaced, "plugin "+old.Name+" "+old.Version+" becomes "+now.Version)
		}
	}
	for _, now := range next.Plugins {
		if named(current.Plugins, now.Name) == nil {
			d.Added = append(d.Added, "plugin "+now.Name+" "+now.Version)
		}
	}
	return d, nil
}

// without returns the lines that the sorted others lack.
func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func named(plugins []release.Plugin, name string) *release.Plugin {
	if at := slices.IndexFunc(plugins, func(p release.Plugin) bool { return p.Name == name }); at >= 0 {
		return &plugins[at]
	}
	return nil
}
