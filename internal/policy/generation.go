// Package policy turns the state folder into the rules in force.
//
// A [Generation] is one config with one set of plugins, and never changes. A [Store] replaces it
// when the folder changes, and falls back on the last good version of any file that is broken.
package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/overlay"
	"github.com/elfhost/elfhost/internal/policy/project"
)

// Options says where the policy comes from.
type Options struct {
	state.Place
	Logger hclog.Logger
	// Audit receives the guardian's reviews and a Store's changes. Without it a generation is the
	// firewall alone: it reads no secret, and has no guardian.
	Audit audit.Sink
	// Replies says to load the built-in reply parser.
	Replies bool
	// Release, unless nil, takes the place of the fleet's release that is stored in the same state.
	Release *overlay.Release

	onProject func(*project.File)
	system    *system
}

// Generation is everything that one call is judged by.
type Generation struct {
	*judge.Rules
	Guardian *guardian.Guardian
	// Problems lists the files that are not in force as they stand.
	Problems []Problem
	// System is the system folder, if one is in force, and Releases lists the fleet's releases in force.
	System   string
	Releases []release.Info
	// Ignored lists the settings and plugins that those override.
	Ignored []string

	options Options
	// floor is the system folder's contents, or nil.
	floor *overlay.Overlay
}

// Problem is a file that could not be put in force.
type Problem struct {
	File string `json:"file"`
	// Digest identifies the refused module, if it could be read.
	Digest string `json:"digest,omitempty"`
	Cause  string `json:"cause"`
	// LastGood says that an earlier version of the file is in force instead.
	LastGood bool `json:"kept,omitempty"`
}

func (p Problem) Error() string {
	if p.LastGood {
		return p.File + ": " + p.Cause + " (its last good version stays in force)"
	}
	return p.File + ": " + p.Cause
}

// Load reads the policy once, changing nothing but the compilation cache. See [Generation.Err].
func Load(ctx context.Context, options Options) (*Generation, error) {
	history, err := readHistory(options.Dir)
	if err != nil {
		return nil, err
	}
	return newBuilder(options, history, nil).build(ctx)
}

// Err reports the generation's problems as one error.
func (g *Generation) Err() (err error) {
	for _, problem := range g.Problems {
		file := problem.File
		if file != g.System {
			file = g.Loader.Dir.Join(file)
		}
		err = errors.Join(err, fmt.Errorf("%s: %s", file, problem.Cause))
	}
	return err
}

// Module reads the module of the plugin with this name. It returns nil if there is no such plugin.
func (g *Generation) Module(name string) ([]byte, error) {
	switch plugin := cmp.Or(g.Plugins.Find(name, false), g.Plugins.Find(name, true)); {
	case plugin == nil:
		return nil, nil
	case plugin.File != "":
		return readModule(g.Loader.Dir.Join(plugin.File))
	case plugin.Overlay == config.SystemOwner.Name:
		return g.floor.Modules[slices.IndexFunc(g.floor.Modules, func(wasm []byte) bool { return host.Digest(wasm) == plugin.Digest() })], nil
	case plugin.Overlay != "":
		return overlay.Archive(g.Loader.Dir).Module(plugin.Digest())
	}
	return judge.Builtin(name), nil
}

// CheckOverlay loads an overlay as a machine with no settings of its own would, runs its modules'
// cases, and identifies its plugins in the order of the modules.
func CheckOverlay(ctx context.Context, options Options, o overlay.Overlay) ([]judge.PluginInfo, error) {
	floor, err := o.Parse(options.Place, false)
	if err != nil {
		return nil, err
	}
	b := newBuilder(options, nil, nil)
	floors := []config.Floor{floor}
	rules := &judge.Rules{Loader: b.loader, Config: new(config.Config).Under(floors...)}
	defer func() { _ = rules.Close() }()
	added, err := o.Load(ctx, rules, rules.Config, floors)
	if err != nil {
		return nil, err
	}
	for _, plugin := range added {
		o.Titles = append(o.Titles, plugin.Name+" "+plugin.Description().Version)
	}
	return added.Info(), cmp.Or(b.finish(ctx, rules), misspeltRules(floor.Settings, rules.Plugins), o.RunCases(ctx, b.loader))
}

// ReadConfig reads config.toml with its secrets, and loads no plugin.
func ReadConfig(options Options) (*config.Config, error) {
	var c *config.Config
	text, err := readConfig(options.Dir)
	if err == nil {
		c, err = config.Parse(text, config.Options{Dir: options.Dir, Home: options.Home, Secrets: true})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Dir.Config(), err)
	}
	return c, nil
}
