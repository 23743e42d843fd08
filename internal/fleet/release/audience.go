package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxNameLength is that of a host name's label.
const maxNameLength = 63

// Audience says which nodes a release is for, and whether they enforce it.
type Audience struct {
	// Labels are those that a node must have. With none, the release is for all.
	Labels Labels `json:"labels,omitempty"`
	Shadow bool   `json:"shadow,omitempty"`
}

// State is "enforced" or "shadow". A node holds one release in each state.
func (a Audience) State() string {
	if a.Shadow {
		return "shadow"
	}
	return "enforced"
}

// Labels describe a node, or select nodes.
type Labels map[string]string

// ParseLabels reads pairs such as "env=prod". One string may hold several, with commas between.
func ParseLabels(lists []string) (Labels, error) {
	labels := Labels{}
	for _, list := range lists {
		for pair := range strings.SplitSeq(list, ",") {
			name, value, _ := strings.Cut(pair, "=")
			name, value = strings.TrimSpace(name), strings.TrimSpace(value)
			if labels[name] != "" && labels[name] != value {
				return nil, fmt.Errorf("no node has two values of the label %s", name)
			}
			labels[name] = value
		}
	}
	return labels, labels.Check()
}

// Check refuses labels that could not be written on a command line.
func (l Labels) Check() error {
	for name, value := range l {
		if CheckName(name) != nil || value == "" || strings.ContainsAny(value, ",= \t\n") {
			return fmt.Errorf("%q is no label such as env=prod", name+"="+value)
		}
	}
	return nil
}

// Select reports whether whatever has the other labels has these.
func (l Labels) Select(other Labels) bool {
	for name, value := range l {
		if theirs, has := other[name]; !has || theirs != value {
			return false
		}
	}
	return true
}

// And selects the nodes that both select. It reports whether there can be any.
func (l Labels) And(other Labels) (Labels, bool) {
	both := Labels{}
	maps.Copy(both, l)
	maps.Copy(both, other)
	return both, l.Select(both)
}

func (l Labels) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(l)) {
		pairs = append(pairs, name+"="+l[name])
	}
	return strings.Join(pairs, ",")
}

// Nodes says in words whom the labels select.
func (l Labels) Nodes() string {
	if len(l) == 0 {
		return "all nodes"
	}
	return "nodes with " + l.String()
}

// CheckName refuses a name that is not one word of a NATS subject.
func CheckName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > maxNameLength || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%q is not 1 to %d letters, digits, hyphens and underscores", name, maxNameLength)
	}
	return nil
}
