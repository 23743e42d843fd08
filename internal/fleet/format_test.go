package fleet

import (
	"encoding/json"
	"os"
	"testing"

	"aead.dev/minisign"
	"github.com/nats-io/nats.go"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// brokerDump is what a broker held after one release, and one node's status and record.
type brokerDump struct {
	Key      minisign.PublicKey
	Messages []struct {
		Subject string
		Header  nats.Header `json:",omitempty"`
		Data    []byte
	}
}

func TestFormat1OnTheBroker(t *testing.T) {
	var dump brokerDump
	text, err := os.ReadFile("testdata/broker-v1.json")
	gatetest.Must(t, err)
	gatetest.Must(t, json.Unmarshal(text, &dump))
	r := newRig(t)
	r.config.Keys[0] = dump.Key
	for _, m := range dump.Messages {
		_, err := r.memory.put(t.Context(), message{subject: m.Subject, header: m.Header, data: m.Data}, nil)
		gatetest.Must(t, err)
	}
	r.join("b", "prod", "min_release = 1").expect("1")
	r.wantListed(audit.Query{}, "a:hello")
	r.wantChains(true)
	if nodes, err := r.Nodes(t.Context()); err != nil || len(nodes) != 1 || nodes[0].Health != "ok" || nodes[0].Agents != nil || release.InForce(nodes[0].Releases, false) != 1 {
		t.Errorf("got %+v, %v", nodes, err)
	}
}
