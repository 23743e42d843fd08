package doctor

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"howett.net/plist"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/setup"
)

// checkManaged looks at what a managed hook depends on. twice says that the user has a hook too.
func (e *exam) checkManaged(twice bool) {
	e.report(OK, "the hook is installed for every user, in "+e.settings.Setup.File, "")
	if err := cmp.Or(setup.CheckManaged(oursIn(e.settings)[0].Words[0]), e.settings.CheckFiles()); err != nil {
		e.report(Fail, err.Error(), "have root correct that")
	}
	if e.settings.Unpinned() {
		e.report(Fail, "a managed setting that the hook depends on is missing or changed", e.reinstall())
	}
	if limit := e.settings.Setup.Limit; limit != "" {
		e.report(Note, limit, "")
	}
	if twice {
		e.report(Warn, "there is a second hook in "+e.own+", so calls are judged, and may be asked about, twice", "elfhost uninstall "+e.name)
	}
}

// addManagedSettings puts an administrator's files among those that each switch is looked for in.
// macOS's folders are tried on every system, since no other has them.
func (e *exam) addManagedSettings() {
	setup := &e.settings.Setup
	var overrides, defaults []string
	var further []agents.Switch
	switch e.settings.Agent {
	case agents.ClaudeCode:
		overrides = e.profiles("com.anthropic.claudecode.plist")
		for _, folder := range []string{e.library("Application Support", "ClaudeCode"), filepath.Join(e.Env.System, "claude-code")} {
			overrides = slices.Concat(overrides, e.dropIns(filepath.Join(folder, "managed-settings.d")), []string{filepath.Join(folder, "managed-settings.json")})
		}
	case agents.Codex:
		folder := filepath.Join(e.Env.System, "codex")
		requirements := append(e.profiles("com.openai.codex.plist#requirements_toml_base64"), filepath.Join(folder, "requirements.toml"))
		overrides = slices.Concat(requirements, e.profiles("com.openai.codex.plist#config_toml_base64"), []string{filepath.Join(folder, "managed_config.toml")})
		further = []agents.Switch{{Key: "allow_managed_hooks_only", Off: true, Files: requirements}}
	case agents.GeminiCLI:
		folder := e.library("Application Support", "GeminiCli")
		overrides = []string{e.Env.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(folder, "settings.json")}
		defaults = []string{
			e.Env.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
			filepath.Join(folder, "system-defaults.json"), filepath.Join(e.Env.System, "gemini-cli", "system-defaults.json"),
		}
	}
	for i, setting := range setup.Switches {
		setup.Switches[i].Files = slices.DeleteFunc(slices.Concat(overrides, setting.Files, defaults), func(file string) bool { return file == "" })
	}
	if !e.settings.Managed {
		setup.Switches = append(setup.Switches, further...)
	}
}

// library names a path in macOS's /Library.
func (e *exam) library(names ...string) string {
	return filepath.Join(filepath.Dir(e.Env.System), "Library", filepath.Join(names...))
}

// profiles returns where macOS's device management puts a file: for this user, then for the machine.
func (e *exam) profiles(name string) (files []string) {
	if me, err := user.Current(); err == nil {
		files = append(files, e.library("Managed Preferences", me.Username, name))
	}
	return append(files, e.library("Managed Preferences", name))
}

// dropIns returns a folder's JSON files that are not hidden. The last by name overrides the rest, so it comes first.
func (e *exam) dropIns(folder string) (files []string) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.unreadable(folder, err)
	}
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); filepath.Ext(name) == ".json" && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

// readProfile returns a property list's settings or, given a key, those that it holds as TOML in base64.
func readProfile(file, key string) (settings any, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var profile map[string]any
	if _, err := plist.Unmarshal(data, &profile); err != nil || key == "" {
		return profile, err
	}
	encoded, _ := profile[key].(string)
	if data, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), "")); err != nil {
		return nil, err
	}
	err = toml.Unmarshal(data, &settings)
	return settings, err
}
