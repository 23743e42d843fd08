// Package mcp is a proxy for a client on standard input and output, and a server there or on HTTP.
// It has tool calls and requests for resources checked, and passes everything else on as it came. The
// checks follow no handshake, so both generations of the protocol are alike to them.
package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxWaiting bounds the requests held in memory while they wait for a decision.
	maxWaiting = 256
	// keepOrder is how long later messages stay behind a request, so that a quick decision reorders nothing.
	keepOrder = 250 * time.Millisecond
	// progressEvery keeps clients that extend their time-out on progress from giving up on a person.
	progressEvery = 2 * time.Second
	// lastDecisions is how long waiting requests may still be decided after the client has closed its end.
	lastDecisions = 3 * time.Second
)

var (
	errCancelled = errors.New("the client cancelled the request")
	errClosed    = errors.New("the connection closed before there was a decision")
)

// proxy stands between one client and one server, once.
type proxy struct {
	// name is the server's name in the names of tools: mcp__NAME__read_file.
	name string
	// check decides a call, and gives the model the reason for a refusal, or else any advice. It returns soon after ctx ends.
	check   func(ctx context.Context, call sdk.Call) (allowed bool, reason string)
	folders *folders
	logger  hclog.Logger

	client   output
	deciding sync.WaitGroup

	// mu guards what follows, and folders. Holding it while writing to the server puts a request,
	// its cancellation and any new roots in one order for us and for the server.
	mu      sync.Mutex
	server  io.Writer
	waiting map[string]context.CancelCauseFunc
}

// serve returns when the server's output ends. It calls hangUp once nothing more will be sent to the server.
func (p *proxy) serve(ctx context.Context, fromClient io.Reader, toClient io.Writer, fromServer io.Reader, toServer io.Writer, hangUp func()) {
	p.client.to, p.server, p.waiting = toClient, toServer, map[string]context.CancelCauseFunc{}
	ctx, stop := context.WithCancelCause(ctx)
	var relaying sync.WaitGroup
	relaying.Go(func() {
		p.client.relay(fromServer)
		stop(errClosed)
	})
	p.receiveAll(ctx, fromClient)
	overdue := time.AfterFunc(lastDecisions, func() { stop(errClosed) })
	p.deciding.Wait()
	overdue.Stop()
	hangUp()
	relaying.Wait()
}

// receiveAll handles the client's lines until they or ctx end.
func (p *proxy) receiveAll(ctx context.Context, client io.Reader) {
	// Nothing can interrupt a read of standard input, so it goes through a pipe, which can be closed.
	input, feed := io.Pipe()
	go func() {
		_, _ = io.Copy(feed, textfile.NewReader(client))
		_ = feed.Close()
	}()
	defer context.AfterFunc(ctx, func() { _ = input.Close() })()
	for reader := bufio.NewReaderSize(input, 64<<10); ; {
		line, err := readLine(reader)
		if ctx.Err() != nil || err != nil && !errors.Is(err, errTooLong) {
			return
		} else if err != nil || len(line) > 0 {
			p.receive(ctx, line, err)
		}
	}
}

func (p *proxy) receive(ctx context.Context, line []byte, err error) {
	var m *message
	if err == nil {
		m, err = parse(line)
	}
	switch {
	case err != nil:
		p.logger.Warn("refused a message", "cause", err)
		p.client.send(refusal(line, err))
	case !m.needsDecision():
		p.pass(m)
	case m.ID == nil:
		p.logger.Warn("dropped a request that has no id", "method", m.Method)
	case idKey(m.ID) == "":
		p.client.send(failure(nil, codeInvalidRequest, errors.New("the id must be a string or a number")))
	default:
		p.decideLater(ctx, m)
	}
}

// pass forwards a message that needs no decision, unless it cancels a request that the server has not seen.
func (p *proxy) pass(m *message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if id := m.cancelled(); id != nil {
		if cancel, ok := p.waiting[idKey(id)]; ok {
			cancel(errCancelled)
			return
		}
		p.client.advice.take(id)
	}
	p.folders.addRoots(m)
	p.forward(m)
}

// forward needs mu. A server that has gone is noticed by the end of its output.
func (p *proxy) forward(m *message) { _, _ = p.server.Write(append(m.line, '\n')) }
