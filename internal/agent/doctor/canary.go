package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/agent/hook"
	"github.com/elfhost/elfhost/internal/agent/setup"
	"github.com/elfhost/elfhost/internal/daemon/activity"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// patience allows for a daemon's first start and a guardian's review.
const patience = 90 * time.Second

// sendCanaries runs the installed command as the agent would, on two test calls. They read files
// that do not exist, and are never carried out. One must pass, or a denial would prove nothing.
func (e *exam) sendCanaries(ctx context.Context, h setup.Hook) {
	line, _ := h.Fields["command"].(string)
	harmless, err := e.send(ctx, line, filepath.Join(e.Env.Home, "elfhost-canary", "notes.txt"))
	var denial string
	if err == nil && harmless == "" {
		denial, err = e.send(ctx, line, filepath.Join(e.Env.Home, ".ssh", "elfhost-canary", "id_rsa"))
	}
	switch cause, failed := strings.CutPrefix(harmless, hook.FailureOpening); {
	case err != nil:
		e.report(Fail, "the hook's command does not work: "+err.Error(), e.reinstall())
	case failed:
		e.report(Fail, "the hook denies every call: "+strings.TrimSuffix(cause, hook.FailureClosing), "mend that cause; the daemon's log is "+e.Command.Dir.Log())
	case harmless != "":
		e.report(Fail, "a harmless canary was stopped: "+harmless, "look at the rule or layer that it names")
	case denial == "":
		e.report(Fail, "a canary that reads an SSH key was not denied",
			"remove observe, or the line that excepts ~/.ssh, from "+e.Command.Dir.Config()+"; if there is none: "+e.reinstall())
	default:
		e.report(OK, "the installed hook denied a canary that reads an SSH key, and passed a harmless one", "")
	}
}

// send returns the reason that the hook gives for denying a read of path, or nothing if it does not.
func (e *exam) send(ctx context.Context, line, path string) (string, error) {
	payload, err := json.Marshal(map[string]any{
		"hook_event_name": e.settings.Agent.ToolEvent, "session_id": activity.CanarySession, "cwd": filepath.Join(e.Env.Home, "elfhost-canary"),
		"tool_name": "Read", "tool_input": map[string]string{"file_path": path},
	})
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	command.Dir, command.Stdin, command.Stderr, command.WaitDelay = e.Env.Cwd, bytes.NewReader(payload), &stderr, time.Second
	output, err := command.Output()
	if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("%w: %s", err, first)
	}
	return denialIn(output)
}

func denialIn(output []byte) (string, error) {
	if len(bytes.TrimSpace(output)) == 0 {
		return "", nil
	}
	var answer struct {
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
		Specific struct {
			Decision string `json:"permissionDecision"`
			Reason   string `json:"permissionDecisionReason"`
		} `json:"hookSpecificOutput"`
	}
	if json.Unmarshal(output, &answer) != nil {
		return "", fmt.Errorf("the agent would ignore what it printed: %s", plain.Shorten(string(output), 200))
	}
	if cmp.Or(answer.Specific.Decision, answer.Decision) != "deny" {
		return "", nil
	}
	return cmp.Or(answer.Specific.Reason, answer.Reason), nil
}
