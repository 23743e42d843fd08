package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/elfhost/elfhost/internal/text/plain"
)

// An instance is replaced after this much use or [Limits.Calls], which bounds what a leak in it can grow to, and
// after one large exchange, because WebAssembly memory never shrinks.
const (
	retireAfterFuel  = 1_000_000_000
	retireAfterBytes = 1 << 20
)

// instance is one running copy of a plugin, and the state of the call that it is in.
type instance struct {
	pool   *pool
	plugin *extism.Plugin
	module api.Module
	handle api.Function

	budget   budget
	exchange exchange
	log      guestLog

	calls     int
	fuelSpent int64
}

// instanceKey finds the calling instance in a host function's context.
type instanceKey struct{}

// newInstance returns an instance that is ready for the export.
func newInstance(ctx context.Context, p *pool, export string) (*instance, error) {
	code, err := p.code(ctx)
	if err != nil {
		return nil, err
	}
	in := &instance{pool: p}
	// A start section runs before there is a plugin.
	starting := withPlugin(in.begin(ctx, nil), nil)
	// Go's collector needs a clock that moves. Sleeping stays fake: no deadline could interrupt it.
	config := wazero.NewModuleConfig().WithSysNanotime().WithStdout(&in.log).WithStderr(&in.log).WithStartFunctions()
	if in.plugin, err = code.plugin.Instance(starting, extism.PluginInstanceConfig{ModuleConfig: fixedOutput{config}}); err != nil {
		return nil, fmt.Errorf("the module does not start: %w", in.explain(err))
	}
	if export == exportDescribe {
		return in, nil
	}
	// Extism initialises a guest inside its first call. That must not come out of a check's budget,
	// or the verdict would depend on which instance a call gets.
	if _, err := in.call(ctx, exportDescribe, nil); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// begin forgets the last call, and returns the context for the next.
func (in *instance) begin(ctx context.Context, input []byte) context.Context {
	limits := in.pool.limits
	in.budget.reset(ctx, limits.Fuel+limits.FuelPerByte*int64(len(input)), limits.Timeout)
	in.exchange.reset(input, limits.OutputBytes)
	in.log.reset(in.pool.logger)
	return context.WithValue(ctx, instanceKey{}, in)
}

// call runs an export. Its output is valid until the next call.
func (in *instance) call(ctx context.Context, export string, input []byte) ([]byte, error) {
	status, err := in.run(in.begin(ctx, input), export)
	in.calls++
	in.fuelSpent += in.budget.spent + in.budget.lent
	in.log.flush()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s failed: %w", export, in.explain(err))
	case in.exchange.errorOffset != 0:
		return nil, fmt.Errorf("%s failed: %s", export, firstLine(in.exchange.failure()))
	case status != 0:
		return nil, fmt.Errorf("%s failed with status %d", export, int32(status))
	}
	return in.exchange.output(), nil
}

func (in *instance) dueToRetire() bool {
	return in.calls >= in.pool.limits.Calls || in.fuelSpent >= retireAfterFuel || cap(in.exchange.memory) >= retireAfterBytes
}

func (in *instance) close() {
	_ = in.plugin.Close(context.Background()) // it holds only memory
}

// stopped is what a host function panics with to end a call. wazero returns it as an error.
type stopped struct{ error }

func stop(format string, args ...any) { panic(stopped{fmt.Errorf(format, args...)}) }

// explain turns the runtime's report of a failed call into one line. A guest's own runtime
// usually says more than the trap does, so the first line that it printed is added.
func (in *instance) explain(err error) error {
	if cause, ok := errors.AsType[stopped](err); ok {
		err = cause.error
	} else {
		err = errors.New(strings.NewReplacer("wasm error:", "trap:", " (recovered by wazero)", "").Replace(firstLine(err.Error())))
	}
	if printed := firstLine(string(in.log.printed)); printed != "" {
		return fmt.Errorf("%w (it printed: %s)", err, printed)
	}
	return err
}

// firstLine makes text that a plugin had a hand in fit for an error message.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plain.Line(plain.Shorten(line, 300))
}
