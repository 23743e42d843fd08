package config_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
)

func TestGuardianAndInboundFaults(t *testing.T) {
	for text, want := range map[string]string{
		"[guardian]\nmode = 'guard'":                       "line 1: guardian.model: name the model",
		"[guardian]\nmode = 'on'":                          `line 2: guardian.mode: "on" is not a mode`,
		"[guardian]\n\nlift = ['sudo']":                    `line 3: guardian.lift: "sudo" is not one of the key rules`,
		"[guardian]\nbase_url = 'localhost:8080'":          "line 2: guardian.base_url: it is not an http",
		"[guardian]\napi_key_env = 'ELFHOST_TEST_NO_SUCH'": "line 2: guardian.api_key_env: the variable ELFHOST_TEST_NO_SUCH is not set",
		"[guardian]\napi_key_file = 'absent.key'":          "line 2: guardian.api_key_file: ",
		"[inbound]\nburst = 0":                             "line 2: inbound.burst: use a number above zero",
		"[[server.tokens]]\nrights = ['check', 'chat']":    "a caller could approve its own calls",
	} {
		_, err := config.Parse([]byte(text), config.Options{Dir: state.Dir(t.TempDir()), Secrets: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
