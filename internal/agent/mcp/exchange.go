package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
	// resumeTries is how often a stream that breaks is asked for again, which takes up to 5 s.
	resumeTries = 2
)

var errSessionEnded = errors.New("it has ended the session (404 Not Found); connect again")

// exchange is one message to a remote server, and what comes back for it. Each has an SDK
// connection of its own, because one that meets a 401 or a broken stream fails for good.
type exchange struct {
	*endpoint
	headers http.Header
	// listen turns the message into a GET for the server's own stream, which the SDK opens only for its own client.
	listen bool
	conn   mcpsdk.Connection

	// The SDK's errors do not keep the outcome of the latest HTTP request, so it is noted here.
	mu     sync.Mutex
	status int
	isJSON bool
	failed error

	patience time.Duration
}

func (x *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	addMissing(request.Header, x.headers)
	if x.listen {
		request.Method, request.Body, request.GetBody, request.ContentLength = http.MethodGet, nil, nil, 0
	}
	if !x.listen && request.Header.Get("Last-Event-ID") != "" {
		ctx, cancel := context.WithCancel(request.Context())
		time.AfterFunc(x.nextPatience(), cancel)
		request = request.WithContext(ctx)
	}
	response, err := x.send(request)
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.status, x.failed = 0, err; err == nil {
		x.status, x.isJSON = response.StatusCode, strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "application/json")
	}
	return response, err
}

// nextPatience is how long to read a resumed stream before asking for it again. Some servers
// repeat what was missed and then say no more, which would otherwise be a wait without end.
func (x *exchange) nextPatience() time.Duration {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.patience = min(max(4*x.patience, 2*time.Second), answerWithin)
	return x.patience
}

func (x *exchange) outcome() (status int, isJSON bool, failed error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.status, x.isJSON, x.failed
}

// do sends a message and, if it is a request, returns its response. Messages before that go to each. The caller closes conn.
func (x *exchange) do(ctx context.Context, message jsonrpc.Message, each func(jsonrpc.Message)) (response *jsonrpc.Response, err error) {
	transport := mcpsdk.StreamableClientTransport{Endpoint: x.url.String(), HTTPClient: &http.Client{Transport: x}, MaxRetries: resumeTries, MaxEventSize: -1}
	if x.conn, err = transport.Connect(ctx); err != nil {
		return nil, err
	}
	request, _ := message.(*jsonrpc.Request)
	if err := x.conn.Write(ctx, message); err != nil || request == nil || !request.IsCall() {
		return nil, x.explain(ctx, err)
	}
	for {
		received, err := x.conn.Read(ctx)
		if response, ok := received.(*jsonrpc.Response); ok && response.ID == request.ID {
			if _, fromServer := errors.AsType[*jsonrpc.Error](response.Error); fromServer || response.Error == nil {
				return response, nil
			}
			err = response.Error
		}
		if err != nil {
			return nil, fmt.Errorf("its answer was lost, so the request may or may not have run: %w", x.explain(ctx, err))
		}
		if _, isJSON, _ := x.outcome(); isJSON {
			return nil, errors.New("it sent something other than the answer")
		}
		if _, isRequest := received.(*jsonrpc.Request); isRequest { // A resumed stream may repeat the answers to other requests.
			each(received)
		}
	}
}

// explain words an error of the SDK's, without the URL. It keeps a [*jsonrpc.Error] only if the server sent it.
func (x *exchange) explain(ctx context.Context, err error) error {
	status, _, failed := x.outcome()
	answered := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	sent, _ := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case failed != nil:
		return fmt.Errorf("the connection failed: %w", failed)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errors.New(answered + "; it needs valid credentials in a --header-file") // Its own text may repeat them.
	case status >= http.StatusBadRequest && sent != nil && sent.Code != codeRejected && (status != http.StatusNotFound || sent.Code == jsonrpc.CodeMethodNotFound):
		return sent
	case status == http.StatusNotFound && x.headers.Get(headerSession) != "":
		return errSessionEnded
	case status >= http.StatusBadRequest:
		return errors.New(answered)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return errors.New(err.Error())
}

// codeRejected is the code of the error that the SDK itself gives a refused request.
const codeRejected = -32005
