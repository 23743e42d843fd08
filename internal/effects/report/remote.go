package report

import (
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
)

// remote is another machine, or a container, while commands are followed there.
type remote struct {
	// where is as in [sdk.Command].
	where string
	// mounts lead from its paths to this machine's, and local holds the uses that go through them.
	mounts []disk.Alias
	local  []localUse
}

type localUse struct {
	name string
	use  Use
}

// OnRemote follows commands that run elsewhere. Only what they do to mounted folders is an access.
func (r *Report) OnRemote(where string, mounts []disk.Alias, follow func()) {
	outer, view, contents := r.remote, r.Disk, r.contents
	r.remote, r.Disk, r.contents = remote{where: r.Holes.Show(where), mounts: mounts}, disk.View{Disk: disk.Remote{}}, nil
	follow()
	local := r.remote.local
	r.remote, r.Disk, r.contents = outer, view, contents
	for _, mounted := range local {
		r.absolute(mounted.name, mounted.use)
	}
}

// IsRemote reports whether the commands being followed run elsewhere, or the whole call does.
func (r *Report) IsRemote() bool { return r.remote.where != "" || r.Effects.Remote }

func (r *remote) use(name string, use Use) {
	for _, mount := range r.mounts {
		if clean := disk.Clean(name); disk.Within(clean, mount.Name) && text.Known(mount.Name) {
			r.local = append(r.local, localUse{mount.Target + clean[len(mount.Name):], use})
		}
	}
}
