package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

const (
	statusVersion = 1
	// silence is how long a node goes unheard before it counts as away.
	silence = 3 * heartbeat
	// maxNotes bounds each list of a status.
	maxNotes = 8
)

// Status is what a node says of itself.
type Status struct {
	Format   int            `json:"v"`
	Version  string         `json:"version"`
	Labels   release.Labels `json:"labels,omitempty"`
	Releases []release.Info `json:"releases,omitempty"`
	Refused  []Refusal      `json:"refused,omitempty"`
	Problems []string       `json:"problems,omitempty"`
	// Ignored lists the local settings and plugins that the release overrides.
	Ignored []string `json:"ignored,omitempty"`
	// Agents is empty if the node has none, and nil if its elfhost does not report them.
	Agents []doctor.Standing `json:"agents,omitzero"`
	// Records counts the node's audit records, and Lag those that the broker does not have yet.
	Records uint64 `json:"audit_records"`
	Lag     uint64 `json:"audit_lag"`
	Stopped bool   `json:"stopped,omitempty"`
}

func (m *member) status() Status {
	rules := m.Policy.Status()
	m.mu.Lock()
	defer m.mu.Unlock()
	s := Status{Format: statusVersion, Version: m.Version, Labels: m.Config.Labels, Releases: rules.Releases, Refused: m.refused}
	for _, problem := range rules.Problems {
		s.Problems = append(s.Problems, problem.Error())
	}
	if err := m.belowFloor(&s); err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	if m.Log != nil {
		log := m.Log.Stats()
		s.Records, s.Lag = log.Last, log.Last-min(m.forwarded, log.Last)
		if log.Error != "" {
			s.Problems = append(s.Problems, "the audit log: "+log.Error)
		}
	}
	if m.forwarding != nil {
		s.Problems = append(s.Problems, "forwarding: "+m.forwarding.Error())
	}
	if m.ExportFailure != nil {
		if cause := m.ExportFailure(); cause != "" {
			s.Problems = append(s.Problems, "exporting: "+cause)
		}
	}
	s.Problems, s.Ignored = brief(s.Problems), brief(rules.Ignored)
	return s
}

// belowFloor shows a broker that withholds the releases which the node knows to exist.
func (m *member) belowFloor(s *Status) error {
	if release.InForce(s.Releases, false) >= m.Config.MinRelease {
		return nil
	}
	return fmt.Errorf("the node has yet to get release %d, its min_release, or a later one", m.Config.MinRelease)
}

func brief(notes []string) (short []string) {
	for _, note := range notes[:min(len(notes), maxNotes)] {
		short = append(short, plain.Shorten(note, maxCause))
	}
	if len(notes) > maxNotes {
		short = append(short, fmt.Sprintf("and %d more", len(notes)-maxNotes))
	}
	return short
}

// reporter sends a node's status at each heartbeat, and sooner if there is news.
type reporter struct {
	*member
	broker broker
	sent   Status
	sentAt time.Time
	// agents is what was found at the time surveyed.
	agents   []doctor.Standing
	surveyed time.Time
}

func (r *reporter) report(ctx context.Context, stopped bool) error {
	r.survey(ctx)
	s := r.status()
	if s.Agents, s.Stopped = r.agents, stopped; !signalled(r.resend) && !r.isNews(s) {
		return nil
	}
	data, err := stablejson.Marshal(s)
	if err == nil {
		_, err = r.broker.put(ctx, message{subject: statusSubject + r.Config.Name, data: data}, nil)
	}
	if r.sent, r.sentAt = s, time.Now(); err != nil {
		r.sentAt = time.Time{}
	}
	return err
}

// isNews leaves out the counts, which a busy node changes all the time, unless a lag has cleared.
func (r *reporter) isNews(s Status) bool {
	cleared := r.sent.Lag > 0 && s.Lag == 0
	s.Records, s.Lag = r.sent.Records, r.sent.Lag
	return cleared || time.Since(r.sentAt) >= heartbeat || !reflect.DeepEqual(s, r.sent)
}

// NodeStatus is a node as an operator sees it.
type NodeStatus struct {
	Name string `json:"node"`
	// Health is "ok", "no-hook", "behind", "problem", "unguarded", "refusing", "silent" or "stopped".
	Health string `json:"health"`
	// Contact is when the broker last heard from the node.
	Contact time.Time `json:"last_contact"`
	Status
}

// Nodes lists the nodes by name.
func (o *Operator) Nodes(ctx context.Context) ([]NodeStatus, error) {
	x, err := readIndex(ctx, o.broker)
	if err != nil && !errors.Is(err, errBadIndex) {
		return nil, err
	} else if err != nil {
		o.Warn(err)
	}
	// Nodes are compared with the broker's list, and would look current beside one that was set back.
	for _, shadow := range []bool{false, true} {
		own, err := o.lastSigned(shadow)
		if err = cmp.Or(err, x.lacks(own, shadow)); err != nil {
			o.Warn(err)
		}
	}
	var nodes []NodeStatus
	for m, err := range o.broker.scan(ctx, selection{stream: statusStream, subjects: statusSubject + "*"}) {
		if err != nil {
			return nil, err
		}
		node := NodeStatus{Name: strings.TrimPrefix(m.subject, statusSubject), Contact: m.time}
		if json.Unmarshal(m.data, &node.Status) != nil || node.Format != statusVersion {
			node.Status = Status{Problems: []string{"its status is damaged, or from a newer elfhost"}}
		}
		node.Health = node.health(&x)
		nodes = append(nodes, node)
	}
	// A node that reported during the scan is there twice.
	slices.SortFunc(nodes, func(a, b NodeStatus) int { return cmp.Or(cmp.Compare(a.Name, b.Name), b.Contact.Compare(a.Contact)) })
	return slices.CompactFunc(nodes, func(a, b NodeStatus) bool { return a.Name == b.Name }), nil
}

func (n *NodeStatus) health(x *index) string {
	enforced, _ := x.current(n.Labels, false)
	shadow, _ := x.current(n.Labels, true)
	switch {
	case n.Stopped:
		return "stopped"
	case time.Since(n.Contact) > silence:
		return "silent"
	case len(n.Refused) > 0:
		return "refusing"
	case len(n.AgentNames(false)) > 0:
		return "unguarded"
	case len(n.Problems) > 0:
		return "problem"
	case release.InForce(n.Releases, false) < enforced.Sequence || release.InForce(n.Releases, true) < shadow.Sequence:
		return "behind"
	case n.Agents != nil && len(n.Agents) == 0:
		return "no-hook"
	}
	return "ok"
}
