// Package api holds what the daemon and its clients agree on. docs/openapi.yaml describes the routes.
package api

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/export/otlp"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
)

// TrailerError carries what cut a stream short.
const TrailerError = "Elfhost-Error"

// Error is a request that failed.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

// Errorf makes an Error with an HTTP status.
func Errorf(status int, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Status is the daemon's state.
type Status struct {
	Version string    `json:"version"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	policy.Status
	// Projects lists the projects' own files that calls have found broken.
	Projects []policy.Problem `json:"projects,omitempty"`
	Observe  bool             `json:"observe"`
	// RulesOff lists the rules that the config switches off.
	RulesOff []string `json:"rules_off,omitempty"`
	// Mode is the permission mode set in config, if any.
	Mode     permission.Mode `json:"mode,omitempty"`
	Pending  int             `json:"pending"`
	Guardian guardian.Health `json:"guardian"`
	Audit    audit.Stats     `json:"audit"`
	Services []Service       `json:"services"`
	// Export is nil unless the audit log is exported.
	Export *otlp.Stats `json:"export,omitempty"`
}

// Service is an optional part of the daemon, such as the TCP listener or a chat.
type Service struct {
	Name string `json:"name"`
	// Detail says what it is doing, and Error why it is not.
	Detail string `json:"detail,omitempty"`
	Error  string `json:"error,omitempty"`
}

// version is set when a release is built.
var version string

// Version names this release.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "devel")
}

// AnswerLife is how long an approver waits to hear that an answer arrived.
const AnswerLife = 3 * time.Second

// Answer is a person's answer on its way to the daemon.
type Answer struct {
	permission.Answer
	// Expires is when the sender stops waiting, by the daemon's clock. A yes that arrives later is
	// refused, as the person may have said no since.
	Expires time.Time `json:"expires,omitzero"`
}

// ConsoleRequest asks for a login link to the console.
type ConsoleRequest struct {
	// Workspace is where the console tries commands, until its user names another folder.
	Workspace string `json:"workspace,omitempty"`
}

// ConsoleLink logs one browser tab in, once.
type ConsoleLink struct {
	URL string `json:"url"`
}
