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
	if review.Err != nil {
		details["error"] = review.Err.Error()
		details["failed_open"] = strconv.FormatBool(review.failedOpen())
		g.config.Logger.Warn("the guardian has no assessment", "verdict", review.Verdict, "error", review.Err)
	}
	maps.Copy(details, event.Details)
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	event.Severity, event.Message, event.Details = severity(review), review.Reason, details
	g.health.count(review)
	g.config.Audit.Record(event)
	return event
}

func severity(review Review) audit.Severity {
	switch {
	case review.RiskLevel == Critical:
		return audit.Critical
	case review.Rule != "" || review.Err != nil:
		return audit.Warn
	default:
		return audit.Info
	}
}
