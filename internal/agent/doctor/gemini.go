package doctor

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/setup"
)

// checkGemini looks for Gemini's own two ways of dropping a hook: by name, and in an untrusted folder.
func (e *exam) checkGemini(ours []setup.Hook) {
	const variable = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
	if other := e.Env.Getenv(variable); e.settings.Managed && other != "" && other != e.settings.Setup.File {
		e.report(Fail, "with "+variable+" set, Gemini does not read "+e.settings.Setup.File, "unset "+variable)
	}
	files := e.settings.Setup.Switches[0].Files
	for _, file := range files {
		value, _ := e.first([]string{file}, "hooksConfig", "disabled")
		disabled, _ := value.([]any)
		if slices.ContainsFunc(ours, func(h setup.Hook) bool { return slices.Contains(disabled, h.Fields["command"]) }) {
			e.report(Fail, "the hook is disabled by name in "+file, "remove it from hooksConfig.disabled there")
		}
	}
	enabled, _ := e.first([]string{e.settings.Setup.File, e.own}, "security", "folderTrust", "enabled")
	if enabled == false || e.Env.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return
	}
	const fix = "start `gemini` here and trust the folder, under /permissions"
	switch e.folderTrust() {
	case "DO_NOT_TRUST":
		e.report(Fail, e.Env.Cwd+" is an untrusted folder, where Gemini runs no hooks and still reads files", fix)
	case nil:
		e.report(Warn, "Gemini will ask whether to trust "+e.Env.Cwd+", and runs no hooks there unless you do", fix)
	}
}

// folderTrust returns the level of the longest rule that covers the project, as Gemini does.
func (e *exam) folderTrust() (level any) {
	file := cmp.Or(e.Env.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(filepath.Dir(e.own), "trustedFolders.json"))
	value, _ := e.first([]string{file})
	rules, _ := value.(map[string]any)
	longest := -1
	for rule, trust := range rules {
		folder := rule
		if trust == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if agents.Within(folder, e.Env.Cwd) && len(rule) > longest {
			longest, level = len(rule), trust
		}
	}
	return level
}
