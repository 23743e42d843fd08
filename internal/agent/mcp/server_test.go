package mcp

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"
)

func runScript(ctx context.Context, t *testing.T, script string, stdin io.Reader) (stdout, stderr string, err error) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the test's server needs bash")
	}
	var out, log strings.Builder
	err = testProxy(t, make(judge), t.TempDir()).run(ctx, []string{"bash", "-c", script}, stdin, &out, &log)
	return out.String(), log.String(), err
}

func TestRunToTheEndOfInput(t *testing.T) {
	stdout, stderr, err := runScript(t.Context(), t, "cat; echo bye >&2", strings.NewReader(call(1, "ok")))
	if stdout != call(1, "ok")+"\n" || stderr != "bye\n" || err != nil {
		t.Errorf("got %q, %q, %v", stdout, stderr, err)
	}
}

func TestRunEndsWhileTheClientIsSilent(t *testing.T) {
	silent, client := io.Pipe()
	defer func() { _ = client.Close() }()
	_, _, err := runScript(t.Context(), t, "exit 7", silent)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
		t.Errorf("a server that died gave %v", err)
	}

	ctx, stop := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(client, "\n")
		_, _ = io.WriteString(client, ping+"\n")
		_, _ = io.WriteString(client, ping+"\n")
		stop()
	}()
	if _, _, err := runScript(ctx, t, "exec sleep 600", silent); err != nil {
		t.Errorf("a server that was told to stop gave %v", err)
	}
}

func TestRunNamesAMissingServer(t *testing.T) {
	err := testProxy(t, nil, "/").run(t.Context(), []string{"./absent"}, strings.NewReader(""), io.Discard, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "./absent") {
		t.Errorf("got %v", err)
	}
}

func TestDefaultName(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@2026.8.31 /srv": "filesystem",
		"/usr/bin/node /opt/server-filesystem/dist/index.js /srv":       "filesystem",
		"uvx mcp-server-git --repository .":                             "git",
		"env A=b python3 -m mcp_server_time":                            "time",
		"docker run -i --rm ghcr.io/github/github-mcp-server:1":         "github",
		"./my__notes.exe": "my-notes",
		"node server.js":  "server",
	} {
		if got := defaultName(strings.Fields(command)); got != want || !validName(got) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	for _, name := range []string{"", "a__b", "a_", "a b", "a/b"} {
		if validName(name) {
			t.Errorf("%q is valid", name)
		}
	}
}
