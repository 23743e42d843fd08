package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

const codexTimeout = 20 * time.Second

// checkCodexTrust finds a hook that Codex skips. Its config shows whether the hook was ever
// trusted, but only Codex can tell whether it has changed since.
func (e *exam) checkCodexTrust(ctx context.Context, ours []setup.Hook) {
	const fix = "start `codex` and trust elfhost's hooks when it asks, or under /hooks"
	setup := e.settings.Setup
	config := filepath.Join(filepath.Dir(setup.File), "config.toml")
	for _, h := range ours {
		if h.Event != e.settings.Agent.ToolEvent {
			continue
		}
		key := fmt.Sprintf("%s:pre_tool_use:%d:%d", setup.File, h.Group, h.Index)
		value, _ := e.first([]string{config}, "hooks", "state", key)
		recorded, _ := value.(map[string]any)
		if recorded["enabled"] == false {
			e.report(Fail, "the hook is disabled in "+config, "start `codex` and enable it under /hooks")
			continue
		}
		switch status, err := e.askCodex(ctx, h.Fields["command"]); {
		case err == nil && status == "trusted":
			e.report(OK, "the hook is trusted", "")
		case err == nil:
			e.report(Fail, "Codex skips the hook, which is not trusted: it reports it as "+status, fix)
		case recorded["trusted_hash"] == nil:
			e.report(Fail, "the hook is untrusted, so Codex silently skips it", fix)
		default:
			e.report(Warn, "the hook was trusted once, but Codex could not be asked whether it still is: "+err.Error(), fix)
		}
	}
}

// hooksList is the answer of Codex's app server to hooks/list.
type hooksList struct {
	ID     any
	Result struct {
		Data []struct {
			Hooks []struct{ Command, TrustStatus string }
		}
	}
}

// askCodex returns the trust status that Codex gives to the hook with this command.
func (e *exam) askCodex(ctx context.Context, command any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	server := exec.CommandContext(ctx, "codex", "app-server")
	server.Dir, server.WaitDelay = e.Env.Cwd, time.Second
	cwd, errCwd := json.Marshal(e.Env.Cwd)
	stdin, errIn := server.StdinPipe()
	stdout, errOut := server.StdoutPipe()
	if err := errors.Join(errCwd, errIn, errOut, server.Start()); err != nil {
		return "", err
	}
	defer func() { _, _ = stdin.Close(), server.Wait() }() // the end of its input ends the server
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	_, err := fmt.Fprintf(stdin, `{"id":"hello","method":"initialize","params":{"clientInfo":{"name":"elfhost","version":"1"}}}
{"method":"initialized"}
{"id":"list","method":"hooks/list","params":{"cwds":[%s]}}
`, cwd)
	if err != nil {
		return "", err
	}
	for line := range textfile.Lines(stdout, strictjson.MaxBytes) {
		var list hooksList
		if _ = json.Unmarshal(line.Text, &list, json.MatchCaseInsensitiveNames(true)); list.ID != "list" {
			continue
		} else if len(list.Result.Data) == 0 {
			break
		}
		for _, listed := range list.Result.Data[0].Hooks {
			if listed.Command == command {
				return listed.TrustStatus, nil
			}
		}
		return "not loaded", nil
	}
	return "", errors.New("codex app-server did not list its hooks")
}
