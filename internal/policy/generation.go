// Package policy turns the state folder into the rules in force, and judges calls by them.
//
// A [Generation] is one config with one set of plugins, and never changes. A [Store] replaces it
// when the folder changes, and keeps the last good version of every file.
package policy

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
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
}

func (o Options) firewallOnly() bool { return o.Audit == nil }

// Generation is everything that one call is judged by.
type Generation struct {
	Config   *config.Config
	Guardian *guardian.Guardian
	// Plugins holds the built-in plugins first, and the shadow ones too.
	Plugins []*Plugin
	// Problems lists the files that are not in force as they stand.
	Problems []Problem
	// Releases lists the fleet's releases in force, and Ignored the local settings and plugins that they override.
	Releases []ReleaseInfo
	Ignored  []string

	options   Options
	analyser  *effects.Analyser
	firewalls []*Plugin
	digests   map[string]string
	watch     string
}

// Plugin is a loaded module and where it came from.
type Plugin struct {
	*host.Plugin
	Name string
	// File is the module's path from the state folder, with forward slashes. A built-in has none, nor has a fleet's.
	File string
	// Shadow says that the plugin's verdicts are recorded and not enforced.
	Shadow bool
	// Signer is the ID of the trusted key that signed the module, if one did.
	Signer string
	// Release numbers the fleet's release that brought the plugin, if one did.
	Release uint64

	settings map[string]string
	// tried, unless nil, grades the plugin's findings: it is the config under a shadow release.
	tried *config.Config
}

// Problem is a file that could not be put in force.
type Problem struct {
	File string `json:"file"`
	// Digest identifies the refused module, if it could be read.
	Digest string `json:"digest,omitempty"`
	Cause  string `json:"cause"`
	// Kept says that an earlier version of the file is in force instead.
	Kept bool `json:"kept,omitempty"`
}

func (p Problem) Error() string {
	if p.Kept {
		return p.File + ": " + p.Cause + " (its last good version stays in force)"
	}
	return p.File + ": " + p.Cause
}

// Load reads the policy once, changing nothing but the compilation cache. See [Generation.Err].
func Load(ctx context.Context, options Options) (*Generation, error) {
	kept, err := readKept(options.Dir)
	if err != nil {
		return nil, err
	}
	return newBuilder(options, kept, nil).build(ctx)
}

// Err reports the generation's problems as one error.
func (g *Generation) Err() error {
	var all []error
	for _, problem := range g.Problems {
		all = append(all, fmt.Errorf("%s: %s", g.options.Dir.Join(problem.File), problem.Cause))
	}
	return errors.Join(all...)
}

// Close lets go of the plugins.
func (g *Generation) Close() error {
	var all []error
	for _, plugin := range g.Plugins {
		all = append(all, plugin.Close())
	}
	return errors.Join(all...)
}

// seal works out what follows from the config and the enforced plugins.
func (g *Generation) seal() (err error) {
	options := effects.Options{
		Home: g.options.Home, Temp: g.options.Temp, Roots: g.Config.Firewall.Roots, Tools: map[string]effects.Tool{},
	}
	for _, row := range g.Config.Programs {
		options.Programs = append(options.Programs, sdk.Program(row))
	}
	for name, tool := range g.Config.Tools {
		options.Tools[name] = effects.Tool{
			Reads: tool.Reads, Writes: tool.Writes, Deletes: tool.Deletes, Lists: tool.Lists, Commands: tool.Commands,
		}
	}
	g.firewalls, g.digests = g.enforced(sdk.KindFirewall), map[string]string{}
	for _, plugin := range g.firewalls {
		g.digests[plugin.Name] = plugin.Digest()
		options.Watch = append(options.Watch, plugin.Description().Watch...)
		options.Links = append(options.Links, plugin.Description().Links...)
		options.Programs = append(options.Programs, plugin.Description().Programs...)
	}
	g.watch = watchHash(options.Watch)
	g.analyser, err = effects.New(options)
	return err
}

func (g *Generation) enforced(kind sdk.Kind) []*Plugin {
	var plugins []*Plugin
	for _, plugin := range g.Plugins {
		if !plugin.Shadow && plugin.Description().Kind == kind {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

func watchHash(names []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(slices.Sorted(slices.Values(names)))))
	return fmt.Sprintf("%x", sum[:6])
}
