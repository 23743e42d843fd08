package config

import (
	"cmp"
	"net/url"
	"reflect"
	"strings"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/fleet/release"
)

// Fleet is the [fleet] section.
type Fleet struct {
	// URL lists NATS servers, with commas between.
	URL string `toml:"url"`
	// ID tells apart fleets that trust the same key.
	ID string `toml:"id"`
	// Name makes this machine a node. An operator's config has none.
	Name     string         `toml:"name"`
	Labels   release.Labels `toml:"labels"`
	KeyTable []string       `toml:"keys"`
	// MinRelease is the lowest number of a release that the node enforces.
	MinRelease uint64 `toml:"min_release"`

	User            string `toml:"user"`
	PasswordFile    string `toml:"password_file"`
	PasswordEnv     string `toml:"password_env"`
	CredentialsFile string `toml:"credentials_file"`
	TLSCA           string `toml:"tls_ca"`
	TLSCert         string `toml:"tls_cert"`
	TLSKey          string `toml:"tls_key"`

	// Keys is KeyTable, decoded: the keys that may sign releases.
	Keys     []minisign.PublicKey `toml:"-"`
	Password string               `toml:"-"`
}

func (f *Fleet) validate(c *checker) {
	if reflect.ValueOf(*f).IsZero() {
		return
	}
	f.ID, f.User = cmp.Or(f.ID, "default"), cmp.Or(f.User, f.Name)
	if err := release.CheckName(f.Name); err != nil && f.Name != "" {
		c.fail("fleet.name", "%v", err)
	}
	if err := release.CheckName(f.ID); err != nil {
		c.fail("fleet.id", "%v", err)
	}
	if err := f.Labels.Check(); err != nil {
		c.fail("fleet.labels", "%v", err)
	}
	if len(f.KeyTable) == 0 {
		c.fail("fleet.keys", "list the public keys that may sign releases; `elfhost plugin keygen` makes a pair")
	}
	for _, key := range f.KeyTable {
		f.Keys = append(f.Keys, c.publicKey("fleet.keys", key))
	}
	for address := range strings.SplitSeq(f.URL, ",") {
		f.checkServer(c, strings.TrimSpace(address))
	}
	f.validateCredentials(c)
}

func (f *Fleet) checkServer(c *checker, address string) {
	server, err := url.Parse(address)
	switch {
	case err != nil || server.Hostname() == "" || (server.Scheme != "nats" && server.Scheme != "tls"):
		c.fail("fleet.url", `give addresses such as "tls://nats.example.org:4222", with commas between`)
	case server.User != nil:
		c.fail("fleet.url", "secrets never stand in this file: set user and password_file")
	case server.Scheme != "tls" && !isLoopback(server.Hostname()):
		c.fail("fleet.url", "a server beyond loopback needs tls://, since audit records travel to it")
	}
}

func (f *Fleet) validateCredentials(c *checker) {
	f.Password = c.secret("fleet.password", &f.PasswordFile, f.PasswordEnv)
	c.keyFile(&f.CredentialsFile)
	c.file(&f.TLSCA)
	c.file(&f.TLSCert)
	c.keyFile(&f.TLSKey)
	if f.User == "" && f.PasswordFile+f.PasswordEnv != "" {
		c.fail("fleet.user", "a password needs a user, or a name")
	}
	if (f.TLSCert == "") != (f.TLSKey == "") {
		c.fail("fleet.tls_cert", "tls_cert and tls_key go together")
	}
}
