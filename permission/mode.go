package permission

import (
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/agent/tools"
)

// Mode says which tools run without a person's yes. The zero value acts as [Default].
type Mode string

// The permission modes.
const (
	// Default confirms every sensitive tool.
	Default Mode = "default"
	// AcceptEdits also lets file edits run.
	AcceptEdits Mode = "acceptEdits"
	// BypassPermissions lets every tool run.
	BypassPermissions Mode = "bypassPermissions"
	// Plan lets read-only tools run and blocks the rest.
	Plan Mode = "plan"
)

var loosestFirst = []Mode{BypassPermissions, AcceptEdits, Default, Plan}

// ParseMode returns the mode with exactly this name. An empty name gives the zero Mode, which
// [Stricter] takes as no preference.
func ParseMode(name string) (Mode, error) {
	if name != "" && !slices.Contains(loosestFirst, Mode(name)) {
		return "", fmt.Errorf("unknown permission mode %q: use default, acceptEdits, bypassPermissions or plan", name)
	}
	return Mode(name), nil
}

// UnmarshalText is [ParseMode] for decoders.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}

// Stricter returns the mode that allows less. The zero Mode yields to any other, and a mode that
// does not exist wins, so that [Manager.Decide] gets to refuse it.
func Stricter(a, b Mode) Mode {
	rank := func(m Mode) uint { return uint(slices.Index(loosestFirst, m)) } // -1 wraps to strictest
	if a == "" || (b != "" && rank(b) > rank(a)) {
		return b
	}
	return a
}

// Safe reports whether a tool never needs confirmation. Unknown and MCP tools are not safe.
func Safe(tool string) bool {
	return tools.ClassOf(tool) == tools.ReadOnly || tools.ClassOf(tool) == tools.Harmless
}

// blocks reports whether the mode forbids a tool outright. markedSafe is [Request.Safe].
func (m Mode) blocks(tool string, markedSafe bool) bool {
	// Plan mode refuses the harmless tools even from a caller that marks every safe tool.
	class := tools.ClassOf(tool)
	return m == Plan && class != tools.ReadOnly && (!markedSafe || class == tools.Harmless)
}

// confirms reports whether a tool that the mode does not block needs a person's yes.
func (m Mode) confirms(tool string, markedSafe bool) bool {
	accepted := m == AcceptEdits && tools.ClassOf(tool) == tools.Edit
	return m != BypassPermissions && !accepted && !markedSafe && !Safe(tool)
}
