package host

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"
)

// pool lends each instance of a plugin to one caller at a time.
type pool struct {
	// compiled is nil while the pool is unloaded; recompile brings it back.
	compiling sync.Mutex
	compiled  *compiled
	recompile func(context.Context) (*compiled, error)

	limits Limits
	// logger and settings are fixed once the plugin has loaded.
	logger   hclog.Logger
	settings map[string]string

	// turns holds a token for each call in progress.
	turns chan struct{}
	idle  chan *instance
}

func newPool(compiled *compiled, limits Limits, logger hclog.Logger) *pool {
	return &pool{
		compiled: compiled,
		limits:   limits,
		logger:   logger,
		turns:    make(chan struct{}, limits.Instances),
		idle:     make(chan *instance, limits.Instances),
	}
}

// call runs an export and decodes its output. An instance that fails in any way is not used
// again: after a trap it would accept calls, in whatever state the trap left it.
func call[T any](ctx context.Context, p *pool, export string, input []byte, decode func([]byte) (T, error)) (T, error) {
	var none T
	if len(input) > maxInputBytes {
		return none, fmt.Errorf("the input is larger than %d MiB", maxInputBytes>>20)
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	in, err := p.take(ctx, export)
	if err != nil {
		return none, err
	}
	output, err := in.call(ctx, export, input)
	if err != nil {
		in.close()
		return none, err
	}
	answer, err := decode(output)
	if err != nil {
		in.close()
		return none, fmt.Errorf("invalid answer from %s: %w", export, err)
	}
	if in.dueToRetire() {
		in.close()
	} else {
		p.idle <- in
	}
	return answer, nil
}

func (p *pool) take(ctx context.Context, export string) (*instance, error) {
	select {
	case in := <-p.idle:
		return in, nil
	default:
		return newInstance(ctx, p, export)
	}
}

// dropIdle closes every instance. No call may be in progress.
func (p *pool) dropIdle() {
	for len(p.idle) > 0 {
		(<-p.idle).close()
	}
}

// code returns the module's native code, compiling it again if the pool was unloaded.
func (p *pool) code(ctx context.Context) (_ *compiled, err error) {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	if p.compiled == nil {
		p.compiled, err = p.recompile(ctx)
	}
	return p.compiled, err
}

// unload frees the code and the instances until the first call. No call may be in progress.
func (p *pool) unload(recompile func(context.Context) (*compiled, error)) error {
	p.recompile = recompile
	return p.close()
}

func (p *pool) close() error {
	p.dropIdle()
	compiled := p.compiled
	if p.compiled = nil; compiled == nil {
		return nil
	}
	return compiled.close()
}
