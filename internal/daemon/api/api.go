// Package api holds what the daemon and its clients agree on. docs/openapi.yaml describes the routes.
package api

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/permission"
)

const (
	// HeaderBuild carries a client's [Build].
	HeaderBuild = "Elfhost-Build"
	// TrailerError carries what cut a stream short.
	TrailerError = "Elfhost-Error"
	// StatusUpgrading is the answer of a daemon that is making way for a newer build.
	StatusUpgrading = http.StatusMisdirectedRequest
)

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
	Observe bool `json:"observe"`
	// Mode is the permission mode set in config, if any.
	Mode     permission.Mode `json:"mode,omitempty"`
	Pending  int             `json:"pending"`
	Guardian guardian.Health `json:"guardian"`
	Audit    audit.Stats     `json:"audit"`
	Services []Service       `json:"services"`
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

// Build tells one elfhost program file from another.
type Build struct {
	Path     string
	Modified int64
	Size     int64
}

// ThisBuild describes the running program's file as it is now.
func ThisBuild() (Build, error) {
	path, err := os.Executable()
	if err != nil {
		return Build{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Build{}, err
	}
	return Build{path, info.ModTime().UnixNano(), info.Size()}, nil
}

// ParseBuild reverses [Build.String].
func ParseBuild(text string) (b Build, err error) {
	_, err = fmt.Sscanf(text, "%d %d %q", &b.Modified, &b.Size, &b.Path)
	return b, err
}

func (b Build) String() string {
	return fmt.Sprintf("%d %d %s", b.Modified, b.Size, strconv.QuoteToASCII(b.Path))
}

// Replaces reports whether b took old's place, or is newer. Two installed copies never take turns.
func (b Build) Replaces(old Build) bool {
	return b != old && (b.Path == old.Path || b.Modified > old.Modified)
}
