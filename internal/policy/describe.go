package policy

import "github.com/elfhost/elfhost/plugins/sdk"

// PluginInfo identifies a loaded plugin.
type PluginInfo struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Kind    sdk.Kind `json:"kind"`
	// State is "enforced" or "shadow".
	State  string `json:"state"`
	Digest string `json:"digest"`
	// Source is the module's path from the state folder, "built-in" or "fleet".
	Source string `json:"source"`
	Signer string `json:"signer,omitempty"`
}

// Describe lists the generation's plugins.
func (g *Generation) Describe() []PluginInfo {
	infos := make([]PluginInfo, len(g.Plugins))
	for i, plugin := range g.Plugins {
		description := plugin.Description()
		infos[i] = PluginInfo{
			Name: plugin.Name, Version: description.Version, Kind: description.Kind,
			State: "enforced", Digest: plugin.Digest(), Source: plugin.File, Signer: plugin.Signer,
		}
		if plugin.Shadow {
			infos[i].State = "shadow"
		}
		if plugin.Release > 0 {
			infos[i].Source = fleetFolder
		} else if plugin.File == "" {
			infos[i].Source = "built-in"
		}
	}
	return infos
}

// RuleInfo is a declared rule with the operator's grade.
type RuleInfo struct {
	ID     string `json:"id"`
	Plugin string `json:"plugin"`
	// Grade and Default are "deny", "ask" or "off".
	Grade   string `json:"grade"`
	Default string `json:"default"`
	Reason  string `json:"reason"`
	Hint    string `json:"hint,omitempty"`
}

// Rules lists the rules that the enforced plugins declare.
func (g *Generation) Rules() []RuleInfo {
	var rules []RuleInfo
	for _, plugin := range g.firewalls {
		for _, rule := range plugin.Description().Rules {
			if !plugin.speaksFor(rule.ID) {
				continue
			}
			grade, _ := g.Config.Grade(plugin.Name, rule.ID, rule.Verdict)
			if grade == sdk.Pass {
				grade = "off"
			}
			rules = append(rules, RuleInfo{rule.ID, plugin.Name, string(grade), string(rule.Verdict), rule.Reason, rule.Hint})
		}
	}
	return rules
}
