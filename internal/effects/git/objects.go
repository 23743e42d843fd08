package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// objects reads a repository's objects, loose or packed, its own or an alternate's.
type objects struct {
	*reader
	dir     string
	dirs    []string // dir and its alternates; nil until an object is needed
	packs   []pack
	scanner *packfile.Scanner
	trees   map[plumbing.Hash]map[string]treeEntry
}

// pack searches a pack's index in place. The decoder in go-git would load it, at 28 bytes an object.
type pack struct {
	name   string // without its extension
	fanout [256]uint32
}

const idsStart = 8 + 256*4 // in a pack's index

func (o *objects) load() {
	if o.dirs != nil {
		return
	}
	o.dirs, o.trees = []string{o.resolve(o.dir)}, map[plumbing.Hash]map[string]treeEntry{}
	for i := 0; i < len(o.dirs); i++ {
		for line := range strings.Lines(o.read(o.dirs[i]+"/info/alternates", maxPath)) {
			if dir := o.resolve(join(o.dirs[i], strings.TrimSpace(line))); line[0] != '#' && len(o.dirs) < 16 && !slices.Contains(o.dirs, dir) {
				o.dirs = append(o.dirs, dir)
			}
		}
		for _, entry := range o.list(o.dirs[i] + "/pack") {
			name, isIndex := strings.CutSuffix(o.dirs[i]+"/pack/"+entry.Name(), ".idx")
			if !isIndex {
				continue
			} else if len(o.packs) == 256 { // each stays open
				o.fail(o.dirs[i], ErrTooLarge)
				return
			}
			p := pack{name: name}
			header := o.bytesAt(&p, 0, idsStart)
			if _, err := binary.Decode(header[8:], binary.BigEndian, &p.fanout); err != nil || string(header[:8]) != "\xfftOc\x00\x00\x00\x02" {
				o.fail(name+".idx", errDamaged)
				return
			}
			o.packs = append(o.packs, p)
		}
	}
}

// bytesAt reads from a pack's index. It returns zeros if it fails.
func (o *objects) bytesAt(p *pack, offset, size int64) []byte {
	data := make([]byte, size)
	if file := o.keep(p.name + ".idx"); file == nil || !o.spend(fileCost/8) {
		o.fail(p.name+".idx", errDamaged)
	} else if n, _ := file.ReadAt(data, offset); n < len(data) {
		o.fail(p.name+".idx", errDamaged)
	}
	return data
}

func (o *objects) idAt(p *pack, i int64) plumbing.Hash {
	return plumbing.Hash(o.bytesAt(p, idsStart+20*i, 20))
}

// search returns the position of the first ID that is not less than id.
func (o *objects) search(p *pack, id plumbing.Hash) int64 {
	var first uint32
	if id[0] > 0 {
		first = p.fanout[id[0]-1]
	}
	return int64(first) + int64(sort.Search(int(p.fanout[id[0]]-first), func(i int) bool {
		other := o.idAt(p, int64(first)+int64(i))
		return bytes.Compare(other[:], id[:]) >= 0
	}))
}

// matching returns the IDs that start with a prefix.
func (o *objects) matching(prefix string) (ids []string) {
	o.load()
	for i := range o.packs {
		p := &o.packs[i]
		for n := o.search(p, plumbing.NewHash((prefix + strings.Repeat("0", 40))[:40])); n < int64(p.fanout[255]) && o.err == nil; n++ {
			id := o.idAt(p, n).String()
			if !strings.HasPrefix(id, prefix) || !o.spend(fileCost) {
				break
			}
			ids = append(ids, id)
		}
	}
	for _, dir := range o.dirs {
		for _, entry := range o.list(dir + "/" + prefix[:2]) {
			if id := prefix[:2] + entry.Name(); isHex(id, 40, 40) && strings.HasPrefix(id, prefix) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// get returns an object. If it is too large, its kind comes with the error.
func (o *objects) get(id plumbing.Hash, limit int64, depth int) (plumbing.ObjectType, []byte, error) {
	o.load()
	for i := range o.packs {
		p := &o.packs[i]
		count := int64(p.fanout[255])
		if n := o.search(p, id); n < int64(p.fanout[id[0]]) && o.idAt(p, n) == id {
			offset := int64(binary.BigEndian.Uint32(o.bytesAt(p, idsStart+24*count+4*n, 4)))
			if offset > math.MaxInt32 { // a position in the table of large offsets
				offset = int64(binary.BigEndian.Uint64(o.bytesAt(p, idsStart+28*count+8*(offset&math.MaxInt32), 8)))
			}
			return o.unpack(p, offset, limit, depth)
		}
	}
	for _, dir := range o.dirs {
		if file, _ := o.open(dir + "/" + id.String()[:2] + "/" + id.String()[2:]); file != nil {
			defer func() { _ = file.Close() }()
			return o.inflate(file, limit)
		}
	}
	return 0, nil, errors.New("missing")
}

// metered charges for compressed input, since any amount of it can yield no output.
type metered struct {
	io.ReadSeeker
	*reader
}

func (m metered) Read(p []byte) (int, error) {
	if p = p[:min(len(p), 1024)]; !m.spend(len(p)) {
		return 0, ErrTooLarge
	}
	return m.ReadSeeker.Read(p)
}

func (o *objects) meter(file any) io.ReadSeeker {
	if source, ok := file.(io.ReaderAt); ok {
		return metered{io.NewSectionReader(source, 0, math.MaxInt64), o.reader}
	}
	return strings.NewReader("")
}

func (o *objects) inflate(file io.Reader, limit int64) (plumbing.ObjectType, []byte, error) {
	stream, err := zlib.NewReader(o.meter(file))
	if err != nil {
		return 0, nil, errDamaged
	}
	var name string
	var size int64
	start, _ := io.ReadAll(io.LimitReader(stream, 32))
	header, start, _ := bytes.Cut(start, []byte{0})
	_, _ = fmt.Sscanf(string(header), "%s %d", &name, &size)
	kind, err := plumbing.ParseObjectType(name)
	if err != nil || size < 0 {
		return 0, nil, errDamaged
	} else if size > limit || !o.spend(objectCost+int(size)) {
		return kind, nil, ErrTooLarge
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.MultiReader(bytes.NewReader(start), stream), data)
	return kind, data, err
}

func (o *objects) unpack(p *pack, offset, limit int64, depth int) (kind plumbing.ObjectType, data []byte, err error) {
	if o.scanner == nil {
		o.scanner = packfile.NewScanner(o.meter(nil))
	}
	seek := func() (*packfile.ObjectHeader, error) {
		o.scanner.Reset(o.meter(o.keep(p.name + ".pack")))
		return o.scanner.SeekObjectHeader(offset)
	}
	header, err := seek()
	if err != nil || depth > 4095 { // git's longest chain of deltas
		return 0, nil, errDamaged
	}
	var base []byte
	switch kind = header.Type; kind {
	case plumbing.OFSDeltaObject:
		kind, base, err = o.unpack(p, header.OffsetReference, limit, depth+1)
	case plumbing.REFDeltaObject:
		kind, base, err = o.get(header.Reference, limit, depth+1)
	}
	if err == nil && (header.Length < 0 || header.Length > limit || !o.spend(int(header.Length))) {
		err = ErrTooLarge
	} else if err == nil && header.Type.IsDelta() {
		_, err = seek()
	}
	if err != nil {
		return kind, nil, err
	}
	var inflated bytes.Buffer
	if _, _, err = o.scanner.NextObject(&inflated); err != nil || !header.Type.IsDelta() {
		return kind, inflated.Bytes(), err
	}
	// A delta starts with the sizes of its base and its result.
	_, skip := binary.Uvarint(inflated.Bytes())
	if size, n := binary.Uvarint(inflated.Bytes()[max(skip, 0):]); skip <= 0 || n <= 0 || size > uint64(limit) || !o.spend(int(size/8)) {
		return kind, nil, ErrTooLarge
	}
	data, err = packfile.PatchDelta(base, inflated.Bytes())
	return kind, data, err
}

type treeEntry struct {
	mode uint32
	id   plumbing.Hash
}

const (
	modeFolder    = 0o40000
	modeFile      = 0o100644
	modeProgram   = 0o100755
	modeLink      = 0o120000
	modeSubmodule = 0o160000
)

// tree returns the entries of a tree object. The zero ID has none.
func (o *objects) tree(id plumbing.Hash) map[string]treeEntry {
	if entries, known := o.trees[id]; known || id.IsZero() {
		return entries
	}
	kind, data, err := o.get(id, maxObject, 0)
	entries := map[string]treeEntry{}
	for text := string(data); text != "" && err == nil; {
		header, rest, _ := strings.Cut(text, "\x00")
		digits, name, _ := strings.Cut(header, " ")
		mode, invalid := strconv.ParseUint(digits, 8, 32)
		if invalid != nil || len(rest) < 20 || !o.spend(fileCost/4) {
			err = errDamaged
			break
		}
		entries[name], text = treeEntry{uint32(mode), plumbing.Hash([]byte(rest[:20]))}, rest[20:]
	}
	if err != nil || kind != plumbing.TreeObject {
		o.fail("tree "+id.String(), cmp.Or(err, errDamaged))
	}
	o.trees[id] = entries
	return entries
}

// find returns what a tree has at a path, and whether it needs that place, as it also does if it
// has a file where one of the path's folders is.
func (o *objects) find(root plumbing.Hash, name string) (entry treeEntry, needed bool) {
	entry = treeEntry{modeFolder, root}
	for part := range strings.SplitSeq(name, "/") {
		if entry.mode != modeFolder {
			return treeEntry{}, entry.mode != modeSubmodule
		} else if entry, needed = o.tree(entry.id)[part]; !needed {
			break
		}
	}
	return entry, needed
}
