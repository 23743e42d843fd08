package fleet

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/policy/overlay"
	"github.com/elfhost/elfhost/internal/text/stablejson"
)

const indexVersion = 1

// index lists the releases that are current for some node, oldest first. It is not signed, and
// only says where to look.
type index struct {
	Version  int     `json:"version"`
	Releases []entry `json:"releases"`
	revision uint64
}

type entry struct {
	Sequence uint64 `json:"sequence"`
	release.Audience
	release.Blob
}

func entryOf(r *release.Signed) entry { return entry{r.Sequence, r.Audience, release.BlobOf(r.Text)} }

var (
	errBadIndex = errors.New("the broker's list of releases cannot be read")
	errMissing  = errors.New("it is missing from the broker")
	errAltered  = errors.New("it was altered on the broker: its digest does not match")
)

// readIndex returns an empty index if there is none, and with errBadIndex.
func readIndex(ctx context.Context, b broker) (index, error) {
	m, err := b.last(ctx, policyStream, indexSubject)
	if errors.Is(err, errAbsent) || (err == nil && len(m.data) == 0) { // A deleted key is an empty message.
		return index{revision: m.seq}, nil
	} else if err != nil {
		return index{}, err
	}
	x := index{revision: m.seq}
	if json.Unmarshal(m.data, &x) != nil || x.Version != indexVersion {
		return index{revision: m.seq}, fmt.Errorf("%w: it is damaged, or from a newer elfhost", errBadIndex)
	}
	return x, nil
}

// write fails with errConflict if the index has changed since it was read.
func (x *index) write(ctx context.Context, b broker) error {
	x.Version = indexVersion
	data, err := stablejson.Marshal(x)
	if err == nil {
		_, err = b.put(ctx, message{subject: indexSubject, data: data}, &x.revision)
	}
	return err
}

// current returns the one release that a node with these labels should hold: the newest for it.
func (x *index) current(node release.Labels, shadow bool) (newest entry, found bool) {
	for _, e := range x.Releases {
		if e.Shadow == shadow && e.Labels.Select(node) && e.Sequence >= newest.Sequence {
			newest, found = e, true
		}
	}
	return newest, found
}

// lacks fails if the index ends before own, the last release published in this state from here.
func (x *index) lacks(own uint64, shadow bool) error {
	if own == 0 || slices.ContainsFunc(x.Releases, func(e entry) bool { return e.Shadow == shadow && e.Sequence >= own }) {
		return nil
	}
	return fmt.Errorf("the broker lacks release %d, which was published from here", own)
}

// add lists a release in place of those that it leaves with no node.
func (x *index) add(e entry) {
	x.Releases = append(slices.DeleteFunc(x.Releases, func(old entry) bool {
		return old.Shadow == e.Shadow && e.Labels.Select(old.Labels)
	}), e)
}

// unavailable is a failure to reach something, which says nothing about the thing itself.
type unavailable struct{ error }

func chunkSubject(blob release.Blob, offset int) string {
	return fmt.Sprint(blobSubject, strings.TrimPrefix(blob.Digest, "sha256:"), ".", offset)
}

// putBlob names each chunk by its offset, so that chunks of any size fit together.
func putBlob(ctx context.Context, b broker, data []byte) error {
	blob, offset := release.BlobOf(data), 0
	for chunk := range slices.Chunk(data, b.room()) {
		if _, err := b.put(ctx, message{subject: chunkSubject(blob, offset), data: chunk}, nil); err != nil {
			return err
		}
		offset += len(chunk)
	}
	return nil
}

func modules(ctx context.Context, b broker) overlay.Fetch {
	return func(module release.Blob) ([]byte, error) { return getBlob(ctx, b, module, host.MaxModuleBytes) }
}

func getBlob(ctx context.Context, b broker, blob release.Blob, limit int) ([]byte, error) {
	if _, err := hex.DecodeString(strings.TrimPrefix(blob.Digest, "sha256:")); err != nil || len(blob.Digest) != len(release.BlobOf(nil).Digest) {
		return nil, fmt.Errorf("%.80q is no digest", blob.Digest)
	} else if blob.Size > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	var data []byte
	for len(data) < blob.Size {
		chunk, err := b.last(ctx, policyStream, chunkSubject(blob, len(data)))
		if errors.Is(err, errAbsent) || (err == nil && len(chunk.data) == 0) {
			return nil, errMissing
		} else if err != nil {
			return nil, unavailable{err}
		}
		data = append(data, chunk.data...)
	}
	if release.BlobOf(data) != blob {
		return nil, errAltered
	}
	return data, nil
}
