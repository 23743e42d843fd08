package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The names of the built-in plugins.
const (
	FirewallRules = config.FirewallRules
	ReplyParser   = "reply-parser"
)

// Builtin returns the module of the built-in plugin with this name, or nil.
func Builtin(name string) []byte {
	return map[string][]byte{FirewallRules: builtin.FirewallRules, ReplyParser: builtin.ReplyParser}[name]
}

// Plugin is a loaded module and where it came from.
type Plugin struct {
	*host.Plugin
	Name string
	// File is the module's path from the state folder, with forward slashes. A built-in has none, nor has an overlay's.
	File string
	// Shadow says that the plugin's verdicts are recorded and not enforced.
	Shadow bool
	// Signer is the ID of the trusted key that signed the module, if one did.
	Signer string
	// Overlay names the overlay that brought the plugin, if one did.
	Overlay string
	// Grader, unless nil, grades the plugin's findings in place of the config in force.
	Grader *config.Config

	settings map[string]string
}

// PluginInfo identifies a loaded plugin.
type PluginInfo struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Kind    sdk.Kind `json:"kind"`
	// State is "enforced" or "shadow".
	State  string `json:"state"`
	Digest string `json:"digest"`
	// Source is the module's path from the state folder, "built-in" or an overlay's name.
	Source string `json:"source"`
	Signer string `json:"signer,omitempty"`
}

// Info identifies the plugin.
func (p *Plugin) Info() PluginInfo {
	info := PluginInfo{
		Name: p.Name, Version: p.Description().Version, Kind: p.Description().Kind, State: "enforced",
		Digest: p.Digest(), Source: cmp.Or(p.File, p.Overlay, "built-in"), Signer: p.Signer,
	}
	if p.Shadow {
		info.State = "shadow"
	}
	return info
}

// RequireFirewall fails unless the plugin judges calls, as one in shadow or on trial must.
func (p *Plugin) RequireFirewall() error {
	if kind := p.Description().Kind; kind != sdk.KindFirewall {
		return fmt.Errorf("%s is a %s; only a firewall plugin can run in shadow or be replayed", p.Name, kind)
	}
	return nil
}

// counts is true of every rule.
func (p *Plugin) counts(string) bool { return true }

// Plugins is a set of plugins, in the order in which they judge.
type Plugins []*Plugin

// Find returns the enforced or the shadow plugin of this name, or nil.
func (ps Plugins) Find(name string, shadow bool) *Plugin {
	for _, p := range ps {
		if p.Name == name && p.Shadow == shadow {
			return p
		}
	}
	return nil
}

// CheckName fails if a plugin's name is taken. A new version may shadow the one in force.
func (ps Plugins) CheckName(plugin *Plugin, c *config.Config) error {
	if name := plugin.Name; !plugin.Shadow && Builtin(name) != nil && !c.Plugins[name].ReplaceBuiltin {
		return fmt.Errorf("%[1]s is built in; to replace it, set replace_builtin = true under [plugins.%[1]s]", name)
	}
	if other := ps.Find(plugin.Name, plugin.Shadow); other != nil {
		return fmt.Errorf("duplicate name: %s already holds the plugin %s", cmp.Or(other.File, "another module"), plugin.Name)
	}
	return nil
}

// Enforced returns the plugins of a kind that are not in shadow.
func (ps Plugins) Enforced(kind sdk.Kind) Plugins {
	return slices.DeleteFunc(slices.Clone(ps), func(p *Plugin) bool { return p.Shadow || p.Description().Kind != kind })
}

// Info identifies each plugin.
func (ps Plugins) Info() []PluginInfo {
	infos := make([]PluginInfo, len(ps))
	for i, p := range ps {
		infos[i] = p.Info()
	}
	return infos
}
