package inbound

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

// send returns how many of count messages were allowed, and how many refusals were to be audited.
func send(l *Limiter, channel, sender string, count int) (allowed, reports int) {
	for range count {
		allowance := l.Allow(channel, sender)
		if allowance.Allowed {
			allowed++
		}
		if allowance.Report > 0 {
			reports++
		}
	}
	return allowed, reports
}

func TestLimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLimiter(DefaultRate)
		if allowed, reports := send(l, "ab", "c", 100); allowed != 10 || reports != 1 {
			t.Errorf("a burst: %d allowed, %d reports", allowed, reports)
		}
		if !l.Allow("a", "bc").Allowed || !l.Allow("ab", "d").Allowed || !l.Allow("d", "c").Allowed {
			t.Error("another sender or channel is limited too")
		}
		wait := l.Allow("ab", "c").RetryAfter
		time.Sleep(wait)
		if allowed, _ := send(l, "ab", "c", 2); wait != 3*time.Second || allowed != 1 {
			t.Errorf("after %s: %d allowed", wait, allowed)
		}
		time.Sleep(time.Minute)
		send(l, "ab", "c", 10)
		if got := l.Allow("ab", "c").Report; got != 92 {
			t.Errorf("the next report counts %d refusals, want the 92 since the first", got)
		}
	})
}

func TestNewRateKeepsWhatWasSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLimiter(DefaultRate)
		send(l, "chat", "ana", 10)
		l.SetRate(Rate{PerMinute: 1, Burst: 50})
		if got := l.Allow("chat", "ana"); got.Allowed || got.RetryAfter != time.Minute {
			t.Errorf("got %+v", got)
		}
	})
}

func TestFloodOfSenders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLimiter(Rate{PerMinute: 1, Burst: 1})
		send(l, "chat", "limited", 1)
		var allowed, reports int
		for i := range 2 * maxSenders {
			a, r := send(l, "chat", strconv.Itoa(i), 2)
			allowed, reports = allowed+a, reports+r
		}
		// The table has room for all but one of the first maxSenders; the rest share one message.
		if allowed != maxSenders || reports != reportBurst || len(l.senders) != maxSenders {
			t.Errorf("%d allowed, %d reports, %d senders kept", allowed, reports, len(l.senders))
		}
		if l.Allow("chat", "limited").Allowed {
			t.Error("the flood reset a limited sender")
		}
		time.Sleep(time.Minute)
		if !l.Allow("chat", "newcomer").Allowed || len(l.senders) != 1 {
			t.Errorf("after the flood, %d senders are kept", len(l.senders))
		}
	})
}
