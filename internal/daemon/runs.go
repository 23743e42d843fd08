package daemon

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
)

const (
	// maxUnnamedCalls is how many calls without an ID of the agent's can be under way at once.
	maxUnnamedCalls = 4096
	maxNameLength   = 1 << 10
)

// callIDs gives a call, and the agent's later report that it ran, the same ID. Where the agent has
// an ID, it is a hash of that, and so outlives the daemon. Otherwise it is random and remembered by
// the call's input: a hash of the input would let a reader of the log test guesses at a masked password.
type callIDs struct{ byInput *lru.Cache[string, string] }

func newCallIDs() callIDs {
	byInput, _ := lru.New[string, string](maxUnnamedCalls) // It fails only for a size below 1.
	return callIDs{byInput}
}

func (c callIDs) before(p *agents.Payload) string {
	if p.CallID == "" {
		c.byInput.Add(shortHash(p.Session, p.Tool, p.Input), shortHash(rand.Text()))
	}
	return c.after(p)
}

// after returns nothing for a call that is not known.
func (c callIDs) after(p *agents.Payload) string {
	if p.CallID != "" {
		return shortHash(p.Session, p.CallID)
	}
	id, _ := c.byInput.Get(shortHash(p.Session, p.Tool, p.Input))
	return id
}

func shortHash(parts ...any) string {
	sum := sha256.Sum256([]byte(redact.Encode(parts)))
	return hex.EncodeToString(sum[:10])
}

// recordRun records an agent's report that it ran a call.
func (s *Server) recordRun(agent *agents.Agent, p *agents.Payload) {
	if id := s.callIDs.after(p); id != "" {
		s.gate.Record(audit.Event{Type: audit.CallRan, Session: plain.Shorten(p.Session, maxNameLength), Agent: agent.Name, Call: id})
	}
}
