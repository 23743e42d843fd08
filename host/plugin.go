// Package host loads, confines, pools and hot-swaps elfhost's WebAssembly plugins.
//
// A plugin is an ordinary Extism module. It gets no files, network or environment, and its memory,
// stack, output and work are bounded. A call either returns an explicit, valid answer or fails.
package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/plugin/meter"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Plugin is a loaded plugin. It is safe for concurrent use.
type Plugin struct {
	description sdk.Description
	digest      string
	imports     []string
	pool        *pool
	// references counts Load, each Retain and each call in progress.
	references references
}

var errClosed = errors.New("the plugin is closed")

// Digest returns the identity of a module: "sha256:" and the hash of its bytes in hexadecimal.
func Digest(wasm []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(wasm)) }

// Load compiles a module, asks it to describe itself, and checks that it is a valid plugin.
// The caller must close the plugin.
func Load(ctx context.Context, wasm []byte, options Options) (*Plugin, error) {
	limits, err := options.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	if options.Logger == nil {
		options.Logger = hclog.NewNullLogger()
	}
	module, metered, err := confine(wasm)
	if err != nil {
		return nil, err
	}
	build := func(ctx context.Context) (*compiled, error) {
		return compile(ctx, metered, limits, cache{options.CacheDir, options.Logger})
	}
	compiled, err := build(ctx)
	if err != nil {
		return nil, err
	}
	p := &Plugin{digest: Digest(wasm), pool: newPool(compiled, limits, options.Logger)}
	err = p.describeAndConfigure(ctx, module, options)
	// One in Go takes 20 MB while it is loaded, and most gates never parse a reply.
	if err == nil && p.description.Kind == sdk.KindReplyParser {
		err = p.pool.unload(build)
	}
	if err != nil {
		return nil, errors.Join(err, p.pool.close())
	}
	for _, imported := range module.Imports {
		p.imports = append(p.imports, imported.String())
	}
	slices.Sort(p.imports)
	p.imports = slices.Compact(p.imports)
	p.references.count.Store(1)
	return p, nil
}

// confine checks what can be checked without running a module, and meters it.
func confine(wasm []byte) (module *meter.Module, metered []byte, err error) {
	if len(wasm) > MaxModuleBytes {
		return nil, nil, fmt.Errorf("the module is too large: the limit is %d MiB", MaxModuleBytes>>20)
	}
	if module, err = meter.Parse(wasm); err != nil {
		return nil, nil, err
	}
	metered, err = module.Rewrite(meter.Config{StackBytes: maxStackBytes, TableEntries: maxTableEntries, Bind: bind})
	if err != nil {
		return nil, nil, err
	}
	return module, metered, checkExport(module, exportDescribe)
}

// describeAndConfigure learns the plugin's name, and with it its settings. Those can change its rules, so
// a new instance that has had them from its start describes the plugin again.
func (p *Plugin) describeAndConfigure(ctx context.Context, module *meter.Module, options Options) error {
	first, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if err := checkExport(module, exportFor(first.Kind)); err != nil {
		return err
	}
	p.description = first
	p.pool.logger = options.Logger.With("plugin", first.Name)
	if options.Settings != nil {
		p.pool.settings = maps.Clone(options.Settings(first.Name))
	}
	if len(p.pool.settings) == 0 {
		return nil
	}
	p.pool.dropIdle()
	if p.description, err = p.describe(ctx); err != nil {
		return fmt.Errorf("with its settings: %w", err)
	}
	if p.description.Name != first.Name || p.description.Kind != first.Kind {
		return fmt.Errorf("the plugin %s changes its name or kind when it is given its settings", first.Name)
	}
	return nil
}

func (p *Plugin) describe(ctx context.Context) (sdk.Description, error) {
	return call(ctx, p.pool, exportDescribe, nil, decodeDescription)
}

// Description returns what the plugin says of itself, given its settings. The caller must not
// change its slices.
func (p *Plugin) Description() sdk.Description { return p.description }

// Digest returns the [Digest] of the bytes that were loaded.
func (p *Plugin) Digest() string { return p.digest }

// Imports returns the host functions that the module imports, as sorted "module.name" strings.
func (p *Plugin) Imports() []string { return slices.Clone(p.imports) }

// Answer returns a firewall plugin's findings and labels for an encoded [sdk.Effects]. A trap, a spent
// budget and an invalid answer are errors, which the caller must treat as a denial.
func (p *Plugin) Answer(ctx context.Context, effectsJSON []byte) (sdk.Answer, error) {
	return ask(ctx, p, sdk.KindFirewall, effectsJSON, decodeAnswer)
}

// Check is [Plugin.Answer] for a caller that keeps no labels.
func (p *Plugin) Check(ctx context.Context, effectsJSON []byte) ([]sdk.Finding, error) {
	answer, err := p.Answer(ctx, effectsJSON)
	return answer.Findings, err
}

// ParseReply returns what a reply parser makes of a chat message. With an error it returns [sdk.ReplyNone].
func (p *Plugin) ParseReply(ctx context.Context, text string) (sdk.Reply, error) {
	input, err := encodeMessage(text)
	if err != nil {
		return sdk.ReplyNone, err
	}
	reply, err := ask(ctx, p, sdk.KindReplyParser, input, decodeReply)
	if err != nil {
		return sdk.ReplyNone, err
	}
	return reply, nil
}

// ask calls the export that plugins of one kind have, and keeps the plugin open meanwhile.
func ask[T any](ctx context.Context, p *Plugin, kind sdk.Kind, input []byte, decode func([]byte) (T, error)) (T, error) {
	var none T
	if p.description.Kind != kind {
		return none, fmt.Errorf("%s is a %s plugin, not a %s plugin", p.description.Name, p.description.Kind, kind)
	}
	if !p.references.add() {
		return none, errClosed
	}
	defer func() { _ = p.Close() }() // a failure to free the code does not change the answer
	return call(ctx, p.pool, exportFor(kind), input, decode)
}

// Retain adds an owner, who must call Close too, and returns p. A closed plugin stays closed.
func (p *Plugin) Retain() *Plugin {
	p.references.add()
	return p
}

// Close gives up one ownership. The plugin is freed once it has no owner and no call in progress.
func (p *Plugin) Close() error {
	if p.references.drop() {
		return p.pool.close()
	}
	return nil
}
