package config

import (
	"fmt"
	"strings"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// Plugins holds the [plugins.NAME] sections.
type Plugins map[string]Plugin

// Plugin is the section for one plugin.
type Plugin struct {
	// ReplaceBuiltin lets a module in the plugins folder take the place of the built-in one of this name.
	ReplaceBuiltin bool           `toml:"replace_builtin"`
	SettingTable   map[string]any `toml:"settings"`
	// Settings is SettingTable as the plugin gets it.
	Settings map[string]string `toml:"-"`
}

func (p Plugins) validate(c *checker) {
	for name, plugin := range p {
		var err error
		if plugin.Settings, err = EncodeSettings(plugin.SettingTable); err != nil {
			c.fail("plugins."+name+".settings", "%v", err)
		}
		for setting := range plugin.SettingTable {
			if strings.HasPrefix(setting, "elfhost.") {
				c.fail("plugins."+name+".settings."+setting, `settings that start with "elfhost." are the host's own`)
			}
		}
		p[name] = plugin
	}
}

// EncodeSettings spells settings as a plugin gets them: strings as they are, anything else as JSON.
func EncodeSettings(values map[string]any) (map[string]string, error) {
	settings := map[string]string{}
	for name, value := range values {
		text, isText := value.(string)
		if !isText {
			encoded, err := stablejson.Marshal(value)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			text = string(encoded)
		}
		settings[name] = text
	}
	return settings, nil
}

// Trust is the [trust] section.
type Trust struct {
	// Required refuses every module that a trusted key has not signed, or that is older than one seen before.
	Required bool         `toml:"required"`
	KeyTable []trustedKey `toml:"keys"`
	// Keys is KeyTable, decoded.
	Keys []signing.Key `toml:"-"`
}

type trustedKey struct {
	Key     string   `toml:"key"`
	Plugins []string `toml:"plugins"`
}

func (t *Trust) validate(c *checker) {
	for i, entry := range t.KeyTable {
		key := fmt.Sprint("trust.keys.", i)
		if len(entry.Plugins) == 0 {
			c.fail(key+".plugins", "name the plugins that this key may sign")
		}
		t.Keys = append(t.Keys, signing.Key{Public: c.publicKey(key+".key", entry.Key), Plugins: entry.Plugins})
	}
}

func (c *checker) publicKey(key, text string) (public minisign.PublicKey) {
	if err := public.UnmarshalText([]byte(strings.TrimSpace(text))); err != nil {
		c.fail(key, "not a minisign public key, which is the line of a .pub file that starts with RW")
	}
	return public
}
