package guardian

import (
	"context"
	"sync"
)

// flights lets identical concurrent reviews share one request. Unlike singleflight, the request
// belongs to no one caller, and is cancelled when the last of them has gone.
type flights struct {
	mu   sync.Mutex
	open map[digest]*flight
}

type flight struct {
	callers int
	cancel  context.CancelFunc
	done    chan struct{}
	answer  assessment
	err     error
}

func (f *flights) join(ctx context.Context, key digest, ask func(context.Context) (assessment, error)) (assessment, error) {
	f.mu.Lock()
	shared := f.open[key]
	if shared == nil {
		shared = f.start(ctx, key, ask)
	}
	shared.callers++
	f.mu.Unlock()
	defer f.leave(key, shared)

	select {
	case <-shared.done:
		return shared.answer, shared.err
	case <-ctx.Done():
		return assessment{}, context.Cause(ctx)
	}
}

func (f *flights) start(ctx context.Context, key digest, ask func(context.Context) (assessment, error)) *flight {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	shared := &flight{cancel: cancel, done: make(chan struct{})}
	f.open[key] = shared
	go func() {
		defer close(shared.done)
		shared.answer, shared.err = ask(ctx)
	}()
	return shared
}

func (f *flights) leave(key digest, shared *flight) {
	f.mu.Lock()
	shared.callers--
	last := shared.callers == 0
	// A finished flight takes no more callers, or it would be a cache of blocks and errors.
	if f.open[key] == shared && (last || shared.finished()) {
		delete(f.open, key)
	}
	f.mu.Unlock()
	if last {
		shared.cancel()
		<-shared.done
	}
}

func (f *flight) finished() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}
