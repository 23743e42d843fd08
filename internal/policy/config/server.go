package config

import (
	"crypto/tls"
	"fmt"
	"net"
	"slices"
)

// MinTokenLength keeps a token from being guessed.
const MinTokenLength = 16

// Server is the [server] section: the daemon's optional TCP listener.
type Server struct {
	Listen  string  `toml:"listen"`
	TLSCert string  `toml:"tls_cert"`
	TLSKey  string  `toml:"tls_key"`
	Tokens  []Token `toml:"tokens"`
	// Certificate is TLSCert and TLSKey, loaded.
	Certificate *tls.Certificate `toml:"-"`
}

// Token is one [[server.tokens]] entry.
type Token struct {
	// Name stands for the token's holder in the audit log.
	Name   string  `toml:"name"`
	File   string  `toml:"token_file"`
	Env    string  `toml:"token_env"`
	Rights []Right `toml:"rights"`
	// Remote says that the holder is on another machine even if it arrives over loopback, as through a tunnel.
	Remote bool   `toml:"remote"`
	Secret string `toml:"-"`
}

// Right is something that a caller of the API may do.
type Right string

// The rights. Admin includes all but Check.
const (
	RightCheck   Right = "check"
	RightMonitor Right = "monitor"
	RightChat    Right = "chat"
	RightApprove Right = "approve"
	RightAdmin   Right = "admin"
)

// approves includes Chat, whose holder can pass on a "yes" in anybody's name.
func (r Right) approves() bool { return r == RightChat || r == RightApprove || r == RightAdmin }

func (s *Server) validate(c *checker) {
	for i := range s.Tokens {
		s.Tokens[i].validate(c, fmt.Sprint("server.tokens.", i), s.Tokens[:i])
	}
	s.loadCertificate(c)
	if s.Listen == "" {
		return
	}
	if !c.loopback("server.listen", s.Listen) && s.TLSCert == "" {
		c.fail("server.listen", "an address beyond loopback needs tls_cert and tls_key")
	}
	if len(s.Tokens) == 0 {
		c.fail("server.listen", "TCP needs at least one [[server.tokens]] entry")
	}
}

func (s *Server) loadCertificate(c *checker) {
	c.file(&s.TLSCert)
	c.keyFile(&s.TLSKey)
	if (s.TLSCert == "") != (s.TLSKey == "") {
		c.fail("server.tls_cert", "tls_cert and tls_key go together")
	} else if s.TLSCert != "" && c.Secrets {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			c.fail("server.tls_cert", "%v", err)
		}
		s.Certificate = &certificate
	}
}

func (t *Token) validate(c *checker, key string, earlier []Token) {
	if t.Name == "" || len(t.Rights) == 0 || t.File+t.Env == "" {
		c.fail(key, "a token needs a name, rights, and token_file or token_env")
	}
	for _, right := range t.Rights {
		oneOf(c, key+".rights", right, RightCheck, RightMonitor, RightChat, RightApprove, RightAdmin)
	}
	if slices.Contains(t.Rights, RightCheck) && slices.ContainsFunc(t.Rights, Right.approves) {
		c.fail(key+".rights", "a caller could approve its own calls: give check a token of its own")
	}
	if t.Secret = c.secret(key+".token", &t.File, t.Env); t.Secret == "" {
		return
	}
	if len(t.Secret) < MinTokenLength {
		c.fail(key, "the token is shorter than %d characters", MinTokenLength)
	}
	if slices.ContainsFunc(earlier, func(other Token) bool { return other.Secret == t.Secret }) {
		c.fail(key, "an earlier entry has the same token")
	}
}

// loopback checks a HOST:PORT address and reports whether only this machine can reach it.
func (c *checker) loopback(key, address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		c.fail(key, `%q is not an address such as "127.0.0.1:7878"`, address)
		return true
	}
	return isLoopback(host)
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
