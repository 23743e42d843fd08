package undo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A pack is one call's copies. It holds, in order: the mark, the offset of the entry as eight
// bytes, the files' contents, and the Entry and the manifest in JSON. It gets its name when it is whole.
const (
	mark       = "elfundo1"
	headBytes  = int64(len(mark) + 8)
	unfinished = ".part"
)

type manifest struct {
	Files []file `json:"files"`
	// Folders are those around the files.
	Folders map[rawName]file `json:"folders"`
}

// file is a regular file, a link or a folder.
type file struct {
	Path     rawName     `json:"path,omitempty"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified"`
	Owner    [2]int      `json:"owner"`
	Target   rawName     `json:"target,omitempty"`
	Offset   int64       `json:"offset,omitzero"`
	Size     int64       `json:"size,omitzero"`
}

func fileOf(name string, info fs.FileInfo) file {
	return file{Path: rawName(name), Mode: info.Mode(), Modified: info.ModTime(), Owner: ownerOf(info)}
}

// rawName is stored with escapes, since a file's name need not be UTF-8.
type rawName string

func (n rawName) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(n)), nil }

func (n *rawName) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(string(text))
	*n = rawName(name)
	return err
}

// writePack fills in the entry's counts. If none of the paths exists it writes nothing, and leaves them zero.
func writePack(name string, entry *Entry, paths []string, limit int64) (err error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(name+unfinished, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _, _ = out.Close(), os.Remove(out.Name()) }()
	p := packer{out: bufio.NewWriterSize(out, 64<<10), entry: entry, limit: limit, manifest: manifest{Folders: map[rawName]file{}}}
	_, _ = p.out.Write(make([]byte, headBytes)) // Flush reports a failure.
	for _, source := range paths {
		if err := p.add(source); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(p.Files) == 0 {
		return nil
	}
	entry.Time = time.Now()
	if err := errors.Join(json.MarshalWrite(p.out, entry), json.MarshalWrite(p.out, p.manifest)); err != nil {
		return err
	} else if err := p.out.Flush(); err != nil {
		return err
	}
	_, err = out.WriteAt(binary.BigEndian.AppendUint64([]byte(mark), uint64(headBytes+entry.Bytes)), 0)
	if err == nil && entry.Kind != Edited && entry.Kind != Overwritten { // those are too frequent to wait for the disk
		err = out.Sync()
	}
	entry.stored, _ = out.Seek(0, io.SeekEnd)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), name)
}

type packer struct {
	manifest
	out   *bufio.Writer
	entry *Entry
	limit int64
}

func (p *packer) add(name string) error {
	info, err := os.Lstat(name)
	if err != nil {
		return err
	}
	f := fileOf(name, info)
	switch f.Mode.Type() {
	case fs.ModeDir:
	case fs.ModeSymlink:
		var target string
		target, err = os.Readlink(name)
		f.Target = rawName(target)
	case 0:
		f.Offset = headBytes + p.entry.Bytes
		f.Size, err = p.copy(name, info)
	default:
		return nil // A socket, pipe or device has no contents.
	}
	if err != nil {
		return err
	}
	if p.Files, p.entry.Bytes = append(p.Files, f), p.entry.Bytes+f.Size; !f.Mode.IsDir() {
		p.entry.Files++
	}
	for dir := path.Dir(name); dir != path.Dir(dir) && p.Folders[rawName(dir)].Mode == 0; dir = path.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil {
			p.Folders[rawName(dir)] = fileOf("", info)
		}
	}
	return nil
}

// copy neither waits for a pipe nor reads through a link that has just taken the file's place.
func (p *packer) copy(name string, seen fs.FileInfo) (int64, error) {
	in, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = in.Close() }()
	if info, err := in.Stat(); err != nil || !os.SameFile(info, seen) {
		return 0, fmt.Errorf("%s was replaced while it was being copied", name)
	}
	room := p.limit - p.entry.Bytes
	size, err := io.Copy(p.out, io.LimitReader(in, min(room, math.MaxInt64-1)+1))
	if err == nil && size > room {
		err = fmt.Errorf("with %s, the files are more than is kept for one call", name)
	}
	return size, err
}

// pack is an open one, which its user closes.
type pack struct {
	*os.File
	manifest
}

// openPack decodes the JSON values at the end of a pack into the targets, as far as there are targets.
func openPack(name string, targets ...any) (*os.File, error) {
	in, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	var head [headBytes]byte
	if _, err = io.ReadFull(in, head[:]); err == nil && string(head[:len(mark)]) != mark {
		err = errors.New("unknown format")
	} else if err == nil {
		_, err = in.Seek(int64(binary.BigEndian.Uint64(head[len(mark):])), io.SeekStart)
	}
	for decoder := jsontext.NewDecoder(in); err == nil && len(targets) > 0; targets = targets[1:] {
		err = json.UnmarshalDecode(decoder, targets[0])
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the copies in %s are damaged: %w", name, err), in.Close())
	}
	return in, nil
}

func (s *Store) open(id int64) (p pack, err error) {
	p.File, err = openPack(s.path(id), new(Entry), &p.manifest)
	return p, err
}

func (p pack) contents(f file) io.Reader { return io.NewSectionReader(p, f.Offset, f.Size) }

// readEntry describes even a damaged pack, so that it is listed and expires.
func readEntry(name string) (entry Entry) {
	if in, err := openPack(name, &entry); err != nil {
		entry = Entry{Kind: Edited, Where: "(damaged)"}
	} else {
		_ = in.Close()
	}
	if info, err := os.Lstat(name); err == nil {
		entry.Time, entry.stored = info.ModTime(), info.Size()
	}
	return entry
}
