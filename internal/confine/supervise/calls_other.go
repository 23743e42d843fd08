//go:build linux && !amd64

package supervise

func oldestCalls() map[uint32]older { return map[uint32]older{} }
