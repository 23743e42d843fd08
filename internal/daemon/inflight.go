package daemon

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/text/strictjson"
)

const (
	// smallBody is how much of a request is read without waiting, so that everyday calls never queue.
	smallBody = 128 << 10
	// maxInFlight bounds the larger bodies together, from when they are read until they are answered.
	// It leaves room for the largest beside a few that wait for a person.
	maxInFlight = strictjson.MaxBytes + 16<<20
	// roomTimeout is how long a request waits for its turn.
	roomTimeout = time.Minute
)

// limitInFlight makes large requests take turns, which bounds the daemon's memory.
func limitInFlight(room *semaphore.Weighted, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := &queuedBody{ReadCloser: r.Body, room: room, response: w, request: r}
		defer func() { room.Release(body.reserved) }()
		limited := *r
		limited.Body = body
		next(w, &limited)
	}
}

// queuedBody waits for room once it proves to be large.
type queuedBody struct {
	io.ReadCloser
	room           *semaphore.Weighted
	response       http.ResponseWriter
	request        *http.Request
	read, reserved int64
}

func (b *queuedBody) Read(p []byte) (int, error) {
	if b.read > smallBody && b.reserved == 0 {
		if err := b.awaitRoom(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	return n, err
}

func (b *queuedBody) awaitRoom() error {
	size := b.request.ContentLength
	if size < 0 || size > strictjson.MaxBytes { // A body in chunks does not say how long it is.
		size = strictjson.MaxBytes
	}
	ctx, cancel := context.WithTimeoutCause(b.request.Context(), roomTimeout,
		fmt.Errorf("other large requests have filled the daemon's %d MiB for %s; try again once they are answered", maxInFlight>>20, roomTimeout))
	defer cancel()
	if b.room.Acquire(ctx, size) != nil {
		return api.Errorf(http.StatusServiceUnavailable, "%v", context.Cause(ctx))
	}
	b.reserved = size
	// The wait was not the client's doing.
	_ = http.NewResponseController(b.response).SetReadDeadline(time.Now().Add(bodyTimeout))
	return nil
}
