//go:build e2e

package fleet_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/nats-io/nkeys"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// identity is an operator, account or user of a server in operator mode.
type identity struct {
	nkeys.KeyPair
	public, jwt string
}

// newIdentity makes a key, and a JWT with these NATS claims. Without an issuer it signs its own.
func newIdentity(t *testing.T, kind nkeys.PrefixByte, issuer *identity, claims string) *identity {
	pair, err := nkeys.CreatePair(kind)
	gatetest.Must(t, err)
	id := &identity{KeyPair: pair}
	id.public, err = pair.PublicKey()
	gatetest.Must(t, err)
	if issuer == nil {
		issuer = id
	}
	encode := base64.RawURLEncoding.EncodeToString
	body := encode([]byte(`{"typ":"JWT","alg":"ed25519-nkey"}`)) + "." +
		encode(fmt.Appendf(nil, `{"iat":1,"iss":%q,"sub":%q,"nats":{"type":%q,"version":2%s}}`, issuer.public, id.public, kind, claims))
	signature, err := issuer.Sign([]byte(body))
	gatetest.Must(t, err)
	id.jwt = body + "." + encode(signature)
	return id
}

func TestCredentialsFiles(t *testing.T) {
	t.Parallel()
	const unlimited = `"subs":-1,"data":-1,"payload":-1`
	operator := newIdentity(t, nkeys.PrefixByteOperator, nil, "")
	system := newIdentity(t, nkeys.PrefixByteAccount, operator, "")
	account := newIdentity(t, nkeys.PrefixByteAccount, operator,
		`,"limits":{`+unlimited+`,"conn":-1,"imports":-1,"exports":-1,"mem_storage":-1,"disk_storage":-1,"streams":-1,"consumer":-1}`)

	r := newRig(t, 1, "")
	r.servers[0].kill()
	gatetest.Must(t, os.WriteFile(r.file("nats-server.conf"), fmt.Appendf(nil,
		"host: 127.0.0.1\njetstream {}\noperator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload { %[2]q: %q, %q: %q }\n",
		operator.jwt, system.public, system.jwt, account.public, account.jwt), 0o600))
	r.servers[0].start()
	for name, issuer := range map[string]*identity{"operator": account, "a": account, "b": newIdentity(t, nkeys.PrefixByteAccount, nil, "")} {
		user := newIdentity(t, nkeys.PrefixByteUser, issuer, ","+unlimited)
		seed, err := user.Seed()
		gatetest.Must(t, err)
		gatetest.Must(t, os.WriteFile(r.file(name+".creds"), fmt.Appendf(nil,
			"-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n\n-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n",
			user.jwt, seed), 0o600))
	}

	r.creds = true
	r.init().publish(rule("1"))
	a := r.join("a", "")
	a.awaitRule("deploy", "acme.1")
	r.awaitForwarded(a)
	r.join("b", "").awaitFailure("uthorization")
}
