package permission

import (
	"strings"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// prompt writes [Pending.Prompt].
func prompt(req Request) string {
	lines := []string{describe.Call(req.Call)}
	field := func(label, value string) {
		if value != "" {
			lines = append(lines, label+": "+plain.Line(value))
		}
	}
	field("Session", req.Session)
	if req.Channel != nil {
		field("Requested by", req.Channel.User())
	}
	for _, ask := range req.Asks {
		field("Flagged", ask.Reason+" ("+ask.Rule+")")
	}
	for _, target := range describe.Targets(req.Call, req.Effects) {
		field("Replaces", target.Replaces)
	}
	field("Guardian", req.Opinion)
	for i, effect := range describe.Effects(req.Effects) {
		if i == 0 {
			lines = append(lines, "Effects:")
		}
		lines = append(lines, "  - "+effect)
	}
	return strings.Join(lines, "\n")
}
