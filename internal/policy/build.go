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
}

func newBuilder(options Options, history *history, previous *Generation) *builder {
	loader := judge.Loader{Place: options.Place, Logger: cmp.Or(options.Logger, hclog.NewNullLogger()), OnProject: options.onProject}
	if previous != nil {
		loader = previous.Loader
	}
	return &builder{Options: options, loader: loader, history: history, previous: previous, modules: map[string][]byte{}}
}

// releaseError is a fleet's release that does not load, for which config.toml is not to blame.
type releaseError struct{ error }

// build makes a generation under config.toml, or else under its last good version.
func (b *builder) build(ctx context.Context) (*Generation, error) {
	g, err := b.underConfigFile(ctx)
	if err == nil {
		return g, nil
	}
	problem := Problem{File: configFile, Cause: err.Error(), LastGood: true}
	if b.history.exists() {
		if g, err = b.under(ctx, []byte(b.history.Config)); err == nil {
			g.Problems = append(g.Problems, problem)
			return g, nil
		}
	}
	if _, ofFleet := errors.AsType[releaseError](err); ofFleet {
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
	g := &Generation{Rules: &judge.Rules{Loader: b.loader, Config: c}, options: b.Options}
	if g.Guardian, err = b.guardian(c); err != nil {
		return nil, c.Errorf("guardian", "%v", err)
	}
	if err = b.addReleases(ctx, g); err == nil {
		err = b.addFolders(ctx, g)
	}
	if err == nil {
		err = b.finish(ctx, g.Rules)
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	for _, note := range overlay.Ignored(g.Rules) {
		g.Ignored = append(g.Ignored, configFile+": "+note.Error())
	}
	for _, warning := range g.Config.Warnings {
		g.Ignored = append(g.Ignored, warning.Error())
	}
	return g, nil
}

// guardian returns the one in force, with its cache and counts, unless its settings changed.
func (b *builder) guardian(c *config.Config) (*guardian.Guardian, error) {
	if b.previous != nil && reflect.DeepEqual(b.previous.Config.Guardian, c.Guardian) {
		return b.previous.Guardian, nil
	}
	if b.Audit == nil {
		return nil, nil
	}
	settings := c.Guardian.Settings
	settings.Audit, settings.Logger = b.Audit, b.loader.Logger
	return guardian.New(settings)
}

// addReleases lays the fleet's releases over the local config. Their plugins come before any local one.
func (b *builder) addReleases(ctx context.Context, g *Generation) (err error) {
	local := g.Config
	for _, shadow := range []bool{false, true} {
		r := b.Release
		if r == nil || r.Shadow != shadow {
			r, err = overlay.ReadRelease(b.Dir, shadow)
		}
		if err != nil {
			return releaseError{err}
		} else if r == nil {
			continue
		}
		if err := r.Apply(ctx, g.Rules, local); err != nil {
			return releaseError{fmt.Errorf("the fleet's release %d does not load: %w", r.Signed.Sequence, err)}
		}
		g.Releases = append(g.Releases, r.Signed.Info())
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
