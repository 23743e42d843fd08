// Package mcp is a proxy for MCP servers on standard input and output. It has tool calls and
// requests for resources checked, and passes everything else on as it came. It follows no handshake, so
// both generations of the protocol are alike to it.
package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Checker decides whether a call may run. It returns soon after ctx ends.
type Checker interface {
	// Check returns, with a refusal, the reason to give the model.
	Check(ctx context.Context, call sdk.Call) (allowed bool, reason string)
}

// Proxy stands between one client and one server.
type Proxy struct {
	// Name is the server's name in the names of tools: mcp__NAME__read_file.
	Name    string
	Checker Checker
	Folders *Folders
	Logger  hclog.Logger
}

// conversation is the state of one run of a proxy.
type conversation struct {
	*Proxy
	client   output
	deciding sync.WaitGroup

	// mu guards what follows, and Folders. Holding it while writing to the server puts a request,
	// its cancellation and any new roots in one order for us and for the server.
	mu      sync.Mutex
	server  io.Writer
	waiting map[string]context.CancelCauseFunc
}

// serve returns when the server's output ends. It calls hangUp once nothing more will be sent to the server.
func (p *Proxy) serve(ctx context.Context, fromClient io.Reader, toClient io.Writer, fromServer io.Reader, toServer io.Writer, hangUp func()) {
	c := &conversation{Proxy: p, client: output{to: toClient}, server: toServer, waiting: map[string]context.CancelCauseFunc{}}
	ctx, stop := context.WithCancelCause(ctx)
	var relaying sync.WaitGroup
	relaying.Go(func() {
		c.client.relay(fromServer)
		stop(errClosed)
	})
	c.receiveAll(ctx, fromClient)
	overdue := time.AfterFunc(lastDecisions, func() { stop(errClosed) })
	c.deciding.Wait()
	overdue.Stop()
	hangUp()
	relaying.Wait()
}

// receiveAll handles the client's lines until they or ctx end.
func (c *conversation) receiveAll(ctx context.Context, client io.Reader) {
	type result struct {
		line []byte
		err  error
	}
	results := make(chan result)
	// Nothing can interrupt a read of standard input, so this goroutine is not waited for.
	go func() {
		defer close(results)
		reader := bufio.NewReaderSize(textfile.NewReader(client), 64<<10)
		for {
			line, err := readLine(reader)
			if err != nil && !errors.Is(err, errTooLong) {
				return
			} else if err == nil && len(line) == 0 {
				continue
			}
			select {
			case results <- result{line, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case next, open := <-results:
			if !open {
				return
			}
			c.receive(ctx, next.line, next.err)
		case <-ctx.Done():
			return
		}
	}
}

func (c *conversation) receive(ctx context.Context, line []byte, err error) {
	var m *message
	if err == nil {
		m, err = parse(line)
	}
	switch {
	case err != nil:
		c.Logger.Warn("refused a message", "cause", err)
		c.client.send(refusal(line, err))
	case !m.needsDecision():
		c.pass(m)
	case m.ID == nil:
		c.Logger.Warn("dropped a request that has no id", "method", m.Method)
	case idKey(m.ID) == "":
		c.client.send(failure(nil, codeInvalidRequest, errors.New("the id must be a string or a number")))
	default:
		c.hold(ctx, m)
	}
}

// pass forwards a message that needs no decision, unless it cancels a request that the server has not seen.
func (c *conversation) pass(m *message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var params struct {
		RequestID jsontext.Value `json:"requestId"`
	}
	if m.is(methodCancel) && json.Unmarshal(m.Params, &params) == nil {
		if cancel, ok := c.waiting[idKey(params.RequestID)]; ok {
			cancel(errCancelled)
			return
		}
	}
	c.Folders.learn(m)
	c.forward(m)
}

// forward needs mu. A server that has gone is noticed by the end of its output.
func (c *conversation) forward(m *message) { _, _ = c.server.Write(append(m.line, '\n')) }
