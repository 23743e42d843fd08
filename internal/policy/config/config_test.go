package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func parse(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, secret := range map[string]string{"long": "0123456789abcdef\r\n", "short": "abc", "empty": "\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(secret), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Parse([]byte(text), config.Options{Dir: state.Dir(dir), Home: filepath.Join(dir, "home"), Secrets: true})
}

func TestEveryFaultNamesItsLineAndCause(t *testing.T) {
	token := func(file, rights string) string {
		return "[[server.tokens]]\nname = 'ci'\ntoken_file = '" + file + "'\nrights = [" + rights + "]\n"
	}
	for text, want := range map[string]string{
		"# note\nobserve = true":                                            `line 2: unknown key "observe"`,
		"[firewall]\n\nobserv = true":                                       `line 3: unknown key "firewall.observ"`,
		"\n[firewal]\nobserve = true":                                       `line 2: unknown key "firewal"`,
		"[firewall]\nobserve = 'yes'":                                       "line 2: ",
		"[firewall]\nobserve = true\nobserve = false":                       "line 3: ",
		"[firewall]\ndeny = [\"C:\\Users\\me\"]":                            "write a Windows path as",
		"[firewall]\ndeny = [\"C:\\temp\\new\"]":                            "write a Windows path as",
		"[firewall]\ndeny = ['a']\nDeny = []":                               `firewall.Deny: the key must be spelled "deny"`,
		"\n[Firewall]":                                                      `line 2: Firewall: the key must be spelled "firewall"`,
		"[[programs]]\nNAME = 'a'":                                          `line 2: programs.0.NAME: the key must be spelled "name"`,
		"[chat.slack]\nBase_URL = ''":                                       `must be spelled "base_url"`,
		"[tools.Lookup]\nSafe = true":                                       `must be spelled "safe"`,
		"[permission]\nmode = “plan”":                                       "typographic quotes",
		"[permission]\nmode\u00a0= 'plan'":                                  "no-break",
		"[permission]\nmode = plan":                                         "put text in quotes",
		"[firewall]\ndeny = '*.pem'":                                        "write a list",
		"# caf\xe9":                                                         "save the file as UTF-8",
		"[\x00a\x00]\x00":                                                   "save the file as UTF-8",
		"[firewall]\robserve = true\r":                                      "LF or CRLF",
		"[guardian]\napi_key_env = 'ghp_" + strings.Repeat("Zq9", 12) + "'": "the variable ghp_[masked] is not set",
		"[firewall]\ndeny = ['a/[']":                                        "line 2: firewall.deny: ",
		"[firewall]\nexcept = ['']":                                         "line 2: firewall.except",
		"[firewall]\nroots = ['lib']":                                       "line 2: firewall.roots: \"lib\" is not an absolute path",
		"[rules]\n'a.b' = 'ask'\n'a.c' = 'allow'":                           `line 3: rules.a.c: a grade is "off"`,
		"[rules]\na.b = false":                                              "line 2: rules.a.b: a grade is",
		"[rules]\na.b = 'off'\n'a.b' = 'deny'":                              "graded twice",
		"[permission]\nmode = 'yolo'":                                       "line 2: ",
		"[permission]\ntimeout = '5 minutes'":                               "line 2: \"5 minutes\" is no length of time",
		"[permission]\ntimeout = 300":                                       "line 2: ",
		"[audit]\nmax_size = '1,5GB'":                                       "line 2: \"1,5GB\" is no size",
		"[plugins.x.settings]\n'elfhost.private' = []":                      "line 2: plugins.x.settings.elfhost.private",
		"[[programs]]\nname='a'\n[[programs]]\nlast='burn'":                 "line 4: programs.1.last",
		"[[trust.keys]]\nkey = 'RWx'\nplugins = ['a']":                      "line 2: trust.keys.0.key",
		"[guardian]\napi_key_env = 'ELFHOST_TEST_UNSET'":                    "line 2: guardian.api_key_env: the variable ELFHOST_TEST_UNSET is not set",
		"[guardian]\napi_key_file = 'empty'":                                "is empty",
		"[guardian]\napi_key_file = 'absent'":                               "line 2: guardian.api_key_file",
		"[server]\nlisten = '127.0.0.1:0'":                                  "line 2: server.listen: TCP needs",
		"[server]\nlisten = ':7878'":                                        "beyond loopback needs tls_cert",
		token("short", "'check'"):                                           "shorter than 16",
		token("long", "'check', 'approve'"):                                 "line 4: server.tokens.0.rights: a caller could approve its own calls",
		token("long", "'check', 'chat'"):                                    "a caller could approve its own calls",
		token("long", "'check'") + token("long", "'admin'"):                 "line 5: server.tokens.1: an earlier entry has the same token",
	} {
		if _, err := parse(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestValuesAreSettled(t *testing.T) {
	c, err := parse(t, strings.ReplaceAll(`
[firewall]
roots = ["~/lib"]
[rules]
git.force-push = "deny"
"secret.dotenv" = "off"
[plugins.hosts.settings]
allow = ["a.example"]
note = "text"
[audit]
max_age = "90d"
max_size = "2MB"
[guardian]
api_key_file = "long"
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, pair := range map[string][2]any{
		"grades":    {c.Grades, map[string]config.Grade{"git.force-push": sdk.Deny, "secret.dotenv": sdk.Pass}},
		"settings":  {c.Plugins["hosts"].Settings, map[string]string{"allow": `["a.example"]`, "note": "text"}},
		"age":       {c.Audit.MaxAge.Duration, 90 * 24 * time.Hour},
		"size":      {c.Audit.MaxSize.Bytes, int64(2e6)},
		"key":       {c.Guardian.Settings.APIKey, "0123456789abcdef"},
		"key files": {filepath.Base(c.KeyFiles[0]), "long"},
		"root":      {filepath.Base(filepath.Dir(c.Firewall.Roots[0])), "home"},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestTheFirewallAloneNeedsNoSecret(t *testing.T) {
	if _, err := config.Parse([]byte("[guardian]\napi_key_env = 'ELFHOST_TEST_UNSET'"), config.Options{}); err != nil {
		t.Error(err)
	}
}
