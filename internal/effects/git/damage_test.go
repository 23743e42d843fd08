package git

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"pipe as index":   "rm .git/index; mkfifo .git/index",
		"pipe as HEAD":    "rm .git/HEAD; mkfifo .git/HEAD",
		"pipe as config":  "mkfifo ../pipe; git config include.path $HOME/pipe",
		"pipe as pack":    "git gc -q; p=$(ls .git/objects/pack/*.pack); rm -f $p; mkfifo $p",
		"include loop":    "printf '[include]\\npath=config\\npath=config\\npath=config\\n' >>.git/config",
		"bad config":      "echo '[core' >>.git/config",
		"huge index":      "dd if=/dev/null of=.git/index bs=1 seek=9000000000",
		"huge ignore":     "dd if=/dev/null of=.gitignore bs=1 seek=9000000000",
		"empty index":     ": >.git/index",
		"empty branch":    ": >.git/refs/heads/main",
		"ref loop":        "echo 'ref: refs/heads/main' >.git/refs/heads/main",
		"no objects":      "rm -rf .git/objects/??",
		"bad packed refs": "git pack-refs --all; echo junk >>.git/packed-refs",
		"split index":     "git update-index --split-index",
		"sparse index":    "mkdir d; echo a >d/a; git add d; git commit -qm d; git sparse-checkout set --cone --sparse-index other",
		"reftable":        "echo 'ref: refs/heads/.invalid' >.git/HEAD",
		"SHA-256":         "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm one",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.sh("git add -A; git commit -qm one; " + script)
			for _, line := range []string{"reset --hard", "checkout .", "clean -f", "stash && stash drop"} {
				if loss := run(s.session(), s.top, line).Loss; loss.Unknown == "" {
					t.Errorf("%s: got %+v", line, loss)
				}
			}
			if loss := run(s.session(), s.top, "add -A && commit -m=x").Loss; !loss.None() {
				t.Errorf("commit: got %+v", loss)
			}
			if _, err := s.session().Unsaved(s.top+"/README.md", false); err == nil {
				t.Error("Unsaved gave no error")
			}
			var failure error
			for _, err := range s.session().Staged(s.top) {
				failure = err
			}
			if failure == nil {
				t.Error("Staged gave no error")
			}
		})
	}
}

func TestNothingInTheRepositoryRuns(t *testing.T) {
	s := newScratch(t)
	s.sh(`git add -A; git commit -qm one; echo '* filter=f' >.gitattributes; rm README.md; mkfifo README.md
git config filter.f.clean "touch $HOME/ran"; git config core.fsmonitor "touch $HOME/ran"`)
	checkLoss(t, "a pipe for a file", run(s.session(), s.top, "reset --hard").Loss, Loss{Edits: 1})
	if _, err := os.Stat(s.home + "/ran"); err == nil {
		t.Error("a program ran")
	}
}

func deflate(text string) string {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return out.String()
}

// onePack lays out a pack whose object with the zero ID is at an offset in body.
func onePack(body string, offset int) memory {
	index := []byte("\xfftOc\x00\x00\x00\x02" + strings.Repeat("\x00\x00\x00\x01", 256) + strings.Repeat("\x00", 24))
	return memory{"o/pack/p.idx": {Data: binary.BigEndian.AppendUint32(index, uint32(12+offset))}, "o/pack/p.pack": {Data: []byte("PACK\x00\x00\x00\x02\x00\x00\x00\x01" + body)}}
}

func TestBombs(t *testing.T) {
	base := "\x31" + deflate("a")
	for name, c := range map[string]struct {
		disk memory
		want error
	}{
		"loose":      {memory{"o/00/" + strings.Repeat("0", 38): {Data: []byte(deflate("blob 99999999999\x00"))}}, ErrTooLarge},
		"packed":     {onePack("\xbf\xff\xff\xff\x7f"+deflate("a"), 0), ErrTooLarge},
		"delta":      {onePack(base+"\x66"+string(rune(len(base)))+deflate("\x01\xff\xff\xff\xff\x7f"), len(base)), ErrTooLarge},
		"delta loop": {onePack("\x71"+strings.Repeat("\x00", 20), 0), errDamaged},
	} {
		store := objects{reader: &reader{disk: c.disk}, dir: "/o"}
		if _, _, err := store.get(plumbing.ZeroHash, maxObject, 0); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}

	// Each entry of this index repeats the whole of the name before it.
	s, entry := imagined("clean"), strings.Repeat("\x00", 63)
	s.Disk.(memory).write(project+"/.git/index", "DIRC\x00\x00\x00\x04\x7f\x00\x00\x00"+strings.Repeat(entry+strings.Repeat("a", 100)+"\x00", 20_000))
	if loss := run(s, project, "reset --hard").Loss; !strings.Contains(loss.Unknown, ErrTooLarge.Error()) {
		t.Errorf("growing names: got %+v", loss)
	}
}

// FuzzDamagedRepository overwrites part of one file in a git folder. Whatever that does, the one
// edit that was never staged must not pass for nothing.
func FuzzDamagedRepository(f *testing.F) {
	s := newScratch(f)
	s.sh(`mkdir d; for i in $(seq 12); do echo $i >d/$i; done; for i in 1 2 3; do echo $i >>d/1; git add -A; git commit -qm $i; done
git tag -am v1 v1; git remote add origin ../none; git gc -q; echo a >d/2; git stash -q; git commit -qm loose --allow-empty
mkdir -p .git/info; echo '*.log' >.git/info/exclude; echo b >d/3; git add d; echo work >README.md; echo c >new`)
	whole := memory{}
	var names []string
	err := fs.WalkDir(os.DirFS(s.top), ".", func(name string, entry fs.DirEntry, err error) error {
		if data, unreadable := os.ReadFile(s.top + "/" + name); unreadable == nil {
			if whole.write(project+"/"+name, string(data)); within(name, ".git") {
				names = append(names, whole.key(project+"/"+name))
			}
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	for i := range names {
		f.Add(uint8(i), uint16(0), []byte{}, true)
		f.Add(uint8(i), uint16(14), []byte("\xff\xff\xff\xff"), false)
	}
	f.Fuzz(func(t *testing.T, which uint8, offset uint16, patch []byte, cut bool) {
		disk, name := maps.Clone(whole), names[int(which)%len(names)]
		data := disk[name].Data
		loose := strings.Contains(name, "/objects/") && isHex(path.Base(name), 38, 38)
		if loose { // damage what is inside, which a checksum would otherwise hide
			stream, _ := zlib.NewReader(bytes.NewReader(data))
			data, _ = io.ReadAll(stream)
		}
		start := int(offset) % (len(data) + 1)
		rest := data[min(start+len(patch), len(data)):]
		if cut {
			rest = nil
		}
		if data = slices.Concat(data[:start], patch, rest); loose {
			data = []byte(deflate(string(data)))
		} else if strings.HasSuffix(name, "/index") && len(data) > 20 {
			clear(data[len(data)-20:])
		}
		disk.write(name, string(data))

		session := func() *Session { return &Session{Home: "/home/dev", Disk: disk} }
		// A different index or config can rightly make it an untracked file, or hide it.
		if loss := run(session(), project, "checkout .").Loss; loss.None() && !strings.HasSuffix(name, "/index") && !strings.HasSuffix(name, "/config") {
			t.Errorf("with %s damaged, nothing to lose", name)
		}
		for _, line := range []string{"reset --hard v1~2", "clean -f -d -x && stash pop && checkout - && push --mirror", "reflog expire --expire=now --all && prune"} {
			run(session(), project, line)
		}
		_, _ = session().Unsaved(project, true)
		session().Worktrees(project)
		for range session().Staged(project) {
		}
	})
}

func TestAnUnreadableFolderMattersOnlyWhereItIsReached(t *testing.T) {
	s := newScratch(t)
	s.sh("git add -A; git commit -qm one; mkdir volume; chmod 0 volume")
	if _, err := os.ReadDir(s.top + "/volume"); err == nil {
		t.Skip("this user can read every folder")
	}
	checkLoss(t, "reset", run(s.session(), s.top, "reset --hard").Loss, Loss{})
	checkLoss(t, "clean", run(s.session(), s.top, "clean -f -d").Loss, Loss{Unknown: "?"})
}

func (m memory) write(name, text string) { m[m.key(name)] = &fstest.MapFile{Data: []byte(text)} }
