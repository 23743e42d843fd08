package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// checkSwitches looks for a setting, the project's and the administrator's included, that turns hooks off.
func (e *exam) checkSwitches() {
	e.addManagedSettings()
	for _, setting := range e.settings.Setup.Switches {
		if value, file := e.first(setting.Files, strings.Split(setting.Key, ".")...); value == setting.Off {
			e.report(Fail, fmt.Sprintf("hooks are disabled: %s sets %s to %v", file, setting.Key, value), "remove "+setting.Key+" from "+file)
		}
	}
}

// first returns the value at a path of keys in the first of the JSON, TOML or plist files that has one.
func (e *exam) first(files []string, keys ...string) (value any, file string) {
	for _, file := range files {
		value, err := readSettings(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			e.unreadable(file, err)
		}
		for _, key := range keys {
			table, _ := value.(map[string]any)
			value = table[key]
		}
		if value != nil {
			return value, file
		}
	}
	return nil, ""
}

// unreadable warns once of a file, however many settings are looked for in it.
func (e *exam) unreadable(file string, err error) {
	warning := Result{Warn, e.name, fmt.Sprintf("%s cannot be read, and may disable hooks: %v", file, err), "correct the file"}
	if !slices.Contains(e.results, warning) {
		e.results = append(e.results, warning)
	}
}

func readSettings(file string) (settings any, err error) {
	if profile, key, found := strings.Cut(file, ".plist#"); found || filepath.Ext(file) == ".plist" {
		return readProfile(strings.TrimSuffix(profile, ".plist")+".plist", key)
	}
	text, err := textfile.Read(file, setup.MaxSettingsBytes)
	if err != nil || strings.TrimSpace(string(text)) == "" {
		return nil, err
	}
	if filepath.Ext(file) == ".toml" {
		err = toml.Unmarshal(text, &settings)
	} else if text, err = hujson.Standardize(text); err == nil {
		err = json.Unmarshal(text, &settings, jsontext.AllowDuplicateNames(true))
	}
	return settings, err
}
