package etctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// Mount covers /etc until the test ends. It returns a copy of the elfhost program, with its hook
// beside it, that is root's and that every user can run.
func Mount(tb testing.TB, elfhost string) string {
	tb.Helper()
	own, _ := os.Readlink("/proc/self/ns/mnt")
	if parents, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", os.Getppid())); err != nil || own == parents {
		tb.Fatal("this test writes in /etc, so it needs a mount namespace of its own: run it through .ci/suites")
	}
	root, err := os.MkdirTemp("", "etc")
	gatetest.Must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(root) })
	const script = `cd "$0"; cp "$1" "$1-hook" .; cp -a --parents /etc/ld.so.cache /etc/alternatives /etc/ssl/certs .
		echo 'root:x:0:0::/nonexistent:/bin/sh' >etc/passwd; echo '127.0.0.1 localhost' >etc/hosts; chmod -R u=rwX,go=rX .`
	if output, err := exec.Command("sh", "-ec", script, root, elfhost).CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, output)
	}
	gatetest.Must(tb, syscall.Mount(filepath.Join(root, "etc"), "/etc", "", syscall.MS_BIND, ""))
	tb.Cleanup(func() { gatetest.Must(tb, syscall.Unmount("/etc", syscall.MNT_DETACH)) })
	return filepath.Join(root, "elfhost")
}

// AddUser adds an account to the mounted /etc, and returns the words that run a command as it.
func AddUser(tb testing.TB, id int, home string) []string {
	tb.Helper()
	if _, err := os.Stat("/etc/shadow"); err == nil {
		tb.Fatal("this is the machine's own /etc: call Mount first")
	}
	accounts, err := os.OpenFile("/etc/passwd", os.O_WRONLY|os.O_APPEND, 0)
	gatetest.Must(tb, err)
	_, err = fmt.Fprintf(accounts, "user%[1]d:x:%[1]d:%[1]d::%[2]s:/bin/bash\n", id, home)
	gatetest.Must(tb, err)
	gatetest.Must(tb, accounts.Close())
	return []string{"setpriv", "--reuid", strconv.Itoa(id), "--regid", strconv.Itoa(id), "--clear-groups"}
}
