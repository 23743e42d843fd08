package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/api"
	"github.com/elfhost/elfhost/internal/client"
)

// Daemon examines the daemon, which it starts as a hook would, and the layers in it.
func Daemon(ctx context.Context, daemon client.Client) []Result {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the daemon is not answering"))
	defer cancel()
	status, err := daemon.Reload(ctx)
	if err != nil {
		return []Result{{Fail, "daemon", "every call is denied, because " + err.Error(), "mend that cause; `elfhost serve` shows the daemon's log as it starts"}}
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
	for _, problem := range status.Problems {
		results = append(results, Result{Fail, "policy", problem.Error(), "correct or remove " + problem.File})
	}
	if status.Observe {
		results = append(results, Result{Fail, "firewall", "it only observes, and stops nothing", "remove observe from [firewall] in " + config})
	}
	if status.Audit.Error != "" {
		results = append(results, Result{Warn, "audit", "events are being lost: " + status.Audit.Error, "make room on the state folder's disk, and see that it can be written"})
	}
	for _, service := range status.Services {
		if service.Error != "" {
			results = append(results, Result{Warn, service.Name, service.Error, "check its section in " + config})
		}
	}
	return results
}
