package daemon_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestANodeDecidesWithNoBroker(t *testing.T) {
	mute := httptest.NewServer(nil) // It takes connections, and never greets.
	defer mute.Close()
	d := daemontest.Start(t, fmt.Sprintf("[fleet]\nname = 'a'\nurl = 'nats://%s'\nkeys = ['RWQf6LRCGA9i53mlYecO4IzT51TGPpvWucNSCh1CBM0QTaLn73Y7GFO3']", mute.Listener.Addr()))
	defer d.Stop()
	if decision, err := d.Client.Check(t.Context(), elfhost.Request{Call: d.Bash("cat .env")}); err != nil || decision.Rule != "secret.dotenv" {
		t.Errorf("got %+v, %v", decision, err)
	}
	gatetest.Eventually(t, "the status shows the outage", func() bool {
		status, err := d.Client.Status(t.Context())
		return err == nil && strings.Contains(fmt.Sprint(status.Services), "the broker is out of reach")
	})
}
