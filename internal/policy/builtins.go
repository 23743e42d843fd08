package policy

import (
	"context"
	"fmt"
	"slices"

	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// The names of the built-in plugins.
const (
	FirewallRules = config.FirewallRules
	ReplyParser   = "reply-parser"
)

func isBuiltin(name string) bool { return name == FirewallRules || name == ReplyParser }

// addBuiltins puts first each built-in plugin that no file has replaced.
func (b *builder) addBuiltins(ctx context.Context, g *Generation) error {
	if b.Replies {
		if err := b.addBuiltin(ctx, g, ReplyParser, builtin.ReplyParser); err != nil {
			return err
		}
	}
	return b.addBuiltin(ctx, g, FirewallRules, builtin.FirewallRules)
}

func (b *builder) addBuiltin(ctx context.Context, g *Generation, name string, wasm []byte) error {
	if slices.ContainsFunc(g.Plugins, func(p *Plugin) bool { return p.Name == name && !p.Shadow }) {
		return nil
	}
	plugin, err := b.load(ctx, g.Config, wasm)
	if err != nil {
		return fmt.Errorf("the built-in plugin %s does not load: %w", name, err)
	}
	g.Plugins = slices.Insert(g.Plugins, 0, plugin)
	return nil
}
