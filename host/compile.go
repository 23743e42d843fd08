package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
)

// compiled is a module's native code. Each has a compilation cache object of its own, since one
// that is shared keeps the code of every module that it has seen.
type compiled struct {
	plugin *extism.CompiledPlugin
	code   wazero.CompilationCache
}

// compile uses the disk cache if it can, and never fails because of it.
func compile(ctx context.Context, metered []byte, limits Limits, disk cache) (*compiled, error) {
	entry, ok := disk.open(metered)
	if !ok {
		return compileWith(ctx, metered, limits, wazero.NewCompilationCache())
	}
	c, cacheErr := compileWith(ctx, metered, limits, entry.code)
	if cacheErr == nil {
		entry.commit()
		return c, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entry.discard()
	c, err := compileWith(ctx, metered, limits, wazero.NewCompilationCache())
	if err == nil {
		disk.report(cacheErr)
	}
	return c, err
}

func compileWith(ctx context.Context, metered []byte, limits Limits, code wazero.CompilationCache) (_ *compiled, err error) {
	defer func() {
		// A module that trips the compiler must not take down the rules in force.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = cmp.Or(ctx.Err(), fmt.Errorf("the module does not compile: %s", firstLine(err.Error())))
			err = errors.Join(err, code.Close(ctx))
		}
	}()
	config := extism.PluginConfig{
		EnableWasi:    true,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCompilationCache(code).WithMemoryLimitPages(limits.memoryPages()),
	}
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: metered}}}
	plugin, err := extism.NewCompiledPlugin(noteModules(ctx), manifest, config, hostFunctions())
	if err != nil {
		return nil, err
	}
	return &compiled{plugin, code}, nil
}

func (c *compiled) close() error {
	return errors.Join(c.plugin.Close(context.Background()), c.code.Close(context.Background()))
}
