package console

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Update tells a page of a request that is pending, of how one was settled, or only of the time.
// A second card for a request replaces the first.
type Update struct {
	Now    time.Time          `json:"now,omitzero"`
	ID     string             `json:"id,omitempty"`
	Card   *Card              `json:"card,omitempty"`
	Result *permission.Result `json:"result,omitempty"`
}

// Card is all that a person needs to judge a request. The page spells out hidden characters.
type Card struct {
	Tool string `json:"tool"`
	// Arguments and Diffs together hold the call's whole input.
	Arguments []describe.Argument `json:"arguments,omitempty"`
	Diffs     []Diff              `json:"diffs,omitempty"`
	// Replaces says what the call would overwrite that no diff shows.
	Replaces []string `json:"replaces,omitempty"`
	// Version changes with Diffs and Replaces, which are all that can change while a request waits.
	Version   string        `json:"version"`
	Effects   []string      `json:"effects,omitempty"`
	Asks      []sdk.Finding `json:"asks,omitempty"`
	Opinion   string        `json:"opinion,omitempty"`
	Cwd       string        `json:"cwd,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	Session   string        `json:"session,omitempty"`
	Requester string        `json:"requester,omitempty"`
	Remote    bool          `json:"remote,omitzero"`
	// Lasting is the answer that the Allow for Session button gives. It is empty if none would be remembered.
	Lasting  permission.Behavior `json:"lasting,omitempty"`
	Deadline time.Time           `json:"deadline"`
}

// Answer is a page's answer, with the [Card.Version] that the person saw.
type Answer struct {
	api.Answer
	Version string `json:"version"`
}

// Trial is the firewall's judgement on a call that was only tried.
type Trial struct {
	audit.Finding
	Observed    bool              `json:"observed,omitzero"`
	Explanation judge.Explanation `json:"explanation"`
}

// NewUpdate lays out a change.
func NewUpdate(change permission.Change, roles *permission.Roles) Update {
	if change.Result != nil {
		return Update{ID: change.ID, Result: change.Result}
	}
	card := &Card{
		Tool: change.Tool, Effects: describe.Effects(change.Effects), Asks: change.Asks, Opinion: change.Opinion,
		Cwd: change.Cwd, Workspace: change.Workspace, Session: change.Session, Remote: change.Remote, Deadline: change.Deadline,
	}
	input := maps.Clone(change.Input)
	card.Diffs, card.Replaces = extractDiffs(input, change.Pending)
	card.Version = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", card.Diffs, card.Replaces)))
	card.Arguments = describe.Arguments(input)
	lasting := permission.AllowSession
	if from := change.Channel; from != nil && from.Sender != "" {
		card.Requester = from.User()
		if roles.Of(*from) != permission.Admin {
			lasting = permission.Always
		}
	}
	if change.Rememberable {
		card.Lasting = lasting
	}
	return Update{ID: change.ID, Card: card}
}
