package elfhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/approve/inbound"
	"github.com/elfhost/elfhost/internal/daemon/session"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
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
	if err := place.Dir.Create(); err != nil {
		return nil, fmt.Errorf("the state folder is not usable: %w", err)
	}
	g := &Gate{audit: options.Audit, limiter: inbound.NewLimiter(inbound.DefaultRate)}
	g.close = sync.OnceValue(g.closeParts)
	if err := g.openParts(ctx, place, cmp.Or(options.Logger, hclog.NewNullLogger())); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// openParts starts the audit log first, so that it hears of the others.
func (g *Gate) openParts(ctx context.Context, place state.Place, logger hclog.Logger) (err error) {
	if g.audit == nil {
		if g.log, err = audit.Open(place.Dir.Audit(), logger.Named("audit")); err != nil {
			return err
		}
		g.audit = g.log
	}
	if g.roles, err = permission.OpenRoles(place.Dir.Users(), g.audit); err != nil {
		return err
	}
	g.labels = session.NewLabels(place.Dir.Join("labels"), logger)
	parseReply := func(ctx context.Context, text string) sdk.Reply { return g.policy.ParseReply(ctx, text) }
	g.permissions = permission.NewManager(permission.Options{ParseReply: parseReply, Roles: g.roles, Audit: g.audit, Logger: logger})
	g.policy, err = policy.Open(ctx, policy.Options{Place: place, Logger: logger, Audit: g.audit, Replies: true}, g.apply)
	return err
}

// apply passes a new config to the parts that outlive it.
func (g *Gate) apply(c *config.Config) {
	g.limiter.SetRate(c.Inbound.Rate)
	g.permissions.SetTimeout(c.Permission.Timeout.Duration)
	if g.log != nil {
		g.log.KeepUntilExported(c.Audit.OTLP.URL != "")
		g.log.SetRetention(c.Audit.MaxAge.Duration, c.Audit.MaxSize.Bytes)
	}
}

// Permissions is where a program lists, watches and answers the requests that wait for a person.
func (g *Gate) Permissions() *permission.Manager { return g.permissions }

// Roles holds the chat users.
func (g *Gate) Roles() *permission.Roles { return g.roles }

// Log is the audit log in the state folder, or nil if [Options.Audit] took its place.
func (g *Gate) Log() *audit.Log { return g.log }

// Policy is for elfhost's daemon, which installs plugins and reports on them. Its type is
// internal, and can change in any release.
func (g *Gate) Policy() *policy.Store { return g.policy }

// Record adds an event of the caller's own to the audit log.
func (g *Gate) Record(event audit.Event) { g.audit.Record(event) }

// EndSession forgets a session's labels and what was allowed for it, and denies what it has pending.
func (g *Gate) EndSession(session string) {
	g.permissions.EndSession(session)
	g.labels.End(session)
	g.policy.Shadows.EndSession(session)
	g.policy.Current().Guardian.EndSession(session)
}

// Reload reads the state folder now, instead of within a moment. It reports the files that it
// could not put in force; their last good versions stay.
func (g *Gate) Reload(ctx context.Context) error { return g.policy.Reload(ctx) }

// Close denies what is pending, waits for the reviews under way, which their time-out bounds, and
// flushes the audit log. A closed Gate denies every call.
func (g *Gate) Close() error { return g.close() }

func (g *Gate) closeParts() (err error) {
	if g.permissions != nil {
		g.permissions.Close()
	}
	g.calls.Lock()
	defer g.calls.Unlock()
	if g.policy != nil {
		err = g.policy.Close()
	}
	if g.log != nil {
		err = errors.Join(err, g.log.Close())
	}
	return err
}
