package doctor

// checkClaude looks for a prefix, which Claude Code puts before every hook's command. Managed settings clear it.
func (e *exam) checkClaude() {
	const name = "CLAUDE_CODE_SHELL_PREFIX"
	prefix, file := e.first(e.settings.Setup.Switches[0].Files, "env", name)
	if prefix == nil {
		prefix, file = e.Env.Getenv(name), "the environment"
	}
	if prefix != "" && !e.settings.Managed {
		e.report(Warn, name+" in "+file+" wraps the hook, and can keep it from running", "remove it, unless you trust that program")
	}
}
