package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/elfhost/elfhost/internal/install"
	"github.com/elfhost/elfhost/internal/textfile"
)

// checkSwitches looks for a setting, the project's included, that turns hooks off.
func (e *exam) checkSwitches() {
	for _, setting := range e.settings.Setup.Switches {
		if value, file := e.first(setting.Files, strings.Split(setting.Key, ".")...); value == setting.Off {
			e.report(Fail, fmt.Sprintf("hooks are disabled: %s sets %s to %v", file, setting.Key, value), "remove "+setting.Key+" from "+file)
		}
	}
}

// first returns the value at a path of keys in the first of the JSON or TOML files that has one.
func (e *exam) first(files []string, keys ...string) (value any, file string) {
	for _, file := range files {
		value, err := readSettings(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			e.report(Warn, fmt.Sprintf("%s cannot be read, and may disable hooks: %v", file, err), "correct the file")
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

func readSettings(file string) (settings any, err error) {
	text, err := textfile.Read(file, install.MaxSettingsBytes)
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
