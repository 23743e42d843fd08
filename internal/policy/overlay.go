package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ReleaseInfo identifies a fleet's release that is in force.
type ReleaseInfo struct {
	Sequence uint64 `json:"sequence"`
	release.Audience
	Digest string `json:"digest"`
	Signer string `json:"signer"`
}

// overruled is a local module whose name a fleet's release has taken.
type overruled struct{ plugin string }

func (o overruled) Error() string {
	return "the plugin " + o.plugin + " is the fleet's; only `elfhost fleet publish` and `fleet rollback` change it"
}

// addReleases lays the releases held over the local config, and admits their plugins before any local one.
func (b *builder) addReleases(ctx context.Context, g *Generation) error {
	local := g.Config
	for _, shadow := range []bool{false, true} {
		r, err := b.held(shadow)
		if err != nil {
			return err
		} else if r == nil {
			continue
		}
		if err := b.addRelease(ctx, g, local, r); err != nil {
			return releaseFault{r, err}
		}
		g.Releases = append(g.Releases, ReleaseInfo{r.Sequence, r.Audience, release.BlobOf(r.Text).Digest, r.Signer()})
	}
	return nil
}

// held returns the release on offer in this state, or else the one in the state folder.
func (b *builder) held(shadow bool) (*heldRelease, error) {
	if b.offered != nil && b.offered.Shadow == shadow {
		return b.offered, nil
	}
	return readHeld(b.Dir, shadow)
}

// releaseFault is a release that does not load, for which config.toml is not to blame.
type releaseFault struct {
	release *heldRelease
	cause   error
}

func (f releaseFault) Error() string {
	return fmt.Sprintf("the fleet's release %d does not load: %v", f.release.Sequence, f.cause)
}

// over returns the local config as it applies under the release.
func (r *heldRelease) over(local *config.Config, place state.Place) (*config.Config, error) {
	rules, err := config.ParseRules(r.Settings, config.Options{Dir: place.Dir, Home: place.Home})
	if err != nil {
		return nil, fmt.Errorf("its settings: %w", err)
	}
	var names []string
	for _, plugin := range r.Plugins {
		names = append(names, plugin.Name)
	}
	return local.Under(rules, names), nil
}

func (b *builder) addRelease(ctx context.Context, g *Generation, local *config.Config, r *heldRelease) error {
	under, err := r.over(local, b.Place)
	if err != nil {
		return err
	}
	// The release's signature covers its modules' digests, and stands in for [trust] and the version floor.
	trusting := *under
	trusting.Trust, trusting.Overlay = config.Trust{}, nil
	part := &Generation{Config: &trusting}
	err = b.admitRelease(ctx, part, r)
	for _, p := range part.Plugins {
		if p.File, p.Signer, p.Release = "", r.Signer(), r.Sequence; r.Shadow {
			p.tried = under
		}
	}
	if g.Plugins = append(g.Plugins, part.Plugins...); !r.Shadow {
		g.Config = under
	}
	return err
}

func (b *builder) admitRelease(ctx context.Context, part *Generation, r *heldRelease) error {
	file := path.Join(enforcedFolder, "release")
	if r.Shadow {
		file = path.Join(shadowFolder, "release")
	}
	for i, listed := range r.Plugins {
		wasm, err := r.module(b.Dir, listed.Blob)
		if err == nil {
			err = b.admit(ctx, part, file, wasm)
		}
		if err == nil {
			part.Plugins[i].File = "the release"
			err = part.Plugins[i].isAsListed(listed)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", listed.Name, listed.Version, err)
		}
	}
	if r.Shadow && r.Settings != "" && part.find(FirewallRules, true) == nil {
		// Settings are tried on a second copy of the built-in rules.
		return b.admit(ctx, part, file, builtin.FirewallRules)
	}
	return nil
}

func (p *Plugin) isAsListed(listed release.Plugin) error {
	switch is := p.Description(); {
	case is.Name != listed.Name || is.Version != listed.Version:
		return fmt.Errorf("the module calls itself %s %s", is.Name, is.Version)
	case p.Shadow && is.Kind != sdk.KindFirewall:
		return fmt.Errorf("it is a %s; only a firewall plugin can run in shadow", is.Kind)
	}
	return nil
}

// localPatterns names a second copy of the built-in rules. No module can have this name.
const localPatterns = FirewallRules + "/local"

// addLocalPatterns holds a node's own deny and deny_write where the release cannot lift them: in a
// copy of the built-in rules that the release neither configures nor grades.
func (b *builder) addLocalPatterns(ctx context.Context, g *Generation) error {
	if g.Config.Overlay == nil {
		return nil
	}
	own, lifted := g.Config.Overlay.LiftedPatterns()
	if !lifted {
		return nil
	}
	plugin, err := b.load(ctx, &config.Config{Firewall: own}, builtin.FirewallRules)
	if err != nil {
		return fmt.Errorf("the built-in plugin %s does not load: %w", localPatterns, err)
	}
	plugin.Name, g.Plugins = localPatterns, append(g.Plugins, plugin)
	return nil
}

// speaksFor reports whether the plugin's findings under this rule count.
func (p *Plugin) speaksFor(rule string) bool {
	return p.Name != localPatterns || slices.Contains(config.PatternRules(), rule)
}

// yieldsToFleet refuses a local plugin that would take the place of a fleet's.
func (g *Generation) yieldsToFleet(name string, shadow bool) error {
	if twin := g.find(name, shadow); (twin != nil && twin.Release > 0) || (!shadow && g.Config.Governs(name)) {
		return overruled{name}
	}
	return nil
}

// noteIgnored lists the local settings that would loosen the fleet's rules.
func (g *Generation) noteIgnored() {
	if g.Config.Overlay == nil {
		return
	}
	keys := g.Config.Overlay.Ignored()
	for _, id := range slices.Sorted(maps.Keys(g.Config.Grades)) {
		if g.overrulesGrade(id) {
			keys = append(keys, "rules."+id)
		}
	}
	for _, key := range keys {
		g.Ignored = append(g.Ignored, configFile+": "+g.Config.Errorf(key, "a node cannot loosen its fleet's rules").Error())
	}
}

// overrulesGrade takes a rule that no plugin declares for the fleet's, and for a deny.
func (g *Generation) overrulesGrade(id string) bool {
	plugin, found := FirewallRules, sdk.Deny
	for _, p := range g.firewalls {
		if at := slices.IndexFunc(p.Description().Rules, func(r sdk.Rule) bool { return r.ID == id }); at >= 0 && p.Name != localPatterns {
			plugin, found = p.Name, p.Description().Rules[at].Verdict
		}
	}
	verdict, _ := g.Config.Grade(plugin, id, found)
	return verdict != g.Config.Grades[id]
}

func isOverruled(err error) bool {
	_, is := errors.AsType[overruled](err)
	return is
}
