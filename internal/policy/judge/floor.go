package judge

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// Hidden returns the patterns of the paths whose reading by a running program in a workspace is judged.
func (r *Rules) Hidden(workspace string) []string {
	patterns := r.hiddenByFiles(workspace)
	for _, plugin := range r.firewalls {
		patterns = append(patterns, plugin.Description().Hidden...)
	}
	if r.AlsoAt != nil && r.AlsoAt.Home != r.Loader.Home {
		for _, pattern := range patterns {
			if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
				patterns = append(patterns, strings.TrimSuffix(r.AlsoAt.Home, "/")+"/"+rest)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

// inFloor reports whether a finding keeps a running program from the user's credentials or
// start-up files. Those hold while the firewall only observes.
func inFloor(e *sdk.Effects, f sdk.Finding) bool {
	return e.Tool == sdk.ToolProgram && f.Path != "" && !e.InWorkspace(f.Path) && (strings.HasPrefix(f.Rule, "secret.") || strings.HasPrefix(f.Rule, "startup."))
}
