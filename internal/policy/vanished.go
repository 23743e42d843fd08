package policy

import (
	"bytes"
	"errors"

	"github.com/elfhost/elfhost/internal/daemon/state"
)

// errConfigVanished stands for a config that is valid, but is more often a save under way or a
// write that failed than a wish for no rules.
var errConfigVanished = errors.New("the file is missing or empty, and had settings before; put it back, or run `elfhost reload` to do without them")

// vanished reports whether a config with this text has nothing in it, unlike the last good one.
func (k *kept) vanished(text []byte) bool { return isBlank(text) && !isBlank([]byte(k.Config)) }

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// ForgetVanishedConfig does for a state folder with no daemon what [Store.Reload] does: it accepts
// that config.toml is missing or empty. It reports whether there was anything to accept.
func ForgetVanishedConfig(dir state.Dir) (bool, error) {
	record, err := readKept(dir)
	if err != nil {
		return false, err
	}
	text, err := readConfig(dir)
	if err != nil || !record.vanished(text) {
		return false, err
	}
	if err := dir.CheckOwner(); err != nil {
		return false, err
	}
	record.Config = string(text)
	return true, record.save()
}
