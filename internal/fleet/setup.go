package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	defaultMaxAge = 90 * 24 * time.Hour
	// statusMaxAge is how long a silent node stays on the list.
	statusMaxAge   = 30 * 24 * time.Hour
	maxStatusBytes = 64 << 10

	noClusterLeader     jetstream.ErrorCode = 10008
	replicasNeedCluster jetstream.ErrorCode = 10074
)

// Storage says how the broker keeps the fleet's data. A zero leaves a setting as it is, or at its default.
type Storage struct {
	Replicas int
	// MaxAge and MaxBytes bound the audit stream.
	MaxAge   time.Duration
	MaxBytes int64
}

// awaitStream asks until it is answered, since a new cluster drops requests while it elects a leader.
func (b *natsBroker) awaitStream(ctx context.Context, name string) (jetstream.Stream, error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout/2)
		stream, err := b.js.Stream(attempt, name)
		cancel()
		electing := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, &jetstream.APIError{ErrorCode: noClusterLeader})
		if !electing || !pause(ctx, tick, nil) {
			return stream, err
		}
	}
}

// setUp creates or updates the bucket and the streams, and returns the settings that result.
func (b *natsBroker) setUp(ctx context.Context, s Storage) (Storage, error) {
	ctx, cancel := context.WithTimeout(ctx, 6*requestTimeout)
	defer cancel()
	now := jetstream.StreamConfig{Replicas: 1, MaxAge: defaultMaxAge}
	if stream, err := b.awaitStream(ctx, auditStream); err == nil {
		now = stream.CachedInfo().Config
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return s, fmt.Errorf("JetStream has no quorum, or is not available to these credentials: %w", err)
	}
	s = Storage{cmp.Or(s.Replicas, now.Replicas), cmp.Or(s.MaxAge, now.MaxAge), cmp.Or(s.MaxBytes, max(now.MaxBytes, 0))}
	_, err := b.js.CreateOrUpdateKeyValue(ctx, jetstream.KeyValueConfig{
		Bucket: policyBucket, Replicas: s.Replicas,
		RePublish: &jetstream.RePublish{Source: indexSubject, Destination: noticeSubject, HeadersOnly: true},
	})
	if errors.Is(err, &jetstream.APIError{ErrorCode: replicasNeedCluster}) {
		return s, fmt.Errorf("%d replicas need a cluster of as many servers, and this server is in none; give --replicas 1", s.Replicas)
	} else if err != nil {
		return s, fmt.Errorf("the bucket %s: %w", policyBucket, err)
	}
	for _, stream := range []jetstream.StreamConfig{{
		Name: statusStream, Subjects: []string{statusSubject + "*"}, Replicas: s.Replicas,
		MaxMsgsPerSubject: 1, MaxAge: statusMaxAge, MaxMsgSize: maxStatusBytes,
	}, {
		Name: auditStream, Subjects: []string{auditSubject + "*.*"}, Replicas: s.Replicas,
		MaxAge: s.MaxAge, MaxBytes: s.MaxBytes, MaxMsgSize: maxMessageBytes + headerRoom,
		Compression: jetstream.S2Compression, AllowDirect: true, DenyDelete: true, DenyPurge: true,
	}} {
		if _, err := b.js.CreateOrUpdateStream(ctx, stream); err != nil {
			return s, fmt.Errorf("the stream %s: %w", stream.Name, err)
		}
	}
	return s, nil
}
