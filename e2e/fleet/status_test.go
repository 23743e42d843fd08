//go:build e2e

package fleet_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestStatusNamesTheGuardedAgents(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "", "laptop").init()
	n := r.join("laptop", "")
	install := func(agent string) {
		_, err := run(t, n.Scratch, "install", agent)
		gatetest.Must(t, err)
	}
	table := func() string { return strings.Join(strings.Fields(r.run("fleet", "status")), " ") }
	r.awaitHealth("laptop", "no-hook")
	wantText(t, table(), "GUARDED UNGUARDED", " none none")
	wantText(t, r.run("fleet", "status", "--json"), `"agents":[]`)

	install("claude-code")
	gatetest.Must(t, os.Mkdir(filepath.Join(n.Home, ".gemini"), 0o700))
	r.awaitHealth("laptop", "unguarded")
	wantText(t, table(), " claude-code gemini-cli", "laptop: gemini-cli is unguarded: the hook is not installed")
	wantText(t, r.run("fleet", "status", "--json"), `{"name":"claude-code","guarded":true}`, `{"name":"gemini-cli","guarded":false,"cause":`)

	install("gemini-cli")
	r.awaitHealth("laptop", "ok")
	wantText(t, table(), " claude-code,gemini-cli none")
}

func TestStatusShowsAFailingExport(t *testing.T) {
	t.Parallel()
	collector := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(collector.Close)
	r := newRig(t, 1, "", "a").init()
	r.join("a", "[audit.otlp]\nurl = '"+collector.URL+"'")
	r.awaitHealth("a", "problem")
	wantText(t, r.run("fleet", "status"), "a: exporting: the collector answers 404")
}
