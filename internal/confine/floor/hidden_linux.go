package floor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Hidden is the set of paths whose reading is judged.
type Hidden struct {
	// Loose says that some are not at a fixed place, and so are unknown to the kernel.
	Loose bool

	matcher *sdk.Matcher
	folders sdk.Effects
	// fixed are the anchored patterns made absolute, and links lead from those to where the files really are.
	fixed []string
	links []disk.Alias
}

// NewHidden takes patterns as in [sdk.Description], and the real paths of the folders that they speak of.
func NewHidden(patterns []string, home, workspace string) (*Hidden, error) {
	matcher, err := sdk.NewMatcher(patterns...)
	h := &Hidden{matcher: matcher, folders: sdk.Effects{Home: home, Workspace: workspace}}
	view := disk.View{Disk: disk.Local{}}
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern, "~/") && !strings.HasPrefix(pattern, "/") || strings.Contains(strings.TrimSuffix(pattern, "/**"), "**") {
			h.Loose = true
			continue
		}
		for _, name := range sdk.LinkNames(pattern) {
			anchor, rest, _ := strings.Cut(name, "/")
			base := map[string]string{"~": home, "": "/"}[anchor]
			if first, _, _ := strings.Cut(rest, "/"); !strings.ContainsAny(first, "*?[") && view.Kind(disk.Child(base, first)) == disk.Missing {
				continue
			}
			h.fixed, h.links = append(h.fixed, disk.Child(base, rest)), append(h.links, view.Aliases(base, rest)...)
		}
	}
	// A link back to the home folder would hide everything, and one to /dev/null is how a history is switched off.
	h.links = slices.DeleteFunc(h.links, func(link disk.Alias) bool { return disk.Within(home, link.Target) || disk.Within(link.Target, "/dev") })
	return h, err
}

// Names returns a real path, and the hidden paths that lead to it.
func (h *Hidden) Names(real string) []string {
	names := []string{real}
	for _, link := range h.links {
		if disk.Within(real, link.Target) {
			names = append(names, link.Name+real[len(link.Target):])
		}
	}
	return names
}

// Has reports whether a real path is hidden.
func (h *Hidden) Has(real string) bool { return h.matches(real, false) }

// Near reports whether a real path is hidden, or could come to hold something that is.
func (h *Hidden) Near(real string) bool { return h.matches(real, true) }

func (h *Hidden) matches(real string, parents bool) bool {
	return len(h.matcher.AppendHits(nil, &h.folders, real, parents)) > 0 || slices.ContainsFunc(h.links, func(link disk.Alias) bool {
		return disk.Within(real, link.Target) || parents && disk.Within(link.Target, real)
	})
}

// split returns the folders that hold, or could come to hold, something hidden at a fixed place.
func (h *Hidden) split() map[string]bool {
	folders := map[string]bool{}
	addParents := func(name string) {
		for name != "/" {
			name = disk.Parent(name)
			folders[name] = true
		}
	}
	addParents(h.folders.Home + "/.")
	for _, link := range h.links {
		addParents(link.Target)
	}
	for _, name := range h.fixed {
		addParents(name)
		for name = disk.Parent(name); strings.ContainsAny(name, "*?["); name = disk.Parent(name) {
			found, _ := filepath.Glob(name)
			for _, folder := range found {
				folders[folder] = true
			}
		}
	}
	return folders
}
