package guardian

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Past either bound, what was used longest ago is forgotten, which only costs another review.
const (
	maxCachedSessions = 256
	maxCachedAllows   = 256 // in each session
)

type digest = [sha256.Size]byte

// allows holds the assessments that let a session's calls through.
type allows = lru.Cache[digest, assessment]

// sessions is keyed by a hash, since the caller chooses a session's name and its length.
type sessions struct{ byName *lru.Cache[digest, *allows] }

func newSessions() sessions { return sessions{newLRU[*allows](maxCachedSessions)} }

// allows returns the session's cache. A call without a session gets one that nothing else sees.
// A review keeps the cache that it began with, so one that outlives its session leaves nothing behind.
func (s sessions) allows(session string) *allows {
	name := sha256.Sum256([]byte(session))
	if known, ok := s.byName.Get(name); ok {
		return known
	}
	fresh := newLRU[assessment](maxCachedAllows)
	if session == "" {
		return fresh
	}
	if known, ok, _ := s.byName.PeekOrAdd(name, fresh); ok {
		return known
	}
	return fresh
}

func (s sessions) end(session string) { s.byName.Remove(sha256.Sum256([]byte(session))) }

func newLRU[V any](size int) *lru.Cache[digest, V] {
	cache, _ := lru.New[digest, V](size) // Only a size below one is an error.
	return cache
}
