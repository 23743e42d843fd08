package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/overlay"
)

// Operator runs a fleet from a machine whose [fleet] section has an operator's credentials.
type Operator struct {
	// Warn hears of what is passed over.
	Warn func(error)

	options policy.Options
	config  config.Fleet
	broker  broker
	nats    *natsBroker
}

// Connect reads the state folder's [fleet] section and connects to its broker.
func Connect(options policy.Options, warn func(error)) (*Operator, error) {
	c, err := policy.ReadConfig(options)
	if err != nil {
		return nil, err
	}
	if c.Fleet.URL == "" {
		return nil, fmt.Errorf("%s has no [fleet] section; give it the broker's url, credentials and the fleet's keys", options.Dir.Config())
	}
	b, err := dial(c.Fleet, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { warn(err) }))
	if err != nil {
		return nil, err
	}
	return &Operator{Warn: warn, options: options, config: c.Fleet, broker: b, nats: b}, nil
}

// Close ends the connection.
func (o *Operator) Close() { o.nats.conn.Close() }

// Init creates the bucket and the streams, or changes their settings. It returns those in force.
func (o *Operator) Init(ctx context.Context, s Storage) (Storage, error) { return o.nats.setUp(ctx, s) }

// Rules loads the operator's own rules under the enforced release that is current for a node, or
// for all nodes if no name is given. The caller closes them.
func (o *Operator) Rules(ctx context.Context, node string) (*policy.Generation, error) {
	x, err := readIndex(ctx, o.broker)
	if err != nil {
		return nil, err
	}
	var labels release.Labels
	if node != "" {
		nodes, err := o.Nodes(ctx)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(nodes, func(n NodeStatus) bool { return n.Name == node }); at >= 0 {
			labels = nodes[at].Labels
		}
	}
	current, found := x.current(labels, false)
	if !found {
		return policy.Load(ctx, o.options)
	}
	signed, err := o.open(ctx, current.Blob)
	if err != nil {
		return nil, fmt.Errorf("the broker's release %d: %w", current.Sequence, err)
	}
	options := o.options
	if options.Release, err = overlay.FetchRelease(options.Dir, signed, modules(ctx, o.broker)); err != nil {
		return nil, err
	}
	return policy.Load(ctx, options)
}

// signedFile holds the highest sequence number published in a state from this folder, which the broker cannot lower.
func (o *Operator) signedFile(shadow bool) string {
	return o.options.Dir.Join("published", o.config.ID+"."+release.Audience{Shadow: shadow}.State()+".v1")
}

func (o *Operator) lastSigned(shadow bool) (uint64, error) {
	text, err := os.ReadFile(o.signedFile(shadow))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	sequence, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s should hold the number of the last release: %w", o.signedFile(shadow), err)
	}
	return sequence, nil
}
