package elfhost

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/engine"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/permission"
)

// Options configures a [Gate] or a [Firewall]. Every field is optional.
type Options struct {
	// Dir is the state folder. The default is ELFHOST_DIR, or else ~/.elfhost.
	Dir string
	// Home and Temp are the home and temporary folders that rules speak of. The defaults are this process's.
	Home, Temp string
	// Logger receives diagnostics and plugins' log lines. By default they are dropped.
	Logger hclog.Logger
	// Audit receives a Gate's events in place of the log in the state folder.
	Audit audit.Sink
}

// Open starts a Gate. Only one at a time, the daemon included, can use a state folder's audit log.
func Open(ctx context.Context, options Options) (*Gate, error) {
	place, err := state.NewPlace(options.Dir, options.Home, options.Temp)
	if err != nil {
		return nil, err
	}
	opened, err := engine.Open(ctx, engine.Options{Place: place, Logger: options.Logger, Audit: options.Audit})
	return (*Gate)(opened), err
}

// Permissions is where a program lists, watches and answers the requests that wait for a person.
func (g *Gate) Permissions() *permission.Manager { return g.engine().Permissions() }

// Record adds an event of the caller's own to the audit log.
func (g *Gate) Record(event audit.Event) { g.engine().Audit().Record(event) }

// EndSession forgets what was allowed for a session, and denies what it has pending.
func (g *Gate) EndSession(session string) { g.engine().EndSession(session) }

// Reload reads the state folder now, instead of within a moment. It reports the files that it
// could not put in force; their last good versions stay.
func (g *Gate) Reload(ctx context.Context) error { return g.engine().Policy().Reload(ctx) }

// Close denies what is pending, waits for the reviews under way, which their time-out bounds, and
// flushes the audit log. A closed Gate denies every call.
func (g *Gate) Close() error { return g.engine().Close() }
