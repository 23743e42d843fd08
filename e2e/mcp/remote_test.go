//go:build e2e

package mcp_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// everything runs the real server, on a Unix socket because it would take every address, behind a front that wants the secret.
func everything(t *testing.T, scratch gatetest.Scratch) (front *httptest.Server, server *exec.Cmd) {
	socket := filepath.Join(scratch.Home, "mcp.sock")
	server = exec.CommandContext(t.Context(), "node", filepath.Join(os.Getenv("ELFHOST_TOOLS"), "mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js"), "streamableHttp")
	server.Env = append(clitest.Env(scratch), "PORT="+socket)
	gatetest.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	gatetest.Eventually(t, "the server listens", func() bool { _, err := os.Stat(socket); return err == nil })
	relay := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost" },
		Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }},
	}
	front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front, server
}

func TestARemoteServer(t *testing.T) {
	t.Parallel()
	r := &rig{Scratch: gatetest.New(t, "[tools.mcp__all__echo]\ncommands = ['message']"), t: t}
	front, server := everything(t, r.Scratch)
	headers := filepath.Join(r.Home, "headers")
	setToken := func(token string) {
		gatetest.Must(t, os.WriteFile(headers, []byte("Authorization: Bearer "+token+"\n"), 0o600))
	}
	var onProgress atomic.Pointer[func()] // called at the first step of a long call
	r.client = mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, progress *mcp.ProgressNotificationClientRequest) {
			if progress.Params.Progress == 1 {
				(*onProgress.Load())()
			}
		},
	})
	r.client.AddRoots(&mcp.Root{URI: "file://" + r.Workspace}) //nolint:staticcheck // This server speaks the older protocol.
	clitest.Binary(t)                                          // Building it is not to count toward the limit.
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	connect := func() (err error) {
		command := clitest.Command(t, r.Scratch, "mcp", "--name", "all", "--url", front.URL+"/mcp", "--header-file", headers)
		command.Stderr = &log
		r.session, err = r.client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil)
		return err
	}
	fails := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("want %q, got %v", want, err)
		}
	}
	interrupted := func(ctx context.Context, by func()) error {
		onProgress.Store(&by)
		params := &mcp.CallToolParams{Name: "trigger-long-running-operation", Arguments: arguments{"duration": 60, "steps": 600}}
		params.SetProgressToken("p")
		_, err := r.session.CallTool(ctx, params)
		return err
	}

	setToken("wrong")
	fails(connect(), "401 Unauthorized")
	setToken(secret)
	gatetest.Must(t, connect())
	r.allowed("echo", arguments{"message": "ls"}, "Echo: ls")
	r.denied("echo", arguments{"message": "cat ~/.ssh/id_rsa"})
	r.allowed("get-roots-list", arguments{}, r.Workspace) // The server asks for them on its own stream.

	setToken("expired")
	fails(r.session.Ping(ctx, nil), "401 Unauthorized")
	setToken(secret)
	gatetest.Must(t, r.session.Ping(ctx, nil))

	impatient, giveUp := context.WithCancel(ctx)
	fails(interrupted(impatient, giveUp), "canceled")
	fails(interrupted(ctx, front.CloseClientConnections), "its answer was lost") // This server refuses to resume a stream.
	r.allowed("echo", arguments{"message": "pwd"}, "Echo: pwd")
	fails(interrupted(ctx, func() { _ = server.Process.Kill() }), "its answer was lost")
	front.Close()
	fails(r.session.Ping(ctx, nil), "the connection failed")

	gatetest.Must(t, r.session.Close())
	if strings.Contains(log.String(), secret) || !strings.Contains(log.String(), "401") {
		t.Errorf("the log is %s", &log)
	}
}
