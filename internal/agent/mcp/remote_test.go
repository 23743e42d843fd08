package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hashicorp/go-hclog"
	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

const (
	fakeKey    = "planted-fake-key"
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}`
	remoteCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ok"}}`
)

func headerFile(t *testing.T, text string) []string {
	file := filepath.Join(t.TempDir(), "headers")
	gatetest.Must(t, os.WriteFile(file, []byte(text), 0o600))
	return []string{file}
}

func serveRemote(t *testing.T, handler http.Handler) *endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	e, err := newEndpoint(server.URL+"/mcp?key="+fakeKey, headerFile(t, "X-Key: "+fakeKey))
	gatetest.Must(t, err)
	return e
}

// converse sends lines, and returns the answers, in which and in the log the key must not be.
func converse(t *testing.T, e *endpoint, lines ...string) (string, error) {
	var out, log recorder
	p := testProxy(t, nil, t.TempDir())
	p.logger = hclog.New(&hclog.LoggerOptions{Output: &log})
	err := p.runRemote(t.Context(), e, strings.NewReader(strings.Join(lines, "\n")), &out)
	answers := strings.Join(out.take(), "\n")
	if all := fmt.Sprint(answers, log.take(), err); strings.Contains(all, fakeKey) {
		t.Errorf("the key is in %s", all)
	}
	return answers, err
}

func answering(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestEveryRemoteRequestGetsOneAnswer(t *testing.T) {
	const isJSON, isStream = "application/json", "text/event-stream"
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another host was followed") }))
	defer other.Close()
	result := answering(200, isJSON, "{\n\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\n\"a\":1}}")
	moved := http.NewServeMux()
	moved.Handle("/mcp", http.RedirectHandler("/moved", http.StatusTemporaryRedirect))
	moved.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") == fakeKey {
			result(w, r)
		}
	})
	resumable := http.NewServeMux()
	resumable.Handle("POST /", answering(200, isStream, "id: a\nretry: 1\ndata:\n\n"))
	resumable.Handle("GET /", answering(200, isStream, `data: {"jsonrpc":"2.0","id":1,"result":{"resumed":true}}`+"\n\n"))
	for want, handler := range map[string]http.Handler{
		`"result":{"resumed":true}`:   resumable,
		`"result":{"a":1}`:            moved,
		"redirect not followed":       http.RedirectHandler(other.URL+"?key="+fakeKey, http.StatusTemporaryRedirect),
		"401 Unauthorized; it needs":  answering(401, isJSON, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"`+fakeKey+`"}}`),
		`"data":{"supported":["x"]}`:  answering(400, isJSON, `{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"no","data":{"supported":["x"]}}}`),
		`"code":7,"message":"broken"`: answering(200, isJSON, `{"jsonrpc":"2.0","id":1,"error":{"code":7,"message":"broken"}}`),
		"404 Not Found":               http.NotFoundHandler(),
		"502 Bad Gateway":             answering(502, "text/html", ""),
		"text/html":                   answering(200, "text/html", "<p>Sign in"),
		"other than the answer":       answering(200, isJSON, `{"jsonrpc":"2.0","id":2,"result":{}}`),
		"may or may not have run":     answering(200, isStream, ": nothing\n\n"),
		"the connection failed":       http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	} {
		got, err := converse(t, serveRemote(t, handler), remoteCall)
		if err != nil || !strings.Contains(got, want) || !strings.Contains(got, `"id":1`) || strings.Contains(got, "\n") {
			t.Errorf("want %s, got %s, %v", want, got, err)
		}
	}
}

func TestARemoteSessionThatEndsEndsTheProxy(t *testing.T) {
	got, err := converse(t, serveRemote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(headerSession) == "s" && r.Header.Get(headerVersion) == "2025-06-18" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set(headerSession, "s")
		answering(200, "application/json", `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18"}}`)(w, r)
	})), initialize, remoteCall)
	if !errors.Is(err, errSessionEnded) || !strings.Contains(got, "has ended the session") {
		t.Errorf("got %s, %v", got, err)
	}
}

// silent is a server that says nothing, or if it has an event ID, nothing more than that.
type silent string

func (eventID silent) RoundTrip(r *http.Request) (*http.Response, error) {
	if eventID == "" {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	response := &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {"text/event-stream"}}}
	if r.Method == http.MethodPost {
		response.Body = io.NopCloser(strings.NewReader("id: " + string(eventID) + "\ndata:\n\n"))
		return response, nil
	}
	body, feed := io.Pipe()
	context.AfterFunc(r.Context(), func() { _ = feed.CloseWithError(r.Context().Err()) })
	response.Body = body
	return response, nil
}

func TestASilentRemoteServer(t *testing.T) {
	for _, c := range []struct{ eventID, line, want string }{{"", initialize, "no answer in 30s"}, {"1", remoteCall, "its answer was lost"}} {
		synctest.Test(t, func(t *testing.T) {
			e, err := newEndpoint("http://localhost", nil)
			gatetest.Must(t, err)
			e.transport = silent(c.eventID)
			stdin, client := io.Pipe()
			answers, stdout := io.Pipe()
			go func() {
				_, _ = io.WriteString(client, c.line+"\n")
				answer := make([]byte, 1000)
				if n, _ := answers.Read(answer); !strings.Contains(string(answer), c.want) {
					t.Errorf("got %s", answer[:n])
				}
				_ = client.Close()
			}()
			gatetest.Must(t, testProxy(t, nil, "/").runRemote(t.Context(), e, stdin, stdout))
		})
	}
}

func TestTheNewerProtocolOverHTTP(t *testing.T) {
	server := mcpsdk.NewServer(&mcpsdk.Implementation{Name: "test"}, nil)
	schema := object{"type": "object", "properties": object{"region": object{"type": "string", "x-mcp-header": "Region"}}}
	server.AddTool(&mcpsdk.Tool{Name: "echo", InputSchema: schema}, func(_ context.Context, r *mcpsdk.CallToolRequest) (*mcpsdk.CallToolResult, error) {
		return &mcpsdk.CallToolResult{Content: []mcpsdk.Content{&mcpsdk.TextContent{Text: r.Extra.Header.Get("Mcp-Param-Region")}}}, nil
	})
	e := serveRemote(t, mcpsdk.NewStreamableHTTPHandler(func(*http.Request) *mcpsdk.Server { return server }, &mcpsdk.StreamableHTTPOptions{Stateless: true}))
	stdin, toProxy := io.Pipe()
	fromProxy, stdout := io.Pipe()
	ended := make(chan error)
	go func() { ended <- testProxy(t, nil, "/").runRemote(t.Context(), e, stdin, stdout) }()
	session, err := mcpsdk.NewClient(&mcpsdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcpsdk.IOTransport{Reader: fromProxy, Writer: toProxy}, nil)
	gatetest.Must(t, err)
	if version := session.InitializeResult().ProtocolVersion; version < "2026-07-28" {
		t.Errorf("the two speak %s", version)
	}
	_, err = session.ListTools(t.Context(), nil)
	gatetest.Must(t, err)
	for region, want := range map[string]string{"west": "west", "é\n": "=?base64?w6kK?="} {
		result, err := session.CallTool(t.Context(), &mcpsdk.CallToolParams{Name: "echo", Arguments: object{"region": region}})
		if err != nil || result.Content[0].(*mcpsdk.TextContent).Text != want {
			t.Errorf("%q gave %v, %v", region, result, err)
		}
	}
	gatetest.Must(t, errors.Join(session.Close(), <-ended))
}

func TestEndpoints(t *testing.T) {
	for address, want := range map[string]string{
		"https://mcp.example.org/mcp": "example", "https://api.example.co.uk": "example", "http://notes:8080": "notes",
		"http://localhost:1": "server", "http://127.0.0.1:1": "server", "http://[::1]:1": "server",
	} {
		if e, err := newEndpoint(address, nil); err != nil || e.name() != want {
			t.Errorf("%s: %v, %v", address, e.name(), err)
		}
	}
	for _, text := range []string{"# a note\n\nA: b c\n", "\ufeffA: b c\r\n", "\xff\xfeA\x00:\x00b\x00 \x00c\x00"} {
		if headers, err := (&endpoint{headerFiles: headerFile(t, text)}).headers(); err != nil || len(headers) != 1 || headers.Get("A") != "b c" {
			t.Errorf("%q: %v, %v", text, headers, err)
		}
	}
	for _, c := range []struct {
		address string
		files   []string
		want    string
	}{
		{"example.org/" + fakeKey, nil, "starts with https://"},
		{"https://me:" + fakeKey + "@example.org", nil, "no user or password"},
		{"http://example.org", headerFile(t, "A: b"), "needs an https://"},
		{"https://example.org", headerFile(t, "A: b\n"+fakeKey), "line 2 of"},
		{"https://example.org", []string{"Authorization: Bearer " + fakeKey}, "not the header itself"},
		{"https://example.org", []string{"X-Key:" + fakeKey}, "not the header itself"},
		{"https://example.org", []string{"absent"}, "absent"},
	} {
		if _, err := newEndpoint(c.address, c.files); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), fakeKey) {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
}
