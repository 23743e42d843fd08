package activity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/elfhost/elfhost/audit"
)

// CanarySession is the session of the test calls that `elfhost doctor` makes.
const CanarySession = "elfhost-doctor"

// Counts sorts calls by how they were handled.
type Counts struct {
	Calls    int `json:"calls"`
	Pass     int `json:"pass"`
	Observed int `json:"observed"`
	Ask      int `json:"ask"`
	Deny     int `json:"deny"`
	// Approved counts the asks that got a yes, and Ran the calls that their agent said it ran.
	Approved int `json:"approved"`
	Ran      int `json:"ran"`
}

// Add counts a call.
func (c *Counts) Add(call *audit.Record, ran bool) {
	c.AddHandled(call.Handled())
	if call.Handled() == audit.Asked && (ran || call.Type == audit.PermissionGranted) {
		c.Approved++
	}
	if ran {
		c.Ran++
	}
}

// AddHandled counts a call, but not what became of it.
func (c *Counts) AddHandled(handled audit.Handling) {
	c.Calls++
	switch handled {
	case audit.Passed:
		c.Pass++
	case audit.Observed:
		c.Observed++
	case audit.Denied:
		c.Deny++
	case audit.Asked:
		c.Ask++
	}
}

// Group is the calls of one rule, project or agent. Its name is empty if their records have none.
type Group struct {
	Name string `json:"name"`
	Counts
}

// Groups counts calls by name.
type Groups map[string]Group

// Add counts a call under each name.
func (g Groups) Add(call *audit.Record, ran bool, names ...string) {
	for _, name := range names {
		group := Group{name, g[name].Counts}
		group.Add(call, ran)
		g[name] = group
	}
}

// Sorted puts the group with the most stops first.
func (g Groups) Sorted() []Group {
	groups := slices.AppendSeq([]Group{}, maps.Values(g))
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or((b.Ask+b.Deny)-(a.Ask+a.Deny), b.Calls-a.Calls, cmp.Compare(a.Name, b.Name))
	})
	return groups
}

// Summary is the totals of some calls. A call counts under each rule that objected to it.
type Summary struct {
	// First and Last are the times of the first and last call.
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	Total    Counts    `json:"total"`
	Rules    []Group   `json:"rules"`
	Projects []Group   `json:"projects"`
	Agents   []Group   `json:"agents"`
	// Canaries counts the calls that are left out, since doctor made them and no agent did.
	Canaries int `json:"canaries,omitzero"`
}

// Sum counts the calls that q selects. With an error, it has counted those that it could read.
func Sum(ctx context.Context, log Log, q audit.Query) (s Summary, firstErr error) {
	runs, rules, projects, agents := NewRuns(log), Groups{}, Groups{}, Groups{}
	q.Brief, q.Except = true, []audit.Type{audit.CallRan}
	for call, err := range log.List(ctx, q) {
		if firstErr = cmp.Or(firstErr, err); call.Decision == nil {
			continue
		}
		if call.Session == CanarySession && q.Session != CanarySession {
			s.Canaries++
			continue
		}
		ran := runs.Ran(ctx, &call)
		s.First, s.Last = cmp.Or(s.First, call.Time), call.Time
		s.Total.Add(&call, ran)
		rules.Add(&call, ran, call.Rules()...)
		projects.Add(&call, ran, call.Project)
		agents.Add(&call, ran, call.Agent)
	}
	s.Rules, s.Projects, s.Agents = rules.Sorted(), projects.Sorted(), agents.Sorted()
	return s, cmp.Or(firstErr, runs.Err())
}
