package audit

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// TestARealFullDisk runs in a child with a mount namespace of its own, on a small tmpfs.
func TestARealFullDisk(t *testing.T) {
	mount := os.Getenv(childDir)
	if mount == "" {
		runChild(t, &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		})
		return
	}
	if err := syscall.Mount("tmpfs", mount, "tmpfs", 0, "size=16m"); err != nil {
		t.Skip("cannot mount a tmpfs:", err)
	}
	dir, filler := filepath.Join(mount, "audit"), filepath.Join(mount, "filler")
	fill := func() {
		if err := writeSynced(filler, os.O_APPEND, make([]byte, 16<<20)); !errors.Is(err, syscall.ENOSPC) {
			t.Fatal("the disk did not fill:", err)
		}
	}

	l, _ := openLog(t, dir, nil)
	recordCalls(t, l, 2000)
	fill()
	for n := range 2000 {
		l.Record(call(n))
	}
	if l.Flush(t.Context()) == nil || verify(t, l).Records != 2000 {
		t.Fatalf("while full: %+v", l.Stats())
	}
	must(t, os.Remove(filler))
	recordCalls(t, l, 10)
	expectGap(t, l, 2001, 2000)

	// Restarts on the full disk, where the newest records cannot be sealed, keep the count.
	for range 3 {
		fill()
		for n := range 1001 {
			l.Record(call(n))
		}
		_ = l.Close()
		l, _ = openLog(t, dir, nil)
		if verify(t, l).Records != 2011 {
			t.Fatalf("after a restart: %+v", l.Stats())
		}
	}
	must(t, os.Remove(filler))
	if gap := list(t, l, Query{Tail: 1})[0]; gap.Details["dropped"] != "3003" {
		t.Errorf("after 3003 were lost: %s", gap.Raw)
	}

	// The disk fills while the log is busy writing and sealing.
	l.SetRetention(0, 1<<20)
	for range 10 {
		for n := range 500 {
			enqueue(l, call(n))
		}
		fill()
		_ = l.Flush(t.Context())
		must(t, os.Remove(filler))
	}
	must(t, l.Flush(t.Context()))
	l.SetRetention(0, 0)

	// The log fills the disk itself.
	for l.Flush(t.Context()) == nil {
		noise := make([]byte, 100<<10)
		_, _ = rand.Read(noise)
		l.Record(Event{Type: "noise", Message: hex.EncodeToString(noise)})
	}
	verify(t, l)
	_ = l.Close()
	l, _ = openLog(t, dir, nil)
	if report := verify(t, l); report.Last <= 2011 {
		t.Errorf("%+v", report)
	}
}

// TestARealStalledDisk freezes a small ext4 image, which takes root, in a mount namespace of its own.
func TestARealStalledDisk(t *testing.T) {
	scratch := os.Getenv(childDir)
	if scratch == "" {
		runChild(t, &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS})
		return
	}
	shell := func(script string) *exec.Cmd {
		command := exec.Command("sh", "-ec", script)
		command.Dir = scratch
		return command
	}
	if out, err := shell("mkdir disk; truncate -s 32M image; mkfs.ext4 -q image; mount -o loop image disk; fsfreeze -V").CombinedOutput(); err != nil {
		t.Skipf("cannot mount an image: %v: %s", err, out)
	}
	l, _ := openLog(t, filepath.Join(scratch, "disk", "audit"), nil)
	recordCalls(t, l, 1)

	// Another process thaws the disk: when told to, or after 20 s if this one has stopped.
	freezer := shell("fsfreeze -f disk; trap 'fsfreeze -u disk' EXIT; echo; timeout 20 cat")
	thaw, err := freezer.StdinPipe()
	must(t, err)
	frozen, err := freezer.StdoutPipe()
	must(t, cmp.Or(err, freezer.Start()))
	_, err = frozen.Read(make([]byte, 1))
	must(t, err)
	for n := range 3 {
		l.Record(call(n))
		runtime.GC()
	}
	queued := l.Stats().Queued
	if err := errors.Join(thaw.Close(), freezer.Wait()); err != nil || queued != 3 {
		t.Errorf("the process stood still until the disk was thawed (%v), with %d events queued", err, queued)
	}
	if report := verify(t, l); report.Records != 4 || report.Gaps != 0 {
		t.Errorf("%+v", report)
	}
}

// runChild runs the test again, in a process with these namespaces.
func runChild(t *testing.T, namespaces *syscall.SysProcAttr) {
	child := childOf(t, t.TempDir())
	child.SysProcAttr = namespaces
	out, err := child.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%v\n%s", err, out)
	} else if err != nil || bytes.Contains(out, []byte("--- SKIP")) {
		t.Skipf("no private mounts here: %v\n%s", err, out)
	}
}
