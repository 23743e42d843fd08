package config_test

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestAConfigWithEverySectionStillOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/every-section.toml")
	gatetest.Must(t, err)
	c, err := config.Parse(text, config.Options{Dir: state.Dir(t.TempDir()), Home: t.TempDir()})
	gatetest.Must(t, err)
	for field, value := range reflect.ValueOf(*c).Fields() {
		// The file is a released one, so it lacks the sections that came later.
		if value.IsZero() && strings.Contains(string(text), "["+field.Tag.Get("toml")) {
			t.Errorf("nothing was read into %s", field.Name)
		}
	}
	got := []any{c.Firewall.Deny[1], len(c.Programs[0].Flags), c.Guardian.Settings.Timeout, c.Audit.MaxSize.Bytes, c.Chat.RouteChat, c.Inbound.Rate.Burst}
	if want := []any{`C:\Finance\`, 2, 20 * time.Second, int64(500e6), "12345", 5}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
