package config_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/policy/config"
)

func TestOTLPSection(t *testing.T) {
	const section, secure = "[audit.otlp]\n", "url = \"https://a.example\"\n"
	for given, want := range map[string]string{
		"http://localhost:4318":          "http://localhost:4318/v1/logs",
		"http://[::1]:4318/":             "http://[::1]:4318/v1/logs",
		"HTTPS://a.example?tenant=a":     "https://a.example/v1/logs?tenant=a",
		"https://a.example/otlp/v1/logs": "https://a.example/otlp/v1/logs",
	} {
		c, err := config.Parse([]byte(section+"header_file = 'h'\nurl = '"+given+"'"), config.Options{})
		if err != nil || c.Audit.OTLP.URL != want || len(c.KeyFiles) != 1 {
			t.Errorf("%s: got %+v, %v", given, c, err)
		}
	}
	for text, want := range map[string]string{
		`header_file = "h"`:                                  "audit.otlp.url: give the collector's",
		`url = "a.example:4318"`:                             "line 2: audit.otlp.url: give the collector's",
		`url = "http://a.example"`:                           "needs https://",
		`url = "https://me:hunter2@a.example"`:               "secrets never stand",
		"url = 'http://localhost'\ntls_ca = 'ca.pem'":        "need https://",
		`URL = "https://a.example"`:                          `must be spelled "url"`,
		secure + `tls_cert = "c.pem"`:                        "go together",
		secure + `header_file = "Authorization: Is hunter2"`: "not the header itself",
	} {
		if _, err := config.Parse([]byte(section+text), config.Options{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
