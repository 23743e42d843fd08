package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/confine"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/policy"
)

// Examine looks at the daemon, and then at the agents as [Doctor.Agents] does.
func (d Doctor) Examine(ctx context.Context, daemon client.Client, named []*agents.Agent) []Result {
	if _, err := daemon.Status(ctx); errors.As(err, new(client.NotAnswering)) {
		return unusable(daemon, err) // Each canary would wait for it, to say the same.
	}
	return slices.Concat(Daemon(ctx, daemon), d.projectFiles(ctx, daemon.Place), d.Agents(ctx, named), confinement())
}

// confinement is no failure, since the hooks guard without it.
func confinement() []Result {
	if err := confine.Check(); err != nil {
		return []Result{{Note, "run", "not available, because " + err.Error(), ""}}
	}
	return []Result{{OK, "run", "available: `elfhost run -- AGENT` also confines what the agent starts", ""}}
}

func unusable(daemon client.Client, cause error) []Result {
	return []Result{{Fail, "daemon", "every call is denied, because " + cause.Error(), "mend that cause; the daemon's log is " + daemon.Dir.Log()}}
}

// Daemon examines the daemon, which it starts as a hook would, and the layers in it.
func Daemon(ctx context.Context, daemon client.Client) []Result {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the daemon is not answering"))
	defer cancel()
	status, err := daemon.Refresh(ctx)
	if err != nil {
		return unusable(daemon, err)
	}
	results := layers(status, daemon.Dir.Config())
	if status.Guardian.Mode == guardian.Off && status.Guardian.MessageMode == guardian.Off {
		return results
	}
	if err := daemon.Do(ctx, http.MethodPost, "/v1/guardian/probe", nil, nil); err != nil {
		return append(results, Result{Fail, "guardian", "the model gives no review: " + err.Error(),
			"start the model's server, or correct base_url, model and the key under [guardian] in " + daemon.Dir.Config()})
	}
	return append(results, Result{OK, "guardian", status.Guardian.Model + " answered a review", ""})
}

func layers(status api.Status, config string) []Result {
	results := []Result{{OK, "daemon", fmt.Sprintf("running as process %d, with %d plugins", status.PID, len(status.Plugins)), ""}}
	if status.System != "" {
		results = append(results, Result{OK, "system", status.System + " is in force, and local settings can only tighten it", ""})
	}
	for _, ignored := range status.Ignored {
		results = append(results, Result{Warn, "ignored", ignored, ""})
	}
	if status.Observe {
		results = append(results, Result{Fail, "firewall", "it only observes, and stops nothing", "remove observe from [firewall] in " + config})
	}
	results = append(results, switchedOff(status.RulesOff, config)...)
	for _, fault := range status.Faults() {
		fix := "check its section in " + config
		switch fault.Part {
		case api.PartGuardian:
			continue // The probe that follows is newer.
		case api.PartPolicy:
			fix = "correct or remove " + fault.File + ", then run `elfhost reload`"
			if fault.File == policy.SystemFolder {
				fix = "have the machine's administrator correct " + fault.File
			}
		case api.PartAudit:
			fix = "make room on the state folder's disk, and see that it can be written"
		}
		results = append(results, Result{Fail, fault.Part, fault.Cause, fix})
	}
	return results
}
