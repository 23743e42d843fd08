package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/elfhost/elfhost/internal/policy/config"
)

const (
	requestTimeout = 5 * time.Second
	// headerRoom is the part of a server's max_payload that is left for headers.
	headerRoom = 512
	// scanWindow is how many messages a scan holds at once.
	scanWindow = 64
)

// natsBroker is a connection to NATS.
type natsBroker struct {
	conn *nats.Conn
	js   jetstream.JetStream
}

func dial(c config.Fleet, options ...nats.Option) (*natsBroker, error) {
	// Without a buffer, nothing is sent long after its sender gave up on it.
	options = append(options, nats.Name(c.Name), nats.ReconnectBufSize(-1), nats.PingInterval(heartbeat))
	if c.Password != "" {
		options = append(options, nats.UserInfo(c.User, c.Password))
	}
	if c.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(c.CredentialsFile))
	}
	if c.TLSCA != "" {
		options = append(options, nats.RootCAs(c.TLSCA))
	}
	if c.TLSCert != "" {
		options = append(options, nats.ClientCert(c.TLSCert, c.TLSKey))
	}
	conn, err := nats.Connect(c.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", c.URL, err)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &natsBroker{conn, js}, nil
}

func (b *natsBroker) room() int {
	return min(maxMessageBytes, max(int(b.conn.MaxPayload())-headerRoom, headerRoom))
}

func (b *natsBroker) last(ctx context.Context, stream, subject string) (m message, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := b.conn.RequestWithContext(ctx, "$JS.API.DIRECT.GET."+stream+"."+subject, nil)
	if err != nil {
		return m, b.explain(err)
	}
	switch status := reply.Header.Get("Status"); status {
	case "":
	case "404":
		return m, errAbsent
	default:
		return m, fmt.Errorf("the broker answers %s %s", status, reply.Header.Get("Description"))
	}
	m = message{subject: subject, header: reply.Header, data: reply.Data}
	// The server's own value comes after any that the publisher set.
	numbers := append([]string{""}, reply.Header.Values(jetstream.SequenceHeader)...)
	m.seq, err = strconv.ParseUint(numbers[len(numbers)-1], 10, 64)
	return m, err
}

func (b *natsBroker) put(ctx context.Context, m message, after *uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var options []jetstream.PublishOpt
	if after != nil {
		options = append(options, jetstream.WithExpectLastSequencePerSubject(*after))
	}
	ack, err := b.js.PublishMsg(ctx, &nats.Msg{Subject: m.subject, Header: m.header, Data: m.data}, options...)
	if err != nil {
		return 0, b.explain(err)
	}
	return ack.Sequence, nil
}

func (b *natsBroker) scan(ctx context.Context, s selection) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		if err := b.each(ctx, s, func(m message) bool { return yield(m, nil) }); err != nil {
			yield(message{}, b.explain(err))
		}
	}
}

func (b *natsBroker) each(ctx context.Context, s selection, visit func(message) bool) error {
	consumer, end, err := b.consumer(ctx, s)
	if err != nil || (consumer.CachedInfo().NumPending == 0 && !s.follow) {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessages(scanWindow))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	var patience []jetstream.NextOpt
	if !s.follow {
		patience = append(patience, jetstream.NextMaxWait(6*requestTimeout))
	}
	for {
		next, err := messages.Next(patience...)
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		meta, err := next.Metadata()
		if err != nil {
			return err
		}
		more := s.follow || (meta.NumPending > 0 && meta.Sequence.Stream < end)
		if !visit(message{next.Subject(), next.Headers(), next.Data(), meta.Sequence.Stream, meta.Timestamp}) || !more {
			return nil
		}
	}
}

// consumer also returns the number of the stream's last message, where a scan of a busy stream ends.
func (b *natsBroker) consumer(ctx context.Context, s selection) (jetstream.Consumer, uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	stream, err := b.js.Stream(ctx, s.stream)
	if err != nil {
		return nil, 0, err
	}
	order := jetstream.OrderedConsumerConfig{FilterSubjects: []string{s.subjects}, InactiveThreshold: time.Minute}
	if !s.since.IsZero() {
		order.DeliverPolicy, order.OptStartTime = jetstream.DeliverByStartTimePolicy, &s.since
	}
	consumer, err := stream.OrderedConsumer(ctx, order)
	return consumer, stream.CachedInfo().State.LastSeq, err
}

// explain words an error for an operator. A request that is not permitted merely goes unanswered.
func (b *natsBroker) explain(err error) error {
	// The code for a conflict with a message that is still being replicated.
	const wrongLastSequenceInFlight jetstream.ErrorCode = 10164
	api, _ := errors.AsType[*jetstream.APIError](err)
	switch last := b.conn.LastError(); {
	case api != nil && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == wrongLastSequenceInFlight):
		return errConflict
	case errors.Is(err, context.Canceled):
		return err
	case !b.conn.IsConnected():
		return fmt.Errorf("the broker is out of reach: %w", cmp.Or(last, nats.ErrNoServers))
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrNoStreamResponse), errors.Is(err, jetstream.ErrStreamNotFound):
		return errors.New("the fleet's streams do not answer: run `elfhost fleet init`, or bring back most of the servers")
	case errors.Is(err, context.DeadlineExceeded) && errors.Is(last, nats.ErrPermissionViolation):
		return fmt.Errorf("%w; a node's credentials must go with its name under [fleet], and fleet commands need an operator's", last)
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the broker does not answer; it may not be set up with `elfhost fleet init`, or have no quorum")
	}
	return err
}
