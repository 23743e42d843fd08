package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/export"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
)

const (
	// tick is how often a node looks for records to forward and a status to report. It also
	// bounds how often anything can make it look for releases.
	tick = 500 * time.Millisecond
	// heartbeat is the longest that a node goes without reporting, and without looking for releases.
	heartbeat = 30 * time.Second
	// stopTimeout bounds the last forwarding of a daemon that is stopping.
	stopTimeout = 2 * time.Second
)

// Node is a daemon's part in a fleet.
type Node struct {
	Config  config.Fleet
	Version string
	Policy  *policy.Store
	Audit   audit.Sink
	// Log is forwarded, unless it is nil.
	Log *audit.Log
	// Survey, if set, says which agents are guarded.
	Survey func() []doctor.Standing
	// ExportFailure, if set, says why the log is not reaching its OpenTelemetry collector, or nothing.
	ExportFailure func() string
	// Report hears what the node is doing, or what is wrong.
	Report func(detail string, err error)
}

// Run keeps in touch with the broker until ctx ends, however long that is out of reach. A machine with no name is no node.
func (n Node) Run(ctx context.Context) error {
	if n.Config.Name == "" {
		if n.Config.URL != "" {
			n.Report("not a node, since [fleet] gives no name", nil)
		}
		return nil
	}
	m := newMember(n)
	n.Report("connecting to "+n.Config.URL, nil)
	b, err := dial(n.Config, nats.CustomInboxPrefix("_INBOX."+n.Config.Name),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(time.Second), nats.ReconnectJitter(time.Second, time.Second),
		nats.ConnectHandler(func(*nats.Conn) { m.reconnected() }), nats.ReconnectHandler(func(*nats.Conn) { m.reconnected() }),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { signal(m.resend) }), // Failing to send it shows the outage.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),       // Requests report these.
	)
	if err != nil {
		return err
	}
	defer b.conn.Close()
	if _, err := b.conn.Subscribe(noticeSubject, func(*nats.Msg) { signal(m.look) }); err != nil {
		return err
	}
	// The library gives up on a connection after some errors; the daemon then runs the node again.
	connected, lost := context.WithCancel(ctx)
	defer lost()
	b.conn.SetClosedHandler(func(*nats.Conn) { lost() })
	m.run(connected, b)
	return cmp.Or(ctx.Err(), b.explain(nats.ErrConnectionClosed))
}

// member is a node at work. Its three jobs never wait for one another.
type member struct {
	Node
	// Each of these makes a job ask the broker afresh.
	look, resume, resend chan struct{}

	mu                  sync.Mutex
	refused             []Refusal
	forwarded           uint64
	looking, forwarding error
}

func newMember(n Node) *member {
	return &member{Node: n, look: make(chan struct{}, 1), resume: make(chan struct{}, 1), resend: make(chan struct{}, 1)}
}

func (m *member) reconnected() {
	signal(m.look)
	signal(m.resume)
	signal(m.resend)
}

func (m *member) run(ctx context.Context, b broker) {
	f, r := &forwarder{broker: b, node: m.Config.Name, cursor: export.Cursor{Log: m.Log}}, &reporter{member: m, broker: b}
	var jobs sync.WaitGroup
	jobs.Go(func() { (&receiver{member: m, broker: b}).run(ctx) })
	jobs.Go(func() {
		for m.forward(ctx, f); pause(ctx, tick, nil); {
			m.forward(ctx, f)
		}
	})
	jobs.Go(func() {
		for pause(ctx, tick, nil) {
			m.reportHealth(r.report(ctx, false))
		}
	})
	jobs.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	m.forward(ctx, f)
	_ = r.report(ctx, true) // A node that cannot say so shows as silent instead.
}

func (m *member) forward(ctx context.Context, f *forwarder) {
	if m.Log == nil {
		return
	}
	if signalled(m.resume) {
		f.checked = time.Time{}
	}
	err := f.catchUp(ctx, func(through uint64) { m.update(func() { m.forwarded = through }) })
	if !errors.Is(err, context.Canceled) {
		m.update(func() { m.forwarding = cmp.Or(err, f.cursor.Damage) })
	}
}

func (m *member) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// reportHealth passes on to `elfhost status` what is most wrong.
func (m *member) reportHealth(reporting error) {
	status := m.status()
	var refusal error
	if len(status.Refused) > 0 {
		refusal = status.Refused[0]
	}
	m.mu.Lock()
	err := cmp.Or(refusal, reporting, m.forwarding, m.looking, m.belowFloor(&status))
	m.mu.Unlock()
	if err == nil {
		m.Report(fmt.Sprintf("connected as %s, audit lag %d", m.Config.Name, status.Lag), nil)
	} else if !errors.Is(err, context.Canceled) {
		m.Report("", err)
	}
}
