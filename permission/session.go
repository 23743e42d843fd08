package permission

import (
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// sessionIdle ends a session that its caller never ended. It is longer than a break and shorter than a night.
	sessionIdle = 8 * time.Hour
	// maxSessions and maxGrants bound memory. Forgetting only means asking again.
	maxSessions = 10_000
	maxGrants   = 1000
)

// sessions holds the sessions that have remembered answers, in order of last use.
type sessions struct {
	byID *simplelru.LRU[string, *session]
}

type session struct {
	lastUsed  time.Time
	grantedBy map[grant]string
}

func newSessions() sessions {
	byID, _ := simplelru.NewLRU[string, *session](maxSessions, nil) // fails only for a size below one
	return sessions{byID}
}

// use drops the idle sessions, then returns the named one, if it is left, as just used.
func (s sessions) use(id string) (*session, bool) {
	for {
		_, oldest, ok := s.byID.GetOldest()
		if !ok || time.Since(oldest.lastUsed) < sessionIdle {
			break
		}
		s.byID.RemoveOldest()
	}
	found, ok := s.byID.Get(id)
	if ok {
		// The wall clock, as the monotonic one stops while a laptop sleeps.
		found.lastUsed = time.Now().Round(0)
	}
	return found, ok
}

func (s sessions) remember(id string, covered grant, by string) {
	found, ok := s.use(id)
	if !ok {
		found = &session{lastUsed: time.Now().Round(0), grantedBy: map[grant]string{}}
		s.byID.Add(id, found)
	}
	if len(found.grantedBy) >= maxGrants {
		clear(found.grantedBy)
	}
	found.grantedBy[covered] = by
}

// recall allows a request if one of its grants was given earlier in its session.
func (s sessions) recall(id string, wanted grants) (Result, bool) {
	found, ok := s.use(id)
	if !ok {
		return Result{}, false
	}
	for _, behavior := range []Behavior{Always, AllowSession} {
		if covered, possible := wanted[behavior]; possible {
			if by, ok := found.grantedBy[covered]; ok {
				return Result{Verdict: sdk.Pass, Outcome: Remembered, Reason: "allowed earlier in this session", By: by}, true
			}
		}
	}
	return Result{}, false
}
