package fleet

import (
	"context"
	"time"

	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// surveyInterval is how often a node reads its agents' settings.
const surveyInterval = 10 * time.Second

// survey brings the agents up to date, if that is due. A home folder that does not answer leaves the node
// silent, but does not keep its daemon from stopping.
func (r *reporter) survey(ctx context.Context) {
	if r.Survey == nil || time.Since(r.surveyed) < surveyInterval {
		return
	}
	found := make(chan []doctor.Standing, 1)
	go func() { found <- r.Survey() }()
	select {
	case r.agents = <-found:
		r.surveyed = time.Now()
		for i, agent := range r.agents {
			r.agents[i].Cause = plain.Shorten(agent.Cause, maxCause)
		}
	case <-ctx.Done():
	}
}

// AgentNames lists the agents that are guarded, or those that are not.
func (s *Status) AgentNames(guarded bool) (names []string) {
	for _, agent := range s.Agents {
		if agent.Guarded == guarded {
			names = append(names, agent.Name)
		}
	}
	return names
}
