package overlay

import (
	"context"
	"errors"
	"fmt"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/internal/plugin/archive"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

// Release is a fleet's signed release, with its modules. A node stores one that is enforced and one in shadow.
type Release struct {
	Signed *release.Signed
	Overlay
}

// Fetch gets one of a release's modules.
type Fetch func(release.Blob) ([]byte, error)

// record stores a release with what it was verified by, so that no edit of [fleet] lifts it.
type record struct {
	Version int                `json:"version"`
	Fleet   string             `json:"fleet"`
	Key     minisign.PublicKey `json:"key"`
	Release string             `json:"release"`
}

// Archive holds the stored releases and their modules.
func Archive(dir state.Dir) archive.Folder { return archive.Folder(dir.Join("fleet")) }

func recordName(shadow bool) string { return release.Audience{Shadow: shadow}.State() + ".json" }

// ReleaseFile is where the enforced or the shadow release is stored.
func ReleaseFile(dir state.Dir, shadow bool) string { return Archive(dir).Path(recordName(shadow)) }

// FetchRelease gathers a release's modules. It fetches only those that the state folder lacks.
func FetchRelease(dir state.Dir, signed *release.Signed, fetch Fetch) (*Release, error) {
	r := &Release{signed, Overlay{Signer: signed.Signer(), Settings: signed.Settings, Shadow: signed.Shadow}}
	for _, plugin := range signed.Plugins {
		wasm, err := Archive(dir).Module(plugin.Digest)
		if err != nil && fetch != nil {
			wasm, err = fetch(plugin.Blob)
		}
		if err == nil && release.BlobOf(wasm) != plugin.Blob {
			err = errors.New("the module is not the one that was signed")
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", plugin.Name, plugin.Version, err)
		}
		r.Modules, r.Titles = append(r.Modules, wasm), append(r.Titles, plugin.Name+" "+plugin.Version)
	}
	return r, nil
}

// ReadRelease returns the stored release, or nil if the node has taken none in this state.
func ReadRelease(dir state.Dir, shadow bool) (_ *Release, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s is damaged (%w); delete its folder, and the node fetches its releases again", ReleaseFile(dir, shadow), err)
		}
	}()
	var stored record
	if found, err := Archive(dir).ReadRecord(recordName(shadow), &stored); !found || err != nil {
		return nil, err
	}
	signed, err := release.Open([]byte(stored.Release), stored.Fleet, stored.Key)
	if err != nil {
		return nil, err
	}
	return FetchRelease(dir, signed, nil)
}

// Load is [Overlay.Load], and checks that each module is the plugin that the release says it is.
func (r *Release) Load(ctx context.Context, rules *judge.Rules, under *config.Config, floors []config.Floor) error {
	added, err := r.Overlay.Load(ctx, rules, under, floors)
	for i, plugin := range added {
		if is, listed := plugin.Description(), r.Signed.Plugins[i]; is.Name != listed.Name || is.Version != listed.Version {
			return r.blame(i, fmt.Errorf("the module calls itself %s %s", is.Name, is.Version))
		}
	}
	return err
}

// Save stores the release. It deletes the stored modules that are not among keep.
func (r *Release) Save(dir state.Dir, keep judge.Plugins) error {
	err := Archive(dir).Write(recordName(r.Shadow), record{archive.Version, r.Signed.Fleet, r.Signed.Key, string(r.Signed.Text)}, r.Modules)
	if err != nil {
		return err
	}
	var digests []string
	for _, plugin := range keep {
		digests = append(digests, plugin.Digest())
	}
	_ = Archive(dir).Prune(digests) // What stays behind only takes room.
	return nil
}
