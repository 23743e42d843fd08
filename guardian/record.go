package guardian

import (
	"maps"
	"strconv"

	"github.com/elfhost/elfhost/audit"
)

// record completes event with the review, and makes the review known to the audit log, Health and the logger.
func (g *Guardian) record(event audit.Event, mode Mode, review Review) audit.Event {
	details := map[string]string{
		"mode":       string(mode),
		"model":      g.config.Model,
		"verdict":    string(review.Verdict),
		"risk_level": string(review.RiskLevel),
		"model_risk": string(review.ModelRisk),
		"rule":       review.Rule,
		"cached":     strconv.FormatBool(review.Cached),
	}
	event.Severity = audit.Info
	if review.RiskLevel == Critical {
		event.Severity = audit.Critical
	} else if review.Rule != "" || review.Err != nil {
		event.Severity = audit.Warn
	}
	if review.Err != nil {
		details["error"] = review.Err.Error()
		details["failed_open"] = strconv.FormatBool(!review.blocked())
		g.config.Logger.Warn("the guardian has no assessment", "verdict", review.Verdict, "error", review.Err)
	}
	maps.Copy(details, event.Details)
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	event.Message, event.Details = review.Reason, details
	g.count(review)
	g.config.Audit.Record(event)
	return event
}

func (g *Guardian) count(review Review) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for counter, counts := range map[*int64]bool{
		&g.health.Reviews:    true,
		&g.health.Cached:     review.Cached,
		&g.health.Blocked:    review.blocked(),
		&g.health.Errors:     review.Err != nil,
		&g.health.FailedOpen: review.Err != nil && !review.blocked(),
	} {
		if counts {
			*counter++
		}
	}
}
