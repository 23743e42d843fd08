package chat

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// A new message pushes the others up, so its buttons land where those of the last request were.
const (
	// ignoreTime is how long they then ignore presses.
	ignoreTime = 2 * time.Second
	// latePressTime is how long after a request was settled somebody may still be reaching for its buttons.
	latePressTime = 15 * time.Second
)

// press is a [Button]'s data. It says from when a press counts, as the bot that listens may not be the one that posted.
type press struct {
	reply   sdk.Reply
	request string
	from    time.Time
}

func (p press) String() string {
	return fmt.Sprintf("%s:%s:%d", p.reply, p.request, p.from.UnixMilli())
}

func parsePress(data string) press {
	reply, rest, _ := strings.Cut(data, ":")
	request, from, _ := strings.Cut(rest, ":")
	milliseconds, _ := strconv.ParseInt(from, 10, 64)
	return press{sdk.Reply(reply), request, time.UnixMilli(milliseconds)}
}

// shownCards are the requests whose buttons somebody may be about to press, and until when.
type shownCards struct {
	mu    sync.Mutex
	until map[shownCard]time.Time
}

type shownCard struct{ chat, request string }

// add returns how long a new request's buttons must ignore presses.
func (s *shownCards) add(request permission.Pending) (ignore time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.until, func(_ shownCard, until time.Time) bool { return time.Now().After(until) })
	for card := range s.until {
		if card.chat == request.Channel.Chat {
			ignore = ignoreTime
		}
	}
	s.until[shownCard{request.Channel.Chat, request.ID}] = request.Deadline.Add(latePressTime)
	return ignore
}

// setUntil changes how long a request counts as shown.
func (s *shownCards) setUntil(request permission.Pending, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.until[shownCard{request.Channel.Chat, request.ID}] = until
}
