package guardian

import (
	"cmp"
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Past either bound, what was used longest ago is forgotten, which only costs another review.
const (
	maxCachedSessions = 256
	maxCachedAllows   = 256 // in each session
)

type digest = [sha256.Size]byte

// allowCache holds the assessments that let one session's calls through.
type allowCache = lru.Cache[digest, assessment]

// cacheOf returns the session's cache. A call without a session gets one that nothing else sees.
// A review keeps the cache that it began with, so one that outlives its session leaves nothing behind.
func (g *Guardian) cacheOf(session string) *allowCache {
	key := sha256.Sum256([]byte(session)) // The caller chooses the name, and its length.
	cache, ok := g.caches.Get(key)
	if !ok {
		cache, _ = lru.New[digest, assessment](maxCachedAllows) // Only a size below one is an error.
		if session != "" {
			other, _, _ := g.caches.PeekOrAdd(key, cache) // Another review may have been quicker.
			cache = cmp.Or(other, cache)
		}
	}
	return cache
}

// EndSession forgets the session's cached allows.
func (g *Guardian) EndSession(session string) {
	if g != nil {
		g.caches.Remove(sha256.Sum256([]byte(session)))
	}
}
