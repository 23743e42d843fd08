package permission

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
)

// shellTools take a description or justification, which is for people and changes nothing.
var shellTools = []string{"Bash", "Monitor", "PowerShell"}

// grant is what one remembered answer covers. It never carries over to another requester.
type grant struct {
	requester   Channel
	tool        string
	fingerprint [sha256.Size]byte // zero for any call of the tool
}

// grants holds, for each lasting answer that a request can get, what that answer would cover. If one
// of them was remembered earlier, the request needs no answer.
type grants map[Behavior]grant

func grantsFor(req Request, role Role) grants {
	if req.Session == "" || len(req.Asks) > 0 {
		return nil
	}
	covered := grant{tool: req.Call.Tool}
	if req.Channel != nil {
		covered.requester = *req.Channel
	}
	all := grants{}
	if role == Admin {
		all[AllowSession] = covered
	}
	// A call that cannot be encoded exactly cannot be recognised again.
	if sum, err := fingerprint(req); err == nil {
		covered.fingerprint = sum
		all[Always] = covered
	}
	return all
}

// narrow returns the widest yes that the request permits and that is no wider than wanted.
func (g grants) narrow(wanted Behavior) Behavior {
	if _, ok := g[AllowSession]; ok && wanted == AllowSession {
		return AllowSession
	}
	if _, ok := g[Always]; ok && wanted != Allow {
		return Always
	}
	return Allow
}

// fingerprint hashes the tool, the arguments that affect behaviour, and the effects.
func fingerprint(req Request) ([sha256.Size]byte, error) {
	call := req.Call
	if slices.Contains(shellTools, call.Tool) {
		call.Input = maps.Clone(call.Input)
		delete(call.Input, "description")
		delete(call.Input, "justification")
	}
	parts := []any{call, call.Remote}
	if req.Effects != nil {
		effects := *req.Effects
		effects.Args = nil   // the input again, description included
		effects.Labels = nil // a label that matters to this call makes a rule ask, and no grant covers that
		parts = append(parts, &effects)
	}
	encoded, err := json.Marshal(parts, json.Deterministic(true))
	return sha256.Sum256(encoded), err
}
