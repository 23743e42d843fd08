package doctor

import "strings"

// checkOpenCode looks at what the canaries go around: the plugin's own code, and whether plugins are loaded.
func (e *exam) checkOpenCode() {
	if e.settings.Diff() != "" {
		e.report(Fail, e.settings.Setup.File+" has been edited, or is from another release", e.reinstall())
	}
	if pure := strings.ToLower(e.Env.Getenv("OPENCODE_PURE")); pure == "1" || pure == "true" {
		e.report(Fail, "hooks are disabled: with OPENCODE_PURE set, OpenCode loads no plugins", "unset OPENCODE_PURE")
	}
}
