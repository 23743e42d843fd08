package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/elfhost/elfhost/internal/agent/denials"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state"
)

// A request's body is the version and an Event's fields, and a response's the version, the answer
// and an empty field. A zero byte stands between fields: no argument, variable or JSON text has one.
const (
	// version changes whenever a hook and a daemon would misread each other.
	version   = "elfhost hook 2"
	separator = "\x00"
)

var errVersion = errors.New("the hook and the daemon are of different versions: put elfhost and elfhost-hook of one release " +
	"side by side, run `elfhost install AGENT`, and restart the daemon with `elfhost stop`")

// Event is what a hook tells the daemon.
type Event struct {
	// Agent is the name that the hook was installed under.
	Agent string
	// Cwd is the folder that the agent started the hook in, and ProjectDir its CLAUDE_PROJECT_DIR.
	Cwd, ProjectDir string
	// Payload is what the agent sent, unread.
	Payload []byte
}

func (e Event) encode() []byte {
	return append([]byte(strings.Join([]string{version, e.Agent, e.Cwd, e.ProjectDir, ""}, separator)), e.Payload...)
}

// DecodeEvent reads the body of a hook's request.
func DecodeEvent(body []byte) (Event, error) {
	fields := bytes.SplitN(body, []byte(separator), 5)
	if len(fields) < 5 || string(fields[0]) != version {
		return Event{}, errVersion
	}
	return Event{string(fields[1]), string(fields[2]), string(fields[3]), fields[4]}, nil
}

// EncodeAnswer returns the body of a response that has the hook print answer.
func EncodeAnswer(answer []byte) []byte {
	return []byte(version + separator + string(answer) + separator)
}

// Missed is where hooks leave the events other than calls that no daemon took, each as a request's body.
func Missed(dir state.Dir) denials.Folder { return denials.Folder(dir.Join("missed")) }

// exchange sends the event to the daemon, and returns its answer.
func (h *hook) exchange(ctx context.Context) ([]byte, error) {
	response, err := h.daemon.Send(ctx, "POST", "/v1/hook", h.event.encode())
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }()
	text, _ := io.ReadAll(response) // What is cut short shows below.
	_, body, _ := strings.Cut(string(text), "\r\n\r\n")
	switch fields := strings.Split(body, separator); {
	case response.Status != 200:
		cause := fmt.Sprint("the daemon answered with the status ", response.Status)
		_, member, _ := strings.Cut(body, `"error":`)
		_, _ = fmt.Sscanf(member, "%q", &cause)
		return nil, errors.New(cause)
	case len(fields) == 3 && fields[0] == version:
		return []byte(fields[1]), nil
	case strings.HasPrefix(version, fields[0]): // It began well, or not at all.
		return nil, socket.Lost(ctx, io.ErrUnexpectedEOF)
	}
	return nil, errVersion
}
