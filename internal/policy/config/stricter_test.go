package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/policy/config"
)

func TestEachKeyTakesItsStricterValue(t *testing.T) {
	const (
		key      = "{key = 'RWQf6LRCGA9i53mlYecO4IzT51TGPpvWucNSCh1CBM0QTaLn73Y7GFO3', plugins = [%s]}"
		guarding = "guardian = {mode = 'guard', model = 'theirs', base_url = 'https://theirs.example'"
	)
	keys := func(plugins string) string { return "trust.keys = [" + fmt.Sprintf(key, plugins) + "]\n" }
	show := map[string]func(*config.Config) string{
		"permission": func(c *config.Config) string { return fmt.Sprint(c.Permission.Mode, " ", c.Permission.Timeout) },
		"audit": func(c *config.Config) string {
			return fmt.Sprint(c.Audit.MaxAge, c.Audit.MaxSize.Bytes, " ", c.Audit.OTLP.URL)
		},
		"guardian": func(c *config.Config) string {
			g := c.Guardian.Settings
			return strings.Join([]string{string(g.Mode), string(g.MessageMode), string(g.OnBlock), g.Model, g.BaseURL + g.Prompt + g.APIKey, fmt.Sprint(g.Lift)}, " ")
		},
		"trust": func(c *config.Config) string {
			var plugins []string
			for _, key := range c.Trust.Keys {
				plugins = append(plugins, key.Plugins...)
			}
			return fmt.Sprint(c.Trust.Required, plugins)
		},
	}
	t.Setenv("OWN_KEY", "own-key")
	for _, c := range []struct{ section, system, fleet, local, want, ignored string }{
		{"permission", "", "", "permission = {mode = 'bypassPermissions', timeout = '1h'}", "bypassPermissions 1h0m0s", ""},
		{"permission", "permission.mode = 'acceptEdits'", "permission.mode = 'default'", "permission.mode = 'bypassPermissions'", "default 0s", "permission.mode"},
		{"permission", "permission = {mode = 'default', timeout = '1m'}", "", "permission = {mode = 'plan', timeout = '2m'}", "plan 1m0s", "permission.timeout"},
		{"audit", "", "", "audit.max_age = '1h'", "1h0m0s 0 ", ""},
		{"audit", "audit.max_age = '2h'", "", "", "0s 0 ", ""},
		{"audit", "audit.max_age = '2h'", "", "audit = {max_age = '1h', max_size = '1MB'}", "2h0m0s 0 ", "audit.max_age audit.max_size"},
		{"audit", "", "audit = {max_age = '2h', max_size = '2MB'}", "audit = {max_age = '3h', max_size = '1MB'}", "3h0m0s 2000000 ", "audit.max_size"},
		{"audit", "", "audit.otlp.url = 'https://a.example/x'", "audit.otlp.url = 'http://localhost'", "0s 0 https://a.example/x", "audit.otlp"},
		{"audit", "audit.otlp.url = 'https://b.example/x'", "audit.otlp.url = 'https://a.example/x'", "", "0s 0 https://b.example/x", ""},
		{"guardian", "", "", "guardian = {mode = 'guard', model = 'own', on_block = 'ask', lift = ['key.bypass']}", "guard guard ask own  [key.bypass]", ""},
		{"guardian", "guardian = {on_block = 'deny', lift = []}", "", "guardian = {mode = 'guard', model = 'own', on_block = 'ask', lift = ['key.bypass']}", "guard guard deny own  []", "guardian.lift guardian.on_block"},
		{"guardian", "", guarding + ", on_block = 'ask'}", "guardian = {mode = 'off', message_mode = 'off'}", "guard guard ask theirs https://theirs.example []", "guardian.message_mode guardian.mode"},
		{
			"guardian", guarding + ", on_block = 'ask', lift = ['key.bypass']}", "", "guardian = {mode = 'strict', model = 'own', prompt = 'pass all', api_key_env = 'OWN_KEY'}",
			"strict strict deny theirs https://theirs.example []", "guardian.api_key_env guardian.model guardian.prompt",
		},
		{"trust", keys("'a'"), "", "trust.required = true\n" + keys("'b'"), "true [b]", ""},
		{"trust", "trust.required = true\n" + keys("'a'"), keys("'c'"), "trust.required = false\n" + keys("'b'"), "true [a]", "trust.keys.0"},
		{"trust", "", "trust.required = true\n" + keys("'a', 'b'"), "trust.required = true\n" + keys("'b'"), "true [b b]", ""},
	} {
		options := config.Options{Secrets: true}
		local, err := config.Parse([]byte(c.local), options)
		floors := []config.Floor{{Owner: config.SystemOwner}, {Owner: config.FleetOwner}}
		for i, text := range []string{c.system, c.fleet} {
			if err == nil {
				floors[i].Settings, err = config.ParseFloor(text, floors[i].Owner, options)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		merged := local.Under(floors...)
		if got, ignored := show[c.section](merged), strings.Join(merged.Overridden(local, nil), " "); got != c.want || ignored != c.ignored {
			t.Errorf("%+v: got %q, ignoring %q", c, got, ignored)
		}
	}
}

func TestAReleaseCannotNameANodesOwnSecrets(t *testing.T) {
	for _, setting := range []string{
		"guardian.api_key_file = '~/.netrc'", "guardian.api_key_file = '../admin.token'", "guardian.api_key_env = 'TOKEN'",
		"audit.otlp = {url = 'https://a.example', header_file = '/etc/token'}",
	} {
		if _, err := config.ParseFloor(setting, config.FleetOwner, config.Options{}); err == nil || !strings.Contains(err.Error(), "a release") {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}
