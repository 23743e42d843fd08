package calls

import (
	"cmp"
	"context"
	"iter"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
)

// maxSessions bounds memory. A session starts anew if this many others have had a call since its last.
const maxSessions = 50_000

// MaxRules bounds a report, since a plugin can make up a rule for every call. Further ones count as OtherRules.
const (
	MaxRules   = 500
	OtherRules = "(other rules)"
)

// Candidate is rules to try, which need not be in force.
type Candidate struct {
	// Name is what the user called it.
	Name  string
	Rules *judge.Rules
	// Module, unless nil, is a plugin to add to the rules, in place of any of the same name. It needs no signature.
	Module []byte
}

// Labels is what a session holds under each of the two sets of rules that a run can compare.
type Labels [2]label.Set

// Item is something to judge. Those that name the same session, if any, follow one another.
type Item interface{ SessionID() string }

// Each has so many workers judge items side by side, and counts the results in order, so that a
// report is the same every time. It holds only a few items at once. An error from items ends it.
func Each[T Item, R any](ctx context.Context, items iter.Seq2[T, error], workers int, work func(T, *Labels) R, count func(R)) (err error) {
	type turn struct {
		done   chan struct{}
		result R
	}
	type latest struct {
		labels *Labels
		done   chan struct{}
	}
	recent, _ := lru.New[string, latest](maxSessions) // Only a size below 1 is an error.
	window := make(chan *turn, 2*workers)
	var counting sync.WaitGroup
	counting.Go(func() {
		for next := range window {
			<-next.done
			count(next.result)
		}
	})
	var judging errgroup.Group
	judging.SetLimit(workers)
	for item, itemErr := range items {
		if err = cmp.Or(itemErr, ctx.Err()); err != nil {
			break
		}
		previous, follows := recent.Get(item.SessionID())
		labels, this := cmp.Or(previous.labels, new(Labels)), &turn{done: make(chan struct{})}
		if id := item.SessionID(); id != "" {
			recent.Add(id, latest{labels, this.done})
		}
		window <- this
		judging.Go(func() error {
			defer close(this.done)
			if follows {
				<-previous.done
			}
			this.result = work(item, labels)
			return nil
		})
	}
	close(window)
	counting.Wait()
	return cmp.Or(err, ctx.Err())
}
