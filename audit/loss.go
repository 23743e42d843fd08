package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxCauses bounds the causes that one gap record names.
const maxCauses = 4

// loss describes events that are not in the log, until a gap record does.
type loss struct {
	count  uint64 // it may be zero, if the number is unknown
	until  time.Time
	causes []string
}

func (l *loss) add(count uint64, at time.Time, cause string) {
	l.count, l.until = l.count+count, at
	if len(l.causes) < maxCauses && !slices.Contains(l.causes, cause) {
		l.causes = append(l.causes, cause)
	}
}

func (l *loss) isEmpty() bool { return len(l.causes) == 0 }

func (l *loss) event() Event {
	causes := strings.Join(l.causes, "; then ")
	if l.count == 0 {
		return Event{Type: Gap, Severity: Warn, Message: "events may be missing: " + causes}
	}
	return Event{
		Type: Gap, Severity: Critical,
		Message: fmt.Sprintf("events are missing (%d counted): %s", l.count, causes),
		Details: map[string]string{
			"dropped": strconv.FormatUint(l.count, 10),
			"until":   l.until.UTC().Format(timeLayout),
		},
	}
}
