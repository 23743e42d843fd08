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
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state/hooked"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// builder makes one generation from the state folder.
type builder struct {
	Options
	kept *kept
	// previous shares whatever has not changed. It may be nil.
	previous *Generation
	// modules holds the bytes of what was admitted from files, by digest, for keeping.
	modules map[string][]byte
	// offered, unless nil, is tried in place of the fleet's release in the state folder.
	offered *heldRelease
	// hooked lists the agents' settings files that hold the hook.
	hooked []string
	// mayEmpty lets a missing or empty config.toml take the place of one with settings.
	mayEmpty bool
}

func newBuilder(options Options, kept *kept, previous *Generation) *builder {
	options.Logger = cmp.Or(options.Logger, hclog.NewNullLogger())
	return &builder{Options: options, kept: kept, previous: previous, modules: map[string][]byte{}}
}

// build puts config.toml in force, or else its last good version.
func (b *builder) build(ctx context.Context) (*Generation, error) {
	g, err := b.underConfigFile(ctx)
	if err == nil {
		return g, nil
	}
	problem := Problem{File: configFile, Cause: err.Error(), Kept: true}
	if b.kept.exists() {
		if g, err = b.under(ctx, []byte(b.kept.Config)); err == nil {
			g.Problems = append(g.Problems, problem)
			return g, nil
		}
	}
	if _, ofFleet := errors.AsType[releaseFault](err); ofFleet {
		return nil, err
	}
	return nil, fmt.Errorf("%s: %s", b.Dir.Config(), problem.Cause)
}

func (b *builder) underConfigFile(ctx context.Context) (*Generation, error) {
	text, err := readConfig(b.Dir)
	if err != nil {
		return nil, err
	}
	if b.kept.vanished(text) && !b.mayEmpty {
		return nil, errConfigVanished
	}
	g, err := b.under(ctx, text)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(g.misspeltRules(g.Config), g.misspeltPlugins(g.Config)); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (b *builder) under(ctx context.Context, configText []byte) (_ *Generation, err error) {
	g := &Generation{options: b.Options}
	g.Config, err = config.Parse(configText, config.Options{Dir: b.Dir, Home: b.Home, Secrets: !b.firewallOnly()})
	if err != nil {
		return nil, err
	}
	if b.hooked, err = hooked.Files(b.Dir); err != nil {
		return nil, err
	}
	if g.Guardian, err = b.guardian(g.Config); err != nil {
		return nil, g.Config.Errorf("guardian", "%v", err)
	}
	if err = b.addReleases(ctx, g); err == nil {
		err = b.addFolders(ctx, g)
	}
	if err == nil {
		err = b.addBuiltins(ctx, g)
	}
	if err == nil {
		err = b.addLocalPatterns(ctx, g)
	}
	if err == nil {
		err = g.seal()
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	g.noteIgnored()
	return g, nil
}

// guardian keeps the one in force, with its cache and counts, unless its settings changed.
func (b *builder) guardian(c *config.Config) (*guardian.Guardian, error) {
	if b.previous != nil && reflect.DeepEqual(b.previous.Config.Guardian, c.Guardian) {
		return b.previous.Guardian, nil
	}
	if b.firewallOnly() {
		return nil, nil
	}
	settings := c.Guardian.Settings
	settings.Audit, settings.Logger = b.Audit, b.Logger
	return guardian.New(settings)
}

func (b *builder) addFolders(ctx context.Context, g *Generation) error {
	files, err := moduleFiles(b.Dir)
	if err != nil {
		return err
	}
	// Of two files with one plugin's name, the one that was in force stays so.
	known := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return b.kept.Files[file].Digest == "" })
	added := slices.DeleteFunc(files, func(file string) bool { return slices.Contains(known, file) })
	for _, file := range append(known, added...) {
		if err := b.addFile(ctx, g, file); err != nil {
			return err
		}
	}
	slices.SortStableFunc(g.Plugins, func(a, b *Plugin) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// addFile puts a module in force, or else its last good version. If that no longer loads either,
// or a new config refuses it, the config is at fault: going on would drop rules that were in force.
func (b *builder) addFile(ctx context.Context, g *Generation, file string) error {
	problem := Problem{File: file}
	wasm, err := readModule(b.Dir.Join(file))
	if err == nil {
		if err = b.admit(ctx, g, file, wasm); err == nil {
			return nil
		}
		if isOverruled(err) {
			g.Ignored = append(g.Ignored, file+": "+err.Error())
			return nil
		}
		problem.Digest = host.Digest(wasm)
	}
	problem.Cause = err.Error()
	if last, ok := b.kept.Files[file]; ok {
		if wasm, err = b.kept.module(last.Digest); err == nil {
			err = b.admit(ctx, g, file, wasm)
		}
		switch _, refused := errors.AsType[refusal](err); {
		case refused && !last.Shadow && string(g.Config.Text) != b.kept.Config:
			return fmt.Errorf("it would take the plugin %[1]s out of force (%[2]w); if that is meant, run `elfhost plugin remove %[1]s`", last.Name, err)
		case err != nil && !refused && !isOverruled(err):
			return fmt.Errorf("the plugin %s no longer loads: %w", last.Name, err)
		}
		problem.Kept = err == nil
	}
	g.Problems = append(g.Problems, problem)
	return nil
}

// misspeltRules reports graded IDs that are half right. Any other may belong to a plugin that
// declares no rules or is not installed yet.
func (g *Generation) misspeltRules(c *config.Config) error {
	var faults []error
	declared := g.declaredRules()
	for _, id := range slices.Sorted(maps.Keys(c.Grades)) {
		family, name, _ := strings.Cut(strings.ToLower(id), ".")
		alike := func(known string) bool {
			return strings.HasPrefix(known, family+".") || strings.HasSuffix(known, "."+name)
		}
		if !slices.Contains(declared, id) && slices.ContainsFunc(declared, alike) {
			faults = append(faults, c.Errorf("rules."+id, "no plugin declares this rule; `elfhost rules` lists them"))
		}
	}
	return errors.Join(faults...)
}

// misspeltPlugins reports settings that miss their plugin by letter case alone.
func (g *Generation) misspeltPlugins(c *config.Config) error {
	for _, plugin := range g.Plugins {
		if _, configured := c.Plugins[plugin.Name]; configured {
			continue
		}
		for name := range c.Plugins {
			if strings.EqualFold(name, plugin.Name) {
				return c.Errorf("plugins."+name, "the plugin's name is spelled %q", plugin.Name)
			}
		}
	}
	return nil
}

func (g *Generation) declaredRules() []string {
	var ids []string
	for _, plugin := range g.Plugins {
		for _, rule := range plugin.Description().Rules {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
