package guardian

import (
	"context"
	"sync"
)

// sharedRequests lets identical concurrent reviews share one request. Unlike with singleflight, the
// request belongs to no one caller, and is cancelled when the last of them has gone.
type sharedRequests struct {
	mu      sync.Mutex
	running map[digest]*sharedRequest
}

type sharedRequest struct {
	callers int
	cancel  context.CancelFunc
	done    chan struct{}
	answer  assessment
	err     error
}

func (s *sharedRequests) do(ctx context.Context, key digest, ask func(context.Context) (assessment, error)) (assessment, error) {
	s.mu.Lock()
	request := s.running[key]
	if request == nil {
		detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
		request = &sharedRequest{cancel: cancel, done: make(chan struct{})}
		s.running[key] = request
		go func() {
			defer close(request.done)
			request.answer, request.err = ask(detached)
		}()
	}
	request.callers++
	s.mu.Unlock()

	select {
	case <-request.done:
		s.leave(key, request, true)
		return request.answer, request.err
	case <-ctx.Done():
		s.leave(key, request, false)
		return assessment{}, context.Cause(ctx)
	}
}

func (s *sharedRequests) leave(key digest, request *sharedRequest, answered bool) {
	s.mu.Lock()
	request.callers--
	last := request.callers == 0
	// An answered request takes no more callers, or it would be a cache of blocks and errors.
	if s.running[key] == request && (last || answered) {
		delete(s.running, key)
	}
	s.mu.Unlock()
	if last {
		request.cancel()
		<-request.done
	}
}
