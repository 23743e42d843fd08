// Package otlp sends the audit log to an OpenTelemetry collector. The log itself is the queue, so no
// call waits for the collector. A record is sent twice only if its acknowledgement was lost.
package otlp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/export"
	"github.com/elfhost/elfhost/internal/policy/config"
)

const (
	// tick is how often new records are looked for. After failures the pause doubles, up to maxPause.
	tick, maxPause = time.Second, 30 * time.Second
	// maxRetryAfter bounds the pause that a collector can ask for.
	maxRetryAfter = 10 * time.Minute
	// stopTimeout bounds the last sending of a daemon that is stopping.
	stopTimeout = 2 * time.Second
	batchBytes  = 256 << 10
)

// Stats describes an export at one moment.
type Stats struct {
	// Lag counts the records that wait to be sent.
	Lag uint64 `json:"lag"`
	// Missed counts those that the collector will never have whole, and Cause says why the last one is among them.
	Missed uint64 `json:"missed"`
	Cause  string `json:"cause,omitempty"`
}

// progress is what is kept on disk: how far one log has gone to one URL.
type progress struct {
	Log string `json:"log"`
	export.Mark
	Missed uint64 `json:"missed"`
	Cause  string `json:"cause,omitempty"`
}

// Exporter copies one log to one collector.
type Exporter struct {
	collector collector
	cursor    export.Cursor
	resource  []object
	file      string

	// mu lets [Exporter.Stats] read what Run's goroutine writes.
	mu       sync.Mutex
	progress progress
}

// New returns an exporter that goes on where the last one for this log and URL stopped.
func New(ctx context.Context, settings config.OTLP, log *audit.Log, dir state.Dir, version string) (*Exporter, error) {
	host, _ := os.Hostname() // Without one, the attribute is left out.
	id := log.Stats().Log
	e := &Exporter{
		collector: collector{OTLP: settings}, cursor: export.Cursor{Log: log},
		resource: attributes("service.name", "elfhost", "service.version", version, "service.instance.id", id, "host.name", host),
		file:     dir.Join("otlp", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(settings.URL)))),
	}
	if text, err := os.ReadFile(e.file); err != nil || json.Unmarshal(text, &e.progress) != nil || e.progress.Log != id {
		e.progress = progress{Log: id} // In doubt, everything is sent.
	}
	e.cursor.Resume(ctx, e.progress.Mark)
	e.progress.Seq = e.cursor.Read
	return e, ctx.Err()
}

// Stats may be called at any time.
func (e *Exporter) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	log := e.cursor.Log.Stats()
	return Stats{log.Last - min(max(e.progress.Seq+1, log.First)-1, log.Last), e.progress.Missed, e.progress.Cause}
}

// Run sends records until ctx ends, however long the collector is out of reach. report hears the outcome of each try.
func (e *Exporter) Run(ctx context.Context, report func(error)) {
	// Cutting a request short would have its records sent again.
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, cancel) })()
	defer e.collector.disconnect()
	e.cursor.Log.Exported(e.progress.Seq)
	defer e.cursor.Log.Exported(0) // The next collector may have none of them.
	for pause := tick; ; {
		last := ctx.Err() != nil
		err := e.catchUp(sending)
		if last || sending.Err() != nil {
			return
		}
		if report(err); err == nil {
			pause = tick
		} else {
			e.collector.disconnect() // A certificate may have been renewed.
			pause = min(2*pause, maxPause)
		}
		asked := min(time.Until(e.collector.notBefore), maxRetryAfter)
		select {
		case <-time.After(max(asked, pause-rand.N(pause/4))): // The random part keeps machines from all coming back at once.
		case <-ctx.Done():
			if asked > 0 {
				return
			}
		}
	}
}

func (e *Exporter) catchUp(ctx context.Context) error {
	return e.cursor.Advance(ctx, batchBytes, func(batch []audit.Record) error { return e.send(ctx, batch) })
}

// send halves a batch that is refused. A single record is passed over only if the collector takes a
// note in its place, which shows that the record is at fault and not the set-up.
func (e *Exporter) send(ctx context.Context, batch []audit.Record) error {
	entries := make([]object, len(batch))
	for i := range batch {
		entries[i] = entry(&batch[i])
	}
	missed, cause, err := e.collector.post(ctx, request(e.resource, entries), len(batch))
	if refused := errors.As(err, new(refusal)); refused && len(batch) > 1 {
		if err := e.send(ctx, batch[:len(batch)/2]); err != nil {
			return err
		}
		return e.send(ctx, batch[len(batch)/2:])
	} else if refused {
		missed, cause = 1, err.Error()
		_, _, err = e.collector.post(ctx, request(e.resource, []object{note(&batch[0])}), 1)
	}
	if err != nil {
		return err
	}
	return e.advance(batch, missed, cause)
}

// advance notes a batch that the collector has answered for, and lets retention have it.
func (e *Exporter) advance(batch []audit.Record, missed uint64, cause string) error {
	next, end := e.progress, &batch[len(batch)-1]
	from := cmp.Or(next.Seq, batch[0].Seq-1) + 1 // What went before the first export began is not missed.
	if absent := end.Seq - from + 1 - uint64(len(batch)); absent > 0 {
		missed, cause = missed+absent, "some were damaged, or removed while the export was off"
	}
	if next.Mark = export.MarkOf(end); missed > 0 {
		next.Missed, next.Cause = next.Missed+missed, fmt.Sprintf("%d of records %d to %d: %s", missed, from, end.Seq, cause)
	}
	e.mu.Lock()
	e.progress, e.cursor.Read = next, end.Seq
	e.mu.Unlock()
	e.cursor.Log.Exported(end.Seq)
	_ = os.Mkdir(filepath.Dir(e.file), 0o700) // If it is needed and fails, so does the write.
	text, err := json.Marshal(next)
	if err = cmp.Or(err, atomic.WriteFile(e.file, bytes.NewReader(text))); err != nil {
		return fmt.Errorf("a restart will send records again: %w", err)
	}
	return nil
}
