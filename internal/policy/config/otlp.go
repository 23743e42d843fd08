package config

import (
	"net/url"
	"strings"
)

// OTLP is the [audit.otlp] section: where the audit log is exported. Without a URL it is not.
// The files are read when they are used, so that a missing one stops the export and not the rules.
type OTLP struct {
	// URL is the collector's address for logs. One without a path is given the standard one.
	URL string `toml:"url"`
	// HeaderFile holds lines such as "Authorization: Bearer TOKEN".
	HeaderFile string `toml:"header_file"`
	TLSCA      string `toml:"tls_ca"`
	TLSCert    string `toml:"tls_cert"`
	TLSKey     string `toml:"tls_key"`
}

func (o *OTLP) validate(c *checker) {
	if *o == (OTLP{}) {
		return
	}
	switch collector, err := url.Parse(o.URL); {
	case err != nil || collector.Hostname() == "" || collector.Scheme != "http" && collector.Scheme != "https":
		c.fail("audit.otlp.url", `give the collector's HTTP address, such as "https://otel.example.org:4318"`)
	case collector.User != nil:
		c.fail("audit.otlp.url", "secrets never stand in this file: put an Authorization header in header_file")
	case collector.Scheme == "http" && !isLoopback(collector.Hostname()):
		c.fail("audit.otlp.url", "a collector beyond loopback needs https://, since audit records travel to it")
	case collector.Scheme == "http" && o.TLSCA+o.TLSCert != "":
		c.fail("audit.otlp.url", "tls_ca and tls_cert need https://")
	case collector.Path == "" || collector.Path == "/":
		collector.Path = "/v1/logs"
		o.URL = collector.String()
	}
	if strings.Contains(o.HeaderFile, ": ") {
		c.fail("audit.otlp.header_file", "give the name of a file, and not the header itself")
	}
	if (o.TLSCert == "") != (o.TLSKey == "") {
		c.fail("audit.otlp.tls_cert", "tls_cert and tls_key go together")
	}
	c.keyFile(&o.HeaderFile)
	c.file(&o.TLSCA)
	c.file(&o.TLSCert)
	c.keyFile(&o.TLSKey)
}
