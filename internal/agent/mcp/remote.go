package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-hclog"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// answerWithin limits what a server answers at once. Other requests take as long as their work does.
const answerWithin = 30 * time.Second

var errNoAnswer = fmt.Errorf("it gave no answer in %v", answerWithin)

// remote makes a Streamable HTTP server look like one on standard input and output.
type remote struct {
	*endpoint
	logger hclog.Logger
	output io.Writer
	// ctx ends with the session, and listening as soon as the client has closed its end.
	ctx, listening context.Context
	end            context.CancelCauseFunc
	sending        sync.WaitGroup
	mirrored       mirrored

	mu sync.Mutex
	// ready is closed once the handshake and the notifications so far have arrived, which nothing may overtake.
	ready   chan struct{}
	cancels map[string]context.CancelCauseFunc
	// session holds the headers that the handshake settled, and closing handshake ends that session.
	session   http.Header
	handshake io.Closer
}

// runRemote stands between the client and a remote server until stdin, ctx or the server's session ends.
func (p *proxy) runRemote(ctx context.Context, server *endpoint, stdin io.Reader, stdout io.Writer) error {
	fromServer, output := io.Pipe()
	r := &remote{endpoint: server, logger: p.logger, output: output, ready: make(chan struct{}), cancels: map[string]context.CancelCauseFunc{}, session: http.Header{}}
	close(r.ready)
	r.ctx, r.end = context.WithCancelCause(ctx)
	listening, stopListening := context.WithCancel(r.ctx)
	defer stopListening()
	r.listening = listening
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	context.AfterFunc(r.ctx, stopServing)
	p.serve(serving, stdin, stdout, fromServer, r, func() {
		stopListening()
		time.AfterFunc(exitWithin, func() { r.end(errors.New("it had not answered when the client left")) })
		go func() {
			r.sending.Wait()
			_ = output.Close()
		}()
	})
	r.end(nil)
	_ = fromServer.Close()
	r.sending.Wait()
	if err := context.Cause(r.ctx); errors.Is(err, errSessionEnded) {
		return r.named(err)
	}
	if r.handshake != nil {
		_ = r.handshake.Close() // A server that cannot be told drops the session in time.
	}
	return nil
}

// Write takes one whole line that the proxy has read, and sends it in the background.
func (r *remote) Write(line []byte) (int, error) {
	m, err := parse(bytes.Clone(line))
	if err != nil {
		return 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel, ok := r.cancels[idKey(m.cancelled())]; ok {
		cancel(errCancelled)
	}
	if m.is(methodCancel) && r.handshake == nil {
		return len(line), nil // Since 2026-07-28, hanging up is the cancellation.
	}
	parent := r.ctx
	if m.is("subscriptions/listen") {
		parent = r.listening
	}
	ctx, cancel := context.WithCancelCause(parent)
	after, done := r.ready, make(chan struct{})
	if !m.isRequest() || m.is(methodInitialize) {
		r.ready = done
	}
	if m.isRequest() {
		r.cancels[idKey(m.ID)] = cancel
	}
	r.sending.Go(func() {
		defer close(done)
		<-after
		if !m.isRequest() || m.is(methodInitialize) || m.is("server/discover") || m.is("ping") || strings.HasSuffix(m.Method, "/list") {
			defer time.AfterFunc(answerWithin, func() { cancel(errNoAnswer) }).Stop()
		}
		r.deliver(ctx, m)
		time.AfterFunc(time.Second, func() { cancel(nil) }) // A stream that is read to its end leaves its connection for reuse.
	})
	return len(line), nil
}

// deliver sends a message, and sees to it that a request gets an answer.
func (r *remote) deliver(ctx context.Context, m *message) {
	var response *jsonrpc.Response
	x := r.newExchange()
	if m.is(methodInitialize) {
		clear(x.headers)
	}
	r.mirrored.add(x.headers, m)
	message, err := jsonrpc.DecodeMessage(m.line)
	if err == nil {
		response, err = x.do(ctx, message, r.emit)
	}
	r.settle(m, x, response)
	sent, fromServer := errors.AsType[*jsonrpc.Error](err)
	switch {
	case response != nil:
		r.emit(response)
	case err == nil && m.is("notifications/initialized"):
		go r.listen()
	case err == nil, errors.Is(err, errCancelled), errors.Is(err, context.Canceled):
	case fromServer && m.isRequest():
		r.emit(&jsonrpc.Response{ID: message.(*jsonrpc.Request).ID, Error: sent})
	case fromServer:
		r.logger.Warn("the server refused a message", "method", m.Method, "code", sent.Code)
	default:
		r.logger.Warn(r.named(err).Error(), "method", m.Method)
		if m.isRequest() {
			answer := errorAnswer(m.ID, jsonrpc.CodeInternalError, "elfhost: "+r.named(err).Error())
			answer["jsonrpc"] = "2.0"
			_, _ = r.output.Write(append(encode(answer), '\n'))
		}
		if errors.Is(err, errSessionEnded) {
			r.end(errSessionEnded)
		}
	}
}

// settle closes an exchange, and keeps what later ones need from it.
func (r *remote) settle(m *message, x *exchange, response *jsonrpc.Response) {
	var result struct {
		Version string `json:"protocolVersion"`
	}
	r.mu.Lock()
	if m.isRequest() {
		delete(r.cancels, idKey(m.ID))
	}
	if response != nil && m.is(methodInitialize) && json.Unmarshal(response.Result, &result) == nil {
		r.session, r.handshake = http.Header{headerVersion: {result.Version}}, x.conn
		if id := x.conn.SessionID(); id != "" {
			r.session.Set(headerSession, id)
		}
	} else if x.conn != nil {
		defer func() { _ = x.conn.Close() }()
	}
	r.mu.Unlock()
	if response != nil && m.is("tools/list") {
		r.mirrored.learn(jsontext.Value(response.Result))
	}
}

// listen relays what a server says unasked, and reconnects until the server refuses.
func (r *remote) listen() {
	id, _ := jsonrpc.MakeID("listen")
	for pause := time.Second; r.listening.Err() == nil; pause = min(2*pause, answerWithin) {
		x := r.newExchange()
		x.listen = true
		_, _ = x.do(r.listening, &jsonrpc.Request{ID: id, Method: "listen"}, r.emit)
		_ = x.conn.Close()
		if status, _, _ := x.outcome(); status == http.StatusMethodNotAllowed || status == http.StatusNotFound {
			return
		}
		time.Sleep(pause)
	}
}

func (r *remote) newExchange() *exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &exchange{endpoint: r.endpoint, headers: r.session.Clone()}
}

func (r *remote) emit(message jsonrpc.Message) {
	if line, err := jsonrpc.EncodeMessage(message); err == nil {
		_, _ = r.output.Write(append(line, '\n'))
	}
}

func (r *remote) named(err error) error {
	return fmt.Errorf("the MCP server at %s: %w", r.url.Host, err)
}
