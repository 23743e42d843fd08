package host

import (
	"context"
	"runtime"
	"time"
)

// fuelSlice is how much fuel a guest gets at a time: some tens of microseconds' worth. Go cannot
// preempt compiled WebAssembly, so this is also how long a guest can hold up the collector.
const fuelSlice = 10_000

// budget is the work and time that one call may take.
type budget struct {
	ctx      context.Context
	timeout  time.Duration
	deadline time.Time
	fuel     int64
	spent    int64
	// lent is the slice that the guest is using. What a call leaves of it, the next gets free.
	lent int64
	// checkAt is the spending at which the clock is next read.
	checkAt int64
}

func (b *budget) reset(ctx context.Context, fuel int64, timeout time.Duration) {
	// An everyday call ends before its first check, and so never yields.
	*b = budget{ctx: ctx, timeout: timeout, deadline: time.Now().Add(timeout), fuel: fuel, checkAt: 10 * fuelSlice}
}

// refuel answers the meter, which has run out of fuel or of stack.
func (b *budget) refuel(fuelLeft, stackLeft int64) int64 {
	if stackLeft < 0 {
		stop("its calls nest too deeply: the stack limit is %d MiB", maxStackBytes>>20)
	}
	b.spend(b.lent - fuelLeft)
	b.lent = min(fuelSlice, b.fuel-b.spent)
	return b.lent
}

// spend ends the call if it cannot pay, is late or is no longer wanted.
func (b *budget) spend(fuel int64) {
	if b.spent += fuel; b.spent > b.fuel {
		stop("it ran out of fuel: its CPU budget is %d units", b.fuel)
	}
	if b.spent < b.checkAt {
		return
	}
	b.checkAt = b.spent + fuelSlice
	if err := b.ctx.Err(); err != nil {
		stop("%w", err)
	}
	if time.Now().After(b.deadline) {
		stop("it ran past its deadline of %s", b.timeout)
	}
	runtime.Gosched()
}
