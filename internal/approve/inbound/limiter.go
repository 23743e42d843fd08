// Package inbound holds the first two steps that a chat message takes on its way to an agent:
// a rate limiter and a sanitizer.
package inbound

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxSenders bounds the senders that have a bucket of their own.
	maxSenders = 10_000
	// sweepEvery bounds how often a full table is searched for idle senders.
	sweepEvery = time.Second
	// A sender's refusals are reported once in reportEvery, and all senders' at most reportBurst times in it.
	reportEvery = time.Minute
	reportBurst = 60
)

// Rate is what each sender may send in a channel: Burst messages at once, refilled at PerMinute.
type Rate struct{ PerMinute, Burst int }

// DefaultRate is more than a person types, and caps what one sender costs in model calls.
var DefaultRate = Rate{PerMinute: 20, Burst: 10}

// Limiter is a token bucket for each sender in each channel. It is safe for concurrent use.
//
// Only a full bucket is ever forgotten, which changes nothing, so a flood of new names cannot reset
// a limited sender. While the table is full of active senders, newcomers share one bucket.
type Limiter struct {
	mu       sync.Mutex
	rate     Rate
	senders  map[[sha256.Size]byte]*bucket
	overflow *bucket
	swept    time.Time

	reports    *rate.Limiter
	unreported int
}

type bucket struct {
	tokens   *rate.Limiter
	reported time.Time
}

// Allowance is the limiter's answer to one message.
type Allowance struct {
	Allowed bool
	// RetryAfter is how long a refused sender has to wait.
	RetryAfter time.Duration
	// Report is above zero when a refusal should be audited. It counts the messages refused, from
	// all senders, since the last report.
	Report int
}

// NewLimiter returns a limiter that has seen nobody.
func NewLimiter(r Rate) *Limiter {
	limiter := &Limiter{
		rate:    r,
		senders: map[[sha256.Size]byte]*bucket{},
		reports: rate.NewLimiter(rate.Every(reportEvery/reportBurst), reportBurst),
	}
	limiter.overflow = limiter.newBucket()
	return limiter
}

// SetRate changes the rate. Senders keep what they have spent.
func (l *Limiter) SetRate(r Rate) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r == l.rate {
		return
	}
	l.rate = r
	for _, b := range append(slices.Collect(maps.Values(l.senders)), l.overflow) {
		b.tokens.SetLimit(r.limit())
		b.tokens.SetBurst(r.Burst)
	}
}

// Allow spends one of the sender's messages.
func (l *Limiter) Allow(channel, sender string) Allowance {
	// A hash takes the same room however long the names are.
	key := sha256.Sum256([]byte(strconv.Quote(channel) + sender))
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	b := l.bucket(key, now)
	if b.tokens.AllowN(now, 1) {
		return Allowance{Allowed: true}
	}
	wait := (1 - b.tokens.TokensAt(now)) / float64(b.tokens.Limit())
	refusal := Allowance{RetryAfter: time.Duration(math.Ceil(wait)) * time.Second}
	l.unreported++
	if now.Sub(b.reported) >= reportEvery && l.reports.AllowN(now, 1) {
		refusal.Report, l.unreported, b.reported = l.unreported, 0, now
	}
	return refusal
}

func (l *Limiter) bucket(key [sha256.Size]byte, now time.Time) *bucket {
	if known := l.senders[key]; known != nil {
		return known
	}
	if len(l.senders) >= maxSenders && now.Sub(l.swept) >= sweepEvery {
		l.swept = now
		maps.DeleteFunc(l.senders, func(_ [sha256.Size]byte, b *bucket) bool {
			return b.tokens.TokensAt(now) >= float64(l.rate.Burst)
		})
	}
	if len(l.senders) >= maxSenders {
		return l.overflow
	}
	l.senders[key] = l.newBucket()
	return l.senders[key]
}

func (l *Limiter) newBucket() *bucket {
	return &bucket{tokens: rate.NewLimiter(l.rate.limit(), l.rate.Burst)}
}

func (r Rate) limit() rate.Limit { return rate.Limit(r.PerMinute) / 60 }
