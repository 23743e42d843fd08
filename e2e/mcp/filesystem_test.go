//go:build e2e

// Package mcp_test drives real servers, behind the proxy, with the official Go client.
// .ci/suites/mcp installs them.
package mcp_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

const secret = "planted-fake-secret"

type arguments = map[string]any

type rig struct {
	gatetest.Scratch
	t       *testing.T
	client  *mcp.Client
	session *mcp.ClientSession
}

// start lets the server use the project and the whole home folder, so that only the gate protects the secrets.
func start(t *testing.T, config string) *rig {
	r := &rig{Scratch: gatetest.New(t, config), t: t, client: mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)}
	for name, text := range map[string]string{"project/notes.txt": "hello", "project/.env": secret, ".ssh/work": secret, "diary/today": "dear"} {
		gatetest.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(r.Home, name)), 0o700))
		gatetest.Must(t, os.WriteFile(filepath.Join(r.Home, name), []byte(text), 0o600))
	}
	gatetest.Must(t, os.Symlink(".env", filepath.Join(r.Workspace, "caf\u00e9")))
	server := filepath.Join(os.Getenv("ELFHOST_TOOLS"), "mcp/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	command := clitest.Command(t, r.Scratch, "mcp", "--", "node", server, r.Workspace, r.Home)
	command.Dir, command.Stderr = "/", t.Output()
	var err error
	r.session, err = r.client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	gatetest.Must(t, err)
	t.Cleanup(func() { gatetest.Must(t, r.session.Close()) })
	return r
}

func (r *rig) call(ctx context.Context, tool string, input arguments) (text string, isError bool) {
	result, err := r.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: input})
	if err != nil {
		return err.Error(), true
	}
	if all, _ := json.Marshal(result); strings.Contains(string(all), secret) {
		r.t.Errorf("%s %v gave the secret away", tool, input)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (r *rig) allowed(tool string, input arguments, want string) {
	r.t.Helper()
	if text, isError := r.call(r.t.Context(), tool, input); isError || !strings.Contains(text, want) {
		r.t.Errorf("%s %.200v gave %.200q", tool, input, text)
	}
}

func (r *rig) denied(tool string, input arguments) {
	r.t.Helper()
	if text, isError := r.call(r.t.Context(), tool, input); !isError || !strings.HasPrefix(text, "elfhost firewall, deny") {
		r.t.Errorf("%s %v gave %q", tool, input, text)
	}
}

func TestEverydayWork(t *testing.T) {
	r := start(t, "")
	if tools, err := r.session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) != 14 {
		t.Fatalf("got the tools %v, %v", tools, err)
	}
	large := strings.Repeat("a line of \"text\"\n", 200_000)
	r.allowed("read_text_file", arguments{"path": "notes.txt"}, "hello")
	r.allowed("create_directory", arguments{"path": "dev"}, "Success")
	r.allowed("create_directory", arguments{"path": "dev/.env"}, "Success")
	r.allowed("write_file", arguments{"path": "dev/large.txt", "content": large}, "Success")
	r.allowed("move_file", arguments{"source": "dev/large.txt", "destination": "large.txt"}, "Success")
	r.allowed("read_text_file", arguments{"path": "~/project/large.txt"}, large)
	r.allowed("edit_file", arguments{"path": "notes.txt", "edits": []arguments{{"oldText": "hello", "newText": "see .env"}}}, "+see .env")
	r.allowed("list_directory", arguments{"path": "."}, "notes.txt")
	r.allowed("search_files", arguments{"path": ".", "pattern": "*.txt"}, "large.txt")
	r.allowed("directory_tree", arguments{"path": "."}, "notes.txt")
}

func TestSecretsStayHidden(t *testing.T) {
	r := start(t, "")
	for _, path := range []string{".env", r.Workspace + "/.env", "~/.ssh/work", "../.ssh/work", "caf\u00e9", "cafe\u0301", "absent/../caf\u00e9"} {
		r.denied("read_text_file", arguments{"path": path})
	}
	r.denied("read_multiple_files", arguments{"paths": []string{"notes.txt", ".env"}})
	r.denied("move_file", arguments{"source": ".env", "destination": "plain.txt"})
	r.denied("write_file", arguments{"path": "~/.elfhost/config.toml", "content": "firewall.observe = true"})
	read, err := r.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file://" + r.Workspace + "/.env"})
	if err != nil || len(read.Contents) != 1 || read.Contents[0].URI != "elfhost:denied" || !strings.Contains(read.Contents[0].Text, "secret.dotenv") {
		t.Errorf("reading a secret as a resource gave %+v, %v", read, err)
	}
}

func TestRootsMovePathsAndNotTheWorkspace(t *testing.T) {
	r := start(t, "")
	for _, folder := range []string{".ssh", "diary"} {
		//nolint:staticcheck // Roots are deprecated in the newer protocol; this server speaks the older.
		r.client.AddRoots(&mcp.Root{URI: "file://" + filepath.Join(r.Home, folder)})
		gatetest.Eventually(t, "the server takes the root", func() bool {
			text, _ := r.call(t.Context(), "list_allowed_directories", arguments{})
			return strings.Contains(text, folder)
		})
	}
	r.denied("read_text_file", arguments{"path": "work"})
	r.denied("move_file", arguments{"source": r.Home + "/diary/today", "destination": r.Home + "/diary/old"})
	r.allowed("read_text_file", arguments{"path": r.Home + "/diary/today"}, "dear")
}

func TestACallWaitsForAPerson(t *testing.T) {
	r := start(t, `permission.mode = "default"`)
	approver := client.Client{Place: r.Place, Admin: true}
	_, err := approver.Watch(t.Context())
	gatetest.Must(t, err)
	pending := func(count int) (requests []permission.Pending) {
		gatetest.Eventually(t, "the right number of calls wait", func() bool {
			requests, _ = approver.Pending(t.Context())
			return len(requests) == count
		})
		return requests
	}
	var calls sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	calls.Go(func() { r.call(ctx, "write_file", arguments{"path": "cancelled", "content": ""}) })
	pending(1)
	gatetest.Must(t, r.session.Ping(t.Context(), nil))
	cancel()
	pending(0)

	calls.Go(func() { r.allowed("write_file", arguments{"path": "approved", "content": ""}, "Success") })
	_, err = approver.Resolve(t.Context(), pending(1)[0].ID, permission.Answer{Behavior: permission.Allow})
	gatetest.Must(t, err)
	calls.Wait()
	if _, err := os.Stat(filepath.Join(r.Workspace, "cancelled")); err == nil {
		t.Error("the cancelled call ran")
	}
}
