package config

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Overridden lists the keys that one of c's layers sets, and that do not apply as it sets them.
// declared returns the plugin that a rule belongs to, and the rule's default verdict.
func (c *Config) Overridden(layer *Config, declared func(rule string) (string, sdk.Verdict)) []string {
	keys := slices.Concat(
		differing("firewall", layer.Firewall, c.Firewall), differing("permission", layer.Permission, c.Permission),
		differing("guardian", layer.Guardian, c.Guardian), differing("audit", layer.Audit, c.Audit),
	)
	note := func(overridden bool, key string) {
		if overridden {
			keys = append(keys, key)
		}
	}
	for name, plugin := range layer.Plugins {
		if !c.Governs(name) || c.ownedBy(layer, name) {
			continue
		}
		note(plugin.ReplaceBuiltin && !c.Plugins[name].ReplaceBuiltin, "plugins."+name+".replace_builtin")
		for setting, value := range plugin.Settings {
			note(value != c.Plugins[name].Settings[setting], "plugins."+name+".settings."+setting)
		}
	}
	for name, tool := range layer.Tools {
		note(tool.Safe && !c.Tools[name].Safe, "tools."+name+".safe")
	}
	for i, key := range layer.Trust.Keys {
		note(addsTo(c.Trust.signedBy(key), key.Plugins), fmt.Sprint("trust.keys.", i))
	}
	for i, exception := range layer.Allow {
		plugin, _ := declared(exception.Rule)
		note(c.Governs(plugin), fmt.Sprint("allow.", i))
	}
	for id := range layer.Grades {
		plugin, found := declared(id)
		verdict, _ := c.Grade(plugin, id, found)
		note(c.Governs(plugin) && verdict.Stricter(layer.Grades[id]), "rules."+id)
	}
	return slices.Sorted(slices.Values(keys))
}

// ownedBy reports whether a plugin came with the floor that has these settings.
func (c *Config) ownedBy(layer *Config, plugin string) bool {
	return slices.ContainsFunc(c.Floors, func(f Floor) bool { return f.Settings == layer && slices.Contains(f.Plugins, plugin) })
}

// differing lists the keys that are set in one section and have another value in the second. A list differs if it lost an item.
func differing[Section any](section string, set, inForce Section) (keys []string) {
	a, b := reflect.ValueOf(set), reflect.ValueOf(inForce)
	for i := range a.NumField() {
		key := a.Type().Field(i).Tag.Get("toml")
		if key == "-" || a.Field(i).IsZero() {
			continue
		}
		list, isList := a.Field(i).Interface().([]string)
		if isList && addsTo(b.Field(i).Interface().([]string), list) || !isList && !a.Field(i).Equal(b.Field(i)) {
			keys = append(keys, section+"."+key)
		}
	}
	return keys
}

func addsTo(list, items []string) bool { return len(common(items, list)) < len(items) }
