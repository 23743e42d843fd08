package host

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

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
	err = in.handle.CallWithStack(context.WithValue(ctx, pluginKey, in.plugin), result[:])
	return api.DecodeU32(result[0]), err
}
