package config_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/policy/config"
)

func TestFleetSection(t *testing.T) {
	const keys = "[fleet]\nkeys = [\"RWQf6LRCGA9i53mlYecO4IzT51TGPpvWucNSCh1CBM0QTaLn73Y7GFO3\"]\n"
	const joined = keys + "url = \"tls://a.example:4222, nats://127.0.0.1:4222\"\n"
	c, err := config.Parse([]byte(joined+"name = \"ci-1\"\ncredentials_file = \"/n.creds\""), config.Options{})
	if err != nil || c.Fleet.User != "ci-1" || c.Fleet.ID != "default" || len(c.KeyFiles) != 1 {
		t.Fatalf("got %+v, %v", c, err)
	}
	for text, want := range map[string]string{
		"[fleet]\nurl = \"tls://a\"":           "fleet.keys: list the public keys",
		keys:                                   "fleet.url: give addresses",
		keys + `url = "a.example:4222"`:        "line 3: fleet.url: give addresses",
		keys + `url = "nats://a.example"`:      "needs tls://",
		keys + `url = "tls://me:pw@a.example"`: "secrets never stand",
		joined + `name = "a.b"`:                "line 4: fleet.name",
		joined + `name = "*"`:                  "line 4: fleet.name",
		joined + `id = "../a"`:                 "line 4: fleet.id",
		joined + `labels = { env = "" }`:       "line 4: fleet.labels",
		joined + `password_file = "pw"`:        "needs a user",
		joined + `tls_cert = "c.pem"`:          "go together",
	} {
		if _, err := config.Parse([]byte(text), config.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAReleaseHoldsOnlyWhatCanTighten(t *testing.T) {
	for text, want := range map[string]string{
		"[firewall]\n[console]\nport = 8080":            "line 2: console: the fleet can set only",
		`inbound.burst = 1`:                             "line 1: inbound: the fleet can set only",
		"[plugins.firewall-rules.settings]\ndeny = [1]": "give these under [firewall]",
	} {
		if _, err := config.ParseFloor(text, config.FleetOwner, config.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
