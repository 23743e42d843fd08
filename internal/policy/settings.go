package policy

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// settings returns what the plugin of this name finds in Extism's config.
func (b *builder) settings(c *config.Config, name string) map[string]string {
	binary, _ := os.Executable()
	lists := map[string][]string{
		sdk.SettingPrivate: withRealPaths(append([]string{string(b.Dir)}, c.KeyFiles...)...),
		sdk.SettingBinary:  withRealPaths(binary, socket.Beside(binary, "elfhost-hook")),
		sdk.SettingHooks:   withRealPaths(b.hooked...),
	}
	if name == FirewallRules {
		lists["deny"], lists["deny_write"], lists["except"] = c.Firewall.Deny, c.Firewall.DenyWrite, c.Firewall.Except
	}
	settings := map[string]string{}
	maps.Copy(settings, c.Plugins[name].Settings)
	for key, list := range lists {
		if encoded, err := json.Marshal(list); err == nil && len(list) > 0 {
			settings[key] = norm.NFC.String(string(encoded)) // every access is also reported in this form
		}
	}
	return settings
}

// withRealPaths adds where each path leads, since a file can be reached by either name.
func withRealPaths(paths ...string) []string {
	var all []string
	for _, path := range paths {
		resolved, _ := filepath.EvalSymlinks(path)
		for _, name := range []string{path, resolved} {
			if name = filepath.ToSlash(name); name != "" && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}
