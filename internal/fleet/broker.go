// Package fleet carries signed releases to nodes, and their status and audit logs back, over NATS
// JetStream. No decision waits for any of it.
//
// The broker is trusted with nothing but storage. A node makes no consumer and asks for no stream's
// details: it gets single messages by subject, which permissions can confine to its own.
package fleet

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
)

// The layout on the broker. examples/fleet/users.sh grants rights to these subjects.
const (
	policyBucket = "elfhost_policy"
	policyStream = "KV_" + policyBucket
	// indexSubject lists the current releases. Changes to it are announced on noticeSubject.
	indexSubject  = "$KV." + policyBucket + ".index"
	noticeSubject = "elfhost.released"
	// blobSubject is followed by a digest and the number of a chunk.
	blobSubject = "$KV." + policyBucket + ".blob."

	// statusStream is no bucket, since whoever may write one key of a bucket can roll up all.
	statusStream = "elfhost_status"
	// statusSubject is followed by a node's name.
	statusSubject = "elfhost.status."

	auditStream = "elfhost_audit"
	// auditSubject is followed by a node's name and the identity of its log.
	auditSubject = "elfhost.audit."
)

// maxMessageBytes is the most data that one message carries. A server can allow less.
const maxMessageBytes = 256 << 10

var (
	errAbsent   = errors.New("the broker has no such message")
	errConflict = errors.New("the broker holds another message than expected")
)

// message is a message in a stream. The broker sets seq and time.
type message struct {
	subject string
	header  nats.Header
	data    []byte
	seq     uint64
	time    time.Time
}

// selection picks messages from a stream.
type selection struct {
	stream, subjects string
	since            time.Time
	// follow goes on waiting for messages after the last.
	follow bool
}

// broker is what a fleet needs of JetStream.
type broker interface {
	// last returns a subject's newest message, or errAbsent. It can lag behind put.
	last(ctx context.Context, stream, subject string) (message, error)
	// put stores a message and returns its number. Given after, it fails with errConflict unless
	// that numbers the subject's newest message, or is zero and there is none.
	put(ctx context.Context, m message, after *uint64) (uint64, error)
	scan(context.Context, selection) iter.Seq2[message, error]
	// room is how much data a message may carry.
	room() int
}

// pause waits for a time, or until woken. It reports whether ctx is still live.
func pause(ctx context.Context, length time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(length):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func signalled(wake <-chan struct{}) bool {
	select {
	case <-wake:
		return true
	default:
		return false
	}
}
