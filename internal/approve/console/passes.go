package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxPasses bounds the unused links, and the logins. Beyond it the oldest ends.
const maxPasses = 64

// holder says who asked for a link, and from which folder.
type holder struct{ issuer, workspace string }

// passes is a set of secrets that expire. They are looked up by hash, so timing tells nothing of them.
type passes struct {
	parent context.Context
	life   time.Duration
	byHash *lru.Cache[[sha256.Size]byte, pass]
}

type pass struct {
	holder
	// expires is by the wall clock, which unlike the timer behind alive runs while a laptop sleeps.
	expires time.Time
	alive   context.Context
	end     context.CancelFunc
}

func (p pass) valid() bool { return p.alive.Err() == nil && time.Now().Before(p.expires) }

func newPasses(parent context.Context, life time.Duration) *passes {
	byHash, _ := lru.NewWithEvict(maxPasses, func(_ [sha256.Size]byte, p pass) { p.end() }) // fails only for a size below one
	return &passes{parent, life, byHash}
}

func (p *passes) issue(to holder) (secret string) {
	secret = rand.Text()
	alive, end := context.WithTimeout(p.parent, p.life)
	p.byHash.Add(sha256.Sum256([]byte(secret)), pass{to, time.Now().Add(p.life).Round(0), alive, end})
	return secret
}

// lifetime returns a context that ends when a secret does.
func (p *passes) lifetime(secret string) (context.Context, bool) {
	found, ok := p.byHash.Peek(sha256.Sum256([]byte(secret)))
	return found.alive, ok && found.valid()
}

// spend ends a secret. Of several callers, only one is told that it was valid.
func (p *passes) spend(secret string) (holder, bool) {
	hash := sha256.Sum256([]byte(secret))
	found, ok := p.byHash.Peek(hash)
	return found.holder, ok && found.valid() && p.byHash.Remove(hash)
}
