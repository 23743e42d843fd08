//go:build e2e

package fleet_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func (r *rig) login(url, user string, denied chan<- error) *nats.Conn {
	password, err := os.ReadFile(r.file("passwords/" + user))
	gatetest.Must(r.t, err)
	var conn *nats.Conn
	retry(r.t, user+" logs in", func() error {
		conn, err = nats.Connect(url, nats.UserInfo(user, string(password)), nats.CustomInboxPrefix("_INBOX."+user),
			nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denied <- err }))
		return err
	})
	r.t.Cleanup(conn.Close)
	return conn
}

// subjects counts the messages under each subject that is not node a's.
func (r *rig) subjects(operator *nats.Conn) map[string]uint64 {
	js, err := jetstream.New(operator)
	gatetest.Must(r.t, err)
	counts := map[string]uint64{}
	for _, name := range []string{"KV_elfhost_policy", "elfhost_status", "elfhost_audit"} {
		var info *jetstream.StreamInfo
		retry(r.t, name+" has a leader", func() error {
			stream, err := js.Stream(r.t.Context(), name)
			if err == nil {
				info, err = stream.Info(r.t.Context(), jetstream.WithSubjectFilter(">"))
			}
			return err
		})
		for subject, count := range info.State.Subjects {
			if !strings.Contains(subject+".", ".a.") {
				counts[subject] = count
			}
		}
	}
	return counts
}

// request returns the first answer that holds want.
func (r *rig) request(conn *nats.Conn, m *nats.Msg, want string) (answer string) {
	r.t.Helper()
	retry(r.t, m.Subject+" answers", func() error {
		reply, err := conn.RequestMsg(m, 10*time.Second)
		if err != nil {
			return err
		} else if answer = string(reply.Data); !strings.Contains(answer, want) {
			return fmt.Errorf("no %q in %q", want, answer)
		}
		return nil
	})
	return answer
}

func TestTheShippedConfigurationConfinesANode(t *testing.T) {
	t.Parallel()
	const ownLog = "$JS.API.DIRECT.GET.elfhost_audit.elfhost.audit.a.log"
	const index = "$JS.API.DIRECT.GET.KV_elfhost_policy.$KV.elfhost_policy.index"
	r := newRig(t, 3, "", "a", "b").init()
	r.publish(rule("1"))
	denied := make(chan error, 1000)
	operator := r.login(r.url, "operator", denied)
	for _, subject := range []string{"elfhost.audit.b.log", "elfhost.status.b"} {
		r.request(r.login(r.url, "b", denied), &nats.Msg{Subject: subject, Data: []byte("private")}, `"seq"`)
	}
	before := r.subjects(operator)

	for url := range strings.SplitSeq(r.url, ",") { // Only one server leads each stream.
		a := r.login(url, "a", denied)
		expectDenial := func(what string, err error) {
			gatetest.Must(t, err)
			select {
			case err := <-denied:
				wantText(t, err.Error(), "Permissions Violation", what)
			case <-time.After(2 * time.Minute):
				t.Fatalf("a node may use %s", what)
			}
		}
		r.request(a, &nats.Msg{Subject: index}, `"sequence":`)
		r.request(a, &nats.Msg{Subject: "elfhost.audit.a.log", Data: []byte("own")}, `"seq"`)
		for _, subject := range []string{
			"$KV.elfhost_policy.index", "elfhost.released", "elfhost.audit.b.log", "elfhost.status.b", "_INBOX.b.x",
			"$JS.API.DIRECT.GET.elfhost_audit", "$JS.API.DIRECT.GET.elfhost_audit.elfhost.audit.b.log", "$JS.API.STREAM.MSG.GET.elfhost_audit",
			"$JS.API.CONSUMER.CREATE.elfhost_audit", "$JS.API.CONSUMER.CREATE.KV_elfhost_policy", "$JS.API.STREAM.PURGE.KV_elfhost_policy",
		} {
			expectDenial(subject, a.Publish(subject, nil))
		}
		for _, subject := range []string{"elfhost.audit.>", "_INBOX.b.>", "_INBOX.>"} {
			_, err := a.SubscribeSync(subject)
			expectDenial(subject, err)
		}
		for _, body := range []string{`{"seq":1}`, `{"last_by_subj":"elfhost.audit.b.log"}`, `{"multi_last":["elfhost.audit.b.log"]}`} {
			if got := r.request(a, &nats.Msg{Subject: ownLog, Data: []byte(body)}, ""); strings.Contains(got, "private") {
				t.Errorf("%s reads another node's records", body)
			}
		}
		for _, subject := range []string{"elfhost.status.a", "elfhost.audit.a.log"} {
			r.request(a, &nats.Msg{Subject: subject, Header: nats.Header{"Nats-Rollup": {"all"}}}, "error")
		}
		// The server sends its answer wherever a request says.
		for _, reply := range []string{"elfhost.audit.b.log", "elfhost.audit.c.log", "elfhost.status.c", "$KV.elfhost_policy.other"} {
			for _, subject := range []string{ownLog, index, "elfhost.status.a", "elfhost.audit.a.log"} {
				gatetest.Must(t, a.PublishRequest(subject, reply, nil))
			}
		}
		r.request(a, &nats.Msg{Subject: "elfhost.audit.a.log"}, "")
	}
	time.Sleep(time.Second) // What must not arrive cannot be waited for.
	after := r.subjects(operator)
	for subject, count := range after {
		if before[subject] != count {
			t.Errorf("node a wrote to %s", subject)
		}
	}
	if len(after) < len(before) {
		t.Errorf("node a removed messages: %v are left of %v", after, before)
	}
}
