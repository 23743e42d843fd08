package console

import (
	"context"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/elfhost/elfhost/internal/text/describe"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/permission"
)

const (
	// subprotocol is what a page offers when it opens the feed. It offers its token as a second
	// one, since that is the only header which a script can set on a WebSocket.
	subprotocol = "elfhost"
	// heartbeat is how often a page hears from the daemon, and waiting writes' files are looked at.
	heartbeat    = time.Second
	writeTimeout = 30 * time.Second
)

// ServeFeed sends a page each [Update] until ctx ends or the page leaves. It is a WebSocket since
// a browser makes only six HTTP connections to an address: six tabs with a stream each would
// leave none for an answer.
func ServeFeed(ctx context.Context, w http.ResponseWriter, r *http.Request, manager *permission.Manager, roles *permission.Roles) {
	conn, err := (&websocket.Upgrader{Subprotocols: []string{subprotocol}}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	go func() {
		defer cancel()
		_, _, _ = conn.NextReader() // A page sends nothing, so this returns when it leaves.
	}()
	f := feed{conn: conn, roles: roles, writes: map[string]shownWrite{}}
	changes, ticks := manager.Watch(ctx), time.Tick(heartbeat)
	for err := f.refresh(); err == nil; {
		select {
		case change, open := <-changes:
			if !open {
				return
			}
			err = f.report(change)
		case <-ticks:
			err = f.refresh()
		}
	}
}

type feed struct {
	conn  *websocket.Conn
	roles *permission.Roles
	// writes are the pending requests whose cards depend on files, by ID.
	writes map[string]shownWrite
}

type shownWrite struct {
	request permission.Pending
	targets []describe.Target
}

func (f feed) report(change permission.Change) error {
	if change.Result != nil {
		delete(f.writes, change.ID)
	} else if targets := describe.Targets(change.Call, change.Effects); len(targets) > 0 {
		f.writes[change.ID] = shownWrite{change.Pending, targets}
	}
	return f.send(NewUpdate(change, f.roles))
}

// refresh sends the time, and a new card for each request whose files have changed.
func (f feed) refresh() error {
	for _, shown := range f.writes {
		if slices.EqualFunc(shown.targets, describe.Targets(shown.request.Call, shown.request.Effects), sameTarget) {
			continue
		}
		if err := f.report(permission.Change{Pending: shown.request}); err != nil {
			return err
		}
	}
	return f.send(Update{Now: time.Now()})
}

func (f feed) send(update Update) error {
	_ = f.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	return f.conn.WriteMessage(websocket.TextMessage, []byte(redact.Encode(update)))
}

func sameTarget(a, b describe.Target) bool {
	if a.File == nil || b.File == nil {
		return a.Replaces == b.Replaces && a.File == b.File
	}
	return a.Replaces == b.Replaces && os.SameFile(a.File, b.File) && a.File.ModTime().Equal(b.File.ModTime())
}
