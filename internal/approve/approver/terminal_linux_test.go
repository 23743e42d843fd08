package approver_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/permission"
)

func TestATerminalsUnfinishedLineIsThrownAway(t *testing.T) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no pseudo-terminals here:", err)
	}
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("cannot unlock the terminal:", err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = terminal.Close() })

	d := sitAt(t, terminal, keyboard)
	d.press("y")
	result := d.request(t.Context(), "ls")
	for len(result) == 0 && !d.shows("then Enter") {
		time.Sleep(5 * time.Millisecond)
	}
	d.press("\rn\r")
	d.want(result, permission.Deny)
}
