package api

import (
	"time"

	"github.com/elfhost/elfhost/permission"
)

// AnswerLife is how long an approver waits to hear that an answer arrived.
const AnswerLife = 3 * time.Second

// Answer is a person's answer on its way to the daemon.
type Answer struct {
	permission.Answer
	// Expires is when the sender stops waiting, by the daemon's clock. A yes that arrives later is
	// refused, as the person may have said no since.
	Expires time.Time `json:"expires,omitzero"`
}
