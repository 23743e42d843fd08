package session

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var seen = label.Set{"reader": {"seen"}}

func newLabels(t *testing.T) *Labels { return NewLabels(t.TempDir(), hclog.NewNullLogger()) }

func count(t *testing.T, l *Labels, id string) int {
	t.Helper()
	held, err := l.Get(id)
	gatetest.Must(t, err)
	return len(held.All())
}

func TestOnlyANewLabelIsWritten(t *testing.T) {
	l := newLabels(t)
	gatetest.Must(t, l.Leave("none", nil))
	gatetest.Must(t, l.Leave("s", seen))
	before, err := os.Stat(fileOf(l.folder, "s"))
	gatetest.Must(t, err)
	gatetest.Must(t, l.Leave("s", seen))
	after, _ := os.Stat(fileOf(l.folder, "s"))
	if files, _ := os.ReadDir(l.folder); len(files) != 1 || !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		t.Errorf("something was written: %v", files)
	}
}

func TestCallsAtOnceLoseNoLabelAndKeepTheBound(t *testing.T) {
	l := newLabels(t)
	var calls sync.WaitGroup
	var saved atomic.Int64
	for call := range 8 {
		var labels []string
		for i := range sdk.MaxLabels / 4 {
			labels = append(labels, fmt.Sprint(call, "-", i))
		}
		calls.Go(func() {
			if l.Leave("s", label.Set{"p": labels}) == nil {
				saved.Add(1)
			}
		})
	}
	if calls.Wait(); saved.Load() != 4 || count(t, l, "s") != sdk.MaxLabels {
		t.Errorf("%d calls left %d labels", saved.Load(), count(t, l, "s"))
	}
}

func TestOnlyIdleSessionsAreEnded(t *testing.T) {
	l, old := newLabels(t), time.Now().Add(-labelsIdle-time.Hour)
	for _, id := range []string{"idle", "busy"} {
		gatetest.Must(t, l.Leave(id, seen))
		gatetest.Must(t, os.Chtimes(fileOf(l.folder, id), old, old))
	}
	count(t, l, "busy")
	l.sweep()
	l.sweep()
	if count(t, l, "idle") != 0 || count(t, l, "busy") != 1 {
		t.Error("the wrong session was ended")
	}
	l.files = maxLabelled
	if l.Leave("new", seen) == nil || l.Leave("busy", label.Set{"p": {"more"}}) != nil {
		t.Error("with too many sessions, only a new one must be refused")
	}
}

func TestStoredLabels(t *testing.T) {
	l := newLabels(t)
	gatetest.Must(t, os.WriteFile(fileOf(l.folder, "s"), []byte(`{"version":1,"labels":{"a":["x","y"],"b":["x"]}}`), 0o600))
	if n := count(t, l, "s"); n != 2 {
		t.Errorf("got %d labels", n)
	}
	gatetest.Must(t, os.WriteFile(fileOf(l.folder, "s"), []byte(`{"version":1,"lab`), 0o600))
	if _, err := l.Get("s"); err == nil || !strings.Contains(err.Error(), "damaged") || l.Leave("s", seen) == nil {
		t.Errorf("a damaged file gave %v", err)
	}
}
