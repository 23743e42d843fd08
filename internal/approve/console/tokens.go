package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxTokens bounds the unused links, and the logins. Beyond it the oldest ends.
const maxTokens = 64

// owner says who asked for a link, and from which folder.
type owner struct{ issuer, workspace string }

// tokens is a set of secrets that expire. They are looked up by hash, so timing tells nothing of them.
type tokens struct {
	parent context.Context
	life   time.Duration
	byHash *lru.Cache[[sha256.Size]byte, token]
}

// token is what is known of one secret. alive ends when it expires or is revoked.
type token struct {
	owner
	// expires is by the wall clock, which unlike the timer behind alive runs while a laptop sleeps.
	expires time.Time
	alive   context.Context
	end     context.CancelFunc
}

func (t token) valid() bool { return t.alive.Err() == nil && time.Now().Before(t.expires) }

func newTokens(parent context.Context, life time.Duration) *tokens {
	byHash, _ := lru.NewWithEvict(maxTokens, func(_ [sha256.Size]byte, t token) { t.end() }) // fails only for a size below one
	return &tokens{parent, life, byHash}
}

func (t *tokens) issue(to owner) (secret string) {
	secret = rand.Text()
	alive, end := context.WithTimeout(t.parent, t.life)
	t.byHash.Add(sha256.Sum256([]byte(secret)), token{to, time.Now().Add(t.life).Round(0), alive, end})
	return secret
}

// lifetime returns a context that ends when a secret does.
func (t *tokens) lifetime(secret string) (context.Context, bool) {
	found, ok := t.byHash.Peek(sha256.Sum256([]byte(secret)))
	return found.alive, ok && found.valid()
}

// revoke ends a secret. Of several callers, only one is told that it was valid.
func (t *tokens) revoke(secret string) (owner, bool) {
	hash := sha256.Sum256([]byte(secret))
	found, ok := t.byHash.Peek(hash)
	return found.owner, ok && found.valid() && t.byHash.Remove(hash)
}
