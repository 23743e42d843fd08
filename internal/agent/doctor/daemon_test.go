package doctor_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/agent/doctor"
	"github.com/elfhost/elfhost/internal/testkit/daemontest"
	"github.com/elfhost/elfhost/internal/testkit/llmtest"
)

func TestDeadGuardianAndBrokenPlugin(t *testing.T) {
	model := httptest.NewServer(llmtest.New(llmtest.Risk("none", "harmless")))
	defer model.Close()
	daemon := daemontest.Start(t, fmt.Sprintf("[guardian]\nmode = 'guard'\nmodel = 'small'\nbase_url = %q\n", model.URL+"/v1"))
	expect := func(want string) {
		t.Helper()
		if got := fmt.Sprint(doctor.Daemon(t.Context(), daemon.Client)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q in it", got, want)
		}
	}
	expect("ok    guardian: small answered")
	model.Close()
	expect("FAIL  guardian")
	daemon.Put(t, "plugins/acme.wasm", []byte("junk"))
	expect("fix: correct or remove plugins/acme.wasm")
	daemon.Stop()
	expect("FAIL  daemon: every call is denied")
}
