package daemon

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/stablejson"
	"github.com/elfhost/elfhost/internal/text/strictjson"
)

// What a slow or vanished client can hold on to. Waiting for a person is not limited here.
const (
	headerTimeout  = 10 * time.Second
	bodyTimeout    = 30 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// pagerTimeout takes writeTimeout's place for a listing, which a person may be paging through.
	pagerTimeout = 10 * time.Minute
)

// readBody returns a request's body, of at most strictjson.MaxBytes.
func readBody(r *http.Request) ([]byte, error) {
	tooLarge := func() error {
		return api.Errorf(http.StatusRequestEntityTooLarge, "the request is larger than %d MiB", strictjson.MaxBytes>>20)
	}
	if r.ContentLength > strictjson.MaxBytes {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, strictjson.MaxBytes+1))
	if _, refused := errors.AsType[*api.Error](err); refused {
		return nil, err
	} else if err != nil {
		return nil, api.Errorf(http.StatusBadRequest, "the request was cut short: %v", err)
	}
	if len(body) > strictjson.MaxBytes {
		return nil, tooLarge()
	}
	return body, nil
}

// readJSON decodes a request's body into the struct that target points to.
func readJSON(r *http.Request, target any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if err := strictjson.Decode(body, target); err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// writeJSON answers with 200. It returns nil, for a handler to return: a failed write has nobody to tell.
func writeJSON(w http.ResponseWriter, value any) error {
	writeStatus(w, http.StatusOK, value)
	return nil
}

// allowWrites gives the client this long from now to read. A handler that has waited must call it.
func allowWrites(w http.ResponseWriter, timeout time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout))
}

func writeStatus(w http.ResponseWriter, status int, value any) {
	allowWrites(w, writeTimeout)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	body, _ := stablejson.Marshal(value) // The answers are plain data.
	_, _ = w.Write(append(body, '\n'))
}

func asAPIError(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	return &api.Error{Status: http.StatusInternalServerError, Message: err.Error()}
}

// streamContext ends when the client goes away or the daemon stops.
func (s *Server) streamContext(r *http.Request) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(r.Context())
	detach := context.AfterFunc(s.stopping, cancel)
	return ctx, func() { detach(); cancel() }
}

// writeLines answers with JSON Lines, and with a trailer if an error cuts them short. A live
// stream sends each line at once.
func writeLines[T any](w http.ResponseWriter, live bool, items iter.Seq2[T, error]) error {
	w.Header().Set("Content-Type", "application/jsonl")
	w.Header().Set("Trailer", api.TrailerError)
	control, patience := http.NewResponseController(w), pagerTimeout
	if live {
		patience = writeTimeout
	}
	_ = control.Flush()
	for item, err := range items {
		if err != nil {
			w.Header().Set(api.TrailerError, plain.Line(err.Error()))
			break
		}
		allowWrites(w, patience)
		if stablejson.WriteLine(w, item) != nil || (live && control.Flush() != nil) {
			panic(http.ErrAbortHandler) // The client must not take what it got for the whole.
		}
	}
	allowWrites(w, patience)
	return nil
}
