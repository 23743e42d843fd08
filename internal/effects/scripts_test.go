//go:build unix

package effects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// scriptProject plants files, whose code is data and is never run, and returns a way to analyse commands there.
func scriptProject(t *testing.T, files map[string]string) (dir string, analyse func(command string) *sdk.Effects) {
	dir, _ = filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	analyser, err := effects.New(effects.Options{Home: "/home/dev", Watch: []string{".env"}})
	if err != nil {
		t.Fatal(err)
	}
	return dir, func(command string) *sdk.Effects {
		t.Helper()
		e, err := analyser.Analyse(sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: dir})
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		return e
	}
}

// deletedFrom returns where the delete of /srv/x comes from.
func deletedFrom(e *sdk.Effects) string {
	if at := slices.IndexFunc(e.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Delete && a.Path == "/srv/x" }); at >= 0 {
		return e.Accesses[at].From
	}
	return "nowhere"
}

func isUnread(e *sdk.Effects) bool {
	return slices.ContainsFunc(e.Unknowns, func(u sdk.Unknown) bool { return u.Kind == sdk.UnknownScript })
}

func TestEffectsNameTheirFileAndLine(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split("# note\r\nRemove-Item /srv/x\r\n", ""), "\x00") + "\x00"
	dir, analyse := scriptProject(t, map[string]string{
		"lib.sh": "\nwipe() {\n  rm /srv/x\n}\n", "a.sh": ". ./lib.sh\nwipe\n", "trap.sh": "\ntrap 'rm /srv/x' EXIT\ntrue\n", "calls.sh": "mine\n",
		"windows.sh": "\ufeff#!/bin/sh\r\nif true; then\r\n  rm \\\r\n /srv/x\r\nfi\r\n", "split.sh": "echo \\\r\nrm /srv/x y\r\n",
		"package.json": "{\"scripts\": {\n\"a\": \"true\",\n\"posta\": \"rm /srv/x\"}}", "Makefile": "a:\n\ttrue\n\trm /srv/x\n",
		"a.py": "import os\n\nos.remove(\n  f'/srv/x')\n", "a.js": "// note\nexecSync(`rm /srv/x`)\n", "a.ps1": utf16, "a.bat": "@echo off\r\nrm /srv/x\r\n",
	})
	for command, want := range map[string]string{
		"sh a.sh": "lib.sh:3", ". ./lib.sh; wipe": "lib.sh:3", "sh trap.sh": "trap.sh:2", "./windows.sh": "windows.sh:3", "sh split.sh": "split.sh:1",
		"npm run a": "package.json:3", "make": "Makefile:3", "python a.py": "a.py:3", "node a": "a.js:2", "pwsh -File a.ps1": "a.ps1:2", "cmd /c a.bat": "a.bat:2",
		"mine() { rm /srv/x; }; . ./calls.sh": "", ". ./lib.sh; rm /srv/x": "",
	} {
		if e := analyse(command); strings.TrimPrefix(deletedFrom(e), dir+"/") != want || isUnread(e) {
			t.Errorf("%s: the delete is from %q, want %q; unknowns: %v", command, deletedFrom(e), want, e.Unknowns)
		}
	}
}

func TestSecretsInScriptsStayOutOfTheEffects(t *testing.T) {
	const value = "Xv93kqLm27Tz51Kd"
	_, analyse := scriptProject(t, map[string]string{
		".env": "PLAIN=" + value + "\n", "load.sh": "set -a; . ./.env; serve $PLAIN\n", "own.sh": "export API_KEY='" + value + "'\nserve $API_KEY\n",
		"Makefile": "include .env\nexport\na:\n\tserve $(PLAIN)\n",
	})
	for _, command := range []string{"sh load.sh", "sh own.sh", "make"} {
		if shown := fmt.Sprint(analyse(command).Commands); strings.Contains(shown, value) || !strings.Contains(shown, "serve") {
			t.Errorf("%s: %s", command, shown)
		}
	}
}

func TestBadScriptsAreUnknownAndTheCallIsStillJudged(t *testing.T) {
	dir, analyse := scriptProject(t, map[string]string{
		"huge.sh": strings.Repeat("true\n", 1<<18), "long.sh": strings.Repeat("true\n", 1<<16), "huge.py": strings.Repeat(" ", 9<<20),
		"loop.sh": ". ./loop.sh\n. ./loop.sh\n", "grows.sh": `sh grows.sh "a$1"; sh grows.sh "b$1"`, "open.py": strings.Repeat("def f(", 1<<16),
		"many.sh":  "touch {1..9000}\n",
		"noise.sh": "\x7fELF\x02\x00\x00)(\xff", "program": "\x7fELF\x02\x00\x00)(\xff", "nul.sh": "true\n\x00r\x00m /srv/x\n", "Makefile": "a:\n\t$(MAKE) a N=x$(N)\n",
	})
	if err := syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{
		"sh huge.sh", "sh long.sh", "python huge.py", "sh loop.sh", "sh grows.sh", "sh many.sh", "sh noise.sh", "make",
		"sh fifo", "./fifo", ". ./fifo", "node fifo", "make -f fifo", "sh < fifo",
	} {
		if e := analyse(command + "; rm /srv/x"); !isUnread(e) || deletedFrom(e) != "" {
			t.Errorf("%s: unread is %v, and the delete is from %q", command, isUnread(e), deletedFrom(e))
		}
	}
	if e := analyse("./program; python open.py"); isUnread(e) {
		t.Errorf("a compiled program, or one that is only scanned, counts as unread: %v", e.Unknowns)
	}
	if e := analyse("sh nul.sh"); deletedFrom(e) != dir+"/nul.sh:2" {
		t.Errorf("a NUL hides a command: %v", e.Accesses)
	}
}
