package sdk

import "slices"

// Bounds on labels. A plugin that passes one fails, which denies the call.
const (
	// MaxLabels bounds the labels of one plugin on one session.
	MaxLabels = 256
	// MaxLabelBytes bounds one label.
	MaxLabelBytes = 512
)

// HasLabel reports whether an earlier call of the session left this label.
func (e *Effects) HasLabel(label string) bool { return slices.Contains(e.Labels, label) }

// Label adds a label to the plugin's answer. If the call is let through, the session keeps the
// label until it ends. Every plugin sees it, so start it with the plugin's name.
func (e *Effects) Label(label string) {
	if !slices.Contains(e.left, label) {
		e.left = append(e.left, label)
	}
}

// Left returns what [Effects.Label] has added to the answer so far.
func (e *Effects) Left() []string { return e.left }
