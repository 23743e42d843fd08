package host

import (
	"context"
	"io"
	"slices"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// This file holds all that relies on how Extism works inside. extism_internals_test.go fails when an
// upgrade changes that.
//
// For every call Extism looks up seven functions, and wazero gives each a new stack: 80 KB in all.
// So Extism makes an instance's first call, describe, which initialises the guest, and later calls
// reuse one handle. Extism does not give out the module that the handle comes from; a listener does.

// noteModules returns a context for compiling, under which describe tells an instance its module.
func noteModules(ctx context.Context) context.Context {
	note := func(ctx context.Context, module api.Module, _ api.FunctionDefinition, _ []uint64, _ experimental.StackIterator) {
		ctx.Value(instanceKey{}).(*instance).module = module
	}
	return experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(
		func(function api.FunctionDefinition) experimental.FunctionListener {
			if !slices.Contains(function.ExportNames(), exportDescribe) {
				return nil
			}
			return experimental.FunctionListenerFunc(note)
		}))
}

// run calls describe, or the one other export that plugins of its kind have.
func (in *instance) run(ctx context.Context, export string) (status uint32, err error) {
	if export == exportDescribe || in.module == nil {
		status, _, err = in.plugin.CallWithContext(ctx, export, nil)
		return status, err
	}
	if in.handle == nil {
		in.handle = in.module.ExportedFunction(export)
	}
	var result [1]uint64 // stays 0 if the export returns nothing
	err = in.handle.CallWithStack(withPlugin(ctx, in.plugin), result[:])
	return api.DecodeU32(result[0]), err
}

// withPlugin does for a call that goes around Extism what Extism does for its own: every host function
// looks for its plugin under this undocumented key, and panics if there is none.
func withPlugin(ctx context.Context, plugin *extism.Plugin) context.Context {
	return context.WithValue(ctx, extism.PluginCtxKey("plugin"), plugin)
}

// fixedOutput is a module configuration whose output Extism cannot redirect, as it would to this
// process's own whenever EXTISM_ENABLE_WASI_OUTPUT is set. Extism ends with WithName, which
// yields the real configuration.
type fixedOutput struct{ wazero.ModuleConfig }

func (s fixedOutput) WithStartFunctions(...string) wazero.ModuleConfig { return s }
func (s fixedOutput) WithStdout(io.Writer) wazero.ModuleConfig         { return s }
func (s fixedOutput) WithStderr(io.Writer) wazero.ModuleConfig         { return s }
