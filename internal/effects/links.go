package effects

import (
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elfhost/elfhost/internal/effects/disk"
)

const (
	// linksLifetime is how long a link made below the top of the home folder or workspace can go unseen.
	linksLifetime = time.Second
	// clockStep is the coarsest step of a folder's time of change. Two changes within one look alike.
	clockStep = 20 * time.Millisecond
	// maxWorkspaces bounds the workspaces whose links are remembered.
	maxWorkspaces = 64
)

// protectedLinks finds where the paths that rules protect lead. Looking takes longer than
// judging a call does, so an answer serves until it is old or a top folder changes.
type protectedLinks struct {
	patterns []string
	recent   *lru.Cache[string, foundLinks]
}

type foundLinks struct {
	aliases []disk.Alias
	at      time.Time
	changed int64
}

func newProtectedLinks(patterns []string) (*protectedLinks, error) {
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern, "~/") && !strings.HasPrefix(pattern, "./") && !disk.IsAbs(pattern) {
			return nil, fmt.Errorf(`the link %q must start with "~/", "./" or "/"`, pattern)
		}
	}
	recent, err := lru.New[string, foundLinks](maxWorkspaces)
	return &protectedLinks{slices.Compact(slices.Sorted(slices.Values(patterns))), recent}, err
}

func (l *protectedLinks) find(call *disk.View, home, workspace string) []disk.Alias {
	now, changed := time.Now(), max(call.Modified(home), call.Modified(workspace))
	if found, ok := l.recent.Get(workspace); ok && found.changed == changed && now.Sub(found.at) < linksLifetime {
		return found.aliases
	}
	found, view := foundLinks{at: now, changed: changed}, disk.View{Disk: call.Disk}
	for _, pattern := range l.patterns {
		anchor, rest, _ := strings.Cut(pattern, "/")
		switch {
		case anchor == "~":
			found.aliases = append(found.aliases, view.Aliases(home, rest)...)
		case anchor != ".":
			found.aliases = append(found.aliases, view.Aliases(anchor+"/", rest)...)
		case workspace != "":
			found.aliases = append(found.aliases, view.Aliases(workspace, rest)...)
		}
	}
	// A protected folder may hold a link back to the home folder, which would otherwise put all of that off limits.
	realHome, _, _ := view.Resolve(home, true)
	found.aliases = slices.DeleteFunc(found.aliases, func(alias disk.Alias) bool { return disk.Within(realHome, alias.Target) })
	if now.Sub(time.Unix(0, changed)).Abs() > clockStep {
		l.recent.Add(workspace, found)
	}
	return found.aliases
}
