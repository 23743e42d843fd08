package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/daemon/state/hooked"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// builder makes one generation from the state folder.
type builder struct {
	Options
	loader  judge.Loader
	history *history
	// previous shares whatever has not changed. It may be nil.
	previous *Generation
	// modules holds the bytes of the modules that were loaded from files, by digest, for the history.
	modules map[string][]byte
	// mayEmpty lets a missing or empty config.toml take the place of one with settings.
	mayEmpty bool
	// floor is the system folder's contents, or nil.
	floor *overlay.Overlay
}

func newBuilder(options Options, history *history, previous *Generation) *builder {
	loader := judge.Loader{Place: options.Place, Logger: cmp.Or(options.Logger, hclog.NewNullLogger()), OnProject: options.onProject}
	b := &builder{Options: options, loader: loader, history: history, previous: previous, modules: map[string][]byte{}}
	if previous != nil {
		b.loader, b.floor = previous.Loader, previous.floor
	}
	return b
}

// releaseError is a fleet's release that does not load, for which config.toml is not to blame.
type releaseError struct{ error }

// underLocalFiles makes a generation under config.toml, or else under its last good version.
func (b *builder) underLocalFiles(ctx context.Context) (*Generation, error) {
	g, err := b.underConfigFile(ctx)
	if err == nil || errors.As(err, new(systemError)) {
		return g, err
	}
	problem := Problem{File: configFile, Cause: err.Error(), LastGood: true}
	if b.history.exists() {
		if g, err = b.under(ctx, []byte(b.history.Config)); err == nil {
			g.Problems = append(g.Problems, problem)
			return g, nil
		}
	}
	if errors.As(err, new(releaseError)) || errors.As(err, new(systemError)) {
		return nil, err
	}
	return nil, fmt.Errorf("%s: %s", b.Dir.Config(), problem.Cause)
}

func (b *builder) underConfigFile(ctx context.Context) (*Generation, error) {
	text, err := readConfig(b.Dir)
	if err != nil {
		return nil, err
	}
	if b.history.vanished(text) && !b.mayEmpty {
		return nil, errConfigVanished
	}
	return b.underChecked(ctx, text)
}

// underChecked is under for a config that has not been in force yet.
func (b *builder) underChecked(ctx context.Context, text []byte) (*Generation, error) {
	g, err := b.under(ctx, text)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(misspeltRules(g.Config, g.Plugins), misspeltPlugins(g.Config, g.Plugins)); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (b *builder) under(ctx context.Context, configText []byte) (*Generation, error) {
	c, err := config.Parse(configText, config.Options{Dir: b.Dir, Home: b.Home, Secrets: b.Audit != nil})
	if err != nil {
		return nil, err
	}
	if b.loader.Hooked, err = hooked.Files(b.Dir); err != nil {
		return nil, err
	}
	g := &Generation{Rules: &judge.Rules{Loader: b.loader, Config: c}, options: b.Options, floor: b.floor}
	for _, step := range []func(context.Context, *Generation) error{b.addFloors, b.addGuardian, b.addFolders, b.prepare} {
		if err := step(ctx, g); err != nil {
			return nil, errors.Join(err, g.Close())
		}
	}
	g.Ignored = append(g.Ignored, overlay.Ignored(g.Rules)...)
	for _, warning := range g.Config.Warnings {
		g.Ignored = append(g.Ignored, warning.Error())
	}
	return g, nil
}

// addGuardian keeps the one in force, with its cache and counts, unless its settings changed.
func (b *builder) addGuardian(_ context.Context, g *Generation) (err error) {
	if b.previous != nil && reflect.DeepEqual(b.previous.Config.Guardian, g.Config.Guardian) {
		g.Guardian = b.previous.Guardian
	} else if b.Audit != nil {
		settings := g.Config.Guardian.Settings
		settings.Audit, settings.Logger = b.Audit, b.loader.Logger
		if g.Guardian, err = guardian.New(settings); err != nil {
			return g.Config.Errorf("guardian", "%v", err)
		}
	}
	return nil
}

// addFloors lays the system folder and the fleet's releases over the local config. Their plugins come before any local one.
func (b *builder) addFloors(ctx context.Context, g *Generation) error {
	var system []config.Floor
	if b.floor != nil {
		floor, err := b.floor.Parse(b.Place, b.Audit != nil)
		if err != nil {
			return systemError{err}
		}
		system, g.System = []config.Floor{floor}, string(b.floor.System)
	}
	local := g.Config
	for _, shadow := range []bool{false, true} {
		r, floors, err := b.withRelease(system, shadow)
		if err != nil {
			return err
		}
		// A plugin that replaces the built-in rules needs every floor's patterns, so all are read before any is loaded.
		under := local.Under(floors...)
		if b.floor != nil && !shadow {
			if _, err := b.floor.Load(ctx, g.Rules, under, floors[:1]); err != nil {
				return systemError{err}
			}
			system = floors[:1]
		}
		if r != nil {
			if err := r.Load(ctx, g.Rules, under, floors); err != nil {
				return blameRelease(r, err)
			}
			g.Releases = append(g.Releases, r.Signed.Info())
		}
		if !shadow {
			g.Config = local.Under(floors...)
		}
	}
	return nil
}

// withRelease returns the enforced or the shadow release, if there is one, and adds its floor to a copy of those above it.
func (b *builder) withRelease(above []config.Floor, shadow bool) (r *overlay.Release, floors []config.Floor, err error) {
	if r = b.Release; r == nil || r.Shadow != shadow {
		if r, err = overlay.ReadRelease(b.Dir, shadow); err != nil {
			return nil, nil, releaseError{err}
		} else if r == nil {
			return nil, above, nil
		}
	}
	floor, err := r.Parse(b.Place, b.Audit != nil)
	if err != nil {
		return nil, nil, blameRelease(r, err)
	}
	return r, append(slices.Clone(above), floor), nil
}

func blameRelease(r *overlay.Release, cause error) error {
	return releaseError{fmt.Errorf("the fleet's release %d does not load: %w", r.Signed.Sequence, cause)}
}

// prepare makes a generation that has all its modules ready to judge.
func (b *builder) prepare(ctx context.Context, g *Generation) error {
	if b.floor == nil {
		return b.finish(ctx, g.Rules)
	}
	// Otherwise --home and --temp would move the paths that the floor protects.
	g.AlsoAt = b.systemFolder().accountPlace(b.Place)
	if err := b.finish(ctx, g.Rules); err != nil {
		return err
	}
	// The last good version is not checked again, since a later elfhost may have fewer rules.
	if last := b.history.System; last == nil || last.Config != b.floor.Settings {
		return checkSystemGrades(g.Rules)
	}
	return nil
}

// finish puts first each built-in plugin that no module has replaced, and prepares the rules.
func (b *builder) finish(ctx context.Context, rules *judge.Rules) error {
	for _, name := range []string{judge.ReplyParser, judge.FirewallRules} {
		if rules.Plugins.Find(name, false) != nil || (name == judge.ReplyParser && !b.Replies) {
			continue
		}
		plugin, err := b.loader.Load(ctx, rules.Config, judge.Builtin(name))
		if err != nil {
			return fmt.Errorf("the built-in plugin %s does not load: %w", name, err)
		}
		rules.Plugins = slices.Insert(rules.Plugins, 0, plugin)
	}
	for _, warning := range rules.Config.Warnings {
		b.loader.Logger.Warn(warning.Error())
	}
	return rules.Prepare()
}

// misspeltRules reports graded IDs that are half right. Any other may belong to a plugin that
// declares no rules or is not installed yet.
func misspeltRules(c *config.Config, plugins judge.Plugins) (err error) {
	deny, denyWrite := config.ProjectRules()
	declared := []string{deny.ID, denyWrite.ID}
	for _, set := range c.RuleSets {
		for _, rule := range set.Rules {
			declared = append(declared, rule.ID)
		}
	}
	for _, plugin := range plugins {
		for _, rule := range plugin.Description().Rules {
			declared = append(declared, rule.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Grades)) {
		family, name, _ := strings.Cut(strings.ToLower(id), ".")
		alike := func(known string) bool {
			return strings.HasPrefix(known, family+".") || strings.HasSuffix(known, "."+name)
		}
		if !slices.Contains(declared, id) && slices.ContainsFunc(declared, alike) {
			err = errors.Join(err, c.Errorf("rules."+id, "no plugin declares this rule; `elfhost rules` lists them"))
		}
	}
	return err
}

// misspeltPlugins reports settings that miss their plugin by letter case alone.
func misspeltPlugins(c *config.Config, plugins judge.Plugins) error {
	for _, plugin := range plugins {
		_, configured := c.Plugins[plugin.Name]
		for name := range c.Plugins {
			if !configured && strings.EqualFold(name, plugin.Name) {
				return c.Errorf("plugins."+name, "the plugin's name is spelled %q", plugin.Name)
			}
		}
	}
	return nil
}
