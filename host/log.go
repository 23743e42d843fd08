package host

import (
	"math"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/text/plain"
)

// guestLog bounds and escapes what a guest says during one call.
type guestLog struct {
	logger hclog.Logger
	lines  int
	// printed is the start of the guest's standard output and error.
	printed []byte
}

func (l *guestLog) reset(logger hclog.Logger) { *l = guestLog{logger: logger, printed: l.printed[:0]} }

func (l *guestLog) line(level hclog.Level, text []byte) {
	if level < l.logger.GetLevel() {
		return
	}
	switch l.lines++; {
	case l.lines <= maxLogLines:
		// The text is a value and not the message, so that it cannot pass for a line of the host's.
		l.logger.Log(level, "plugin log", "text", plain.Line(string(text[:min(len(text), maxLogBytes)])))
	case l.lines == maxLogLines+1:
		l.logger.Warn("the plugin logs too much: dropping the rest of this call's lines")
	}
}

// Write receives the guest's standard output and error.
func (l *guestLog) Write(text []byte) (int, error) {
	l.printed = append(l.printed, text[:min(len(text), maxLogBytes-len(l.printed))]...)
	return len(text), nil
}

func (l *guestLog) flush() {
	if len(l.printed) > 0 {
		l.line(hclog.Debug, l.printed)
	}
}

// extismLevel returns the lowest level that is logged, in Extism's numbering.
func (l *guestLog) extismLevel() uint64 {
	level := l.logger.GetLevel()
	if level == hclog.NoLevel || level >= hclog.Off {
		return math.MaxInt32
	}
	return uint64(level - hclog.Trace)
}
