package report

import (
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Seen records an access that a running program makes. Its paths are exact, so no other reading is tried.
func (r *Report) Seen(access sdk.Access) {
	switch kind := r.Disk.Kind(access.Resolved); {
	case access.Purpose == sdk.OwnFile, access.Op == sdk.Connect:
	case access.Op == sdk.Read && kind != disk.Folder:
		r.lookInto(&access, kind, nil)
	case access.Changes() && !access.New:
		r.lookBefore(&access, kind, Use{Dir: access.Dir, Adds: !access.Replaces})
	}
	r.add(access)
}

// Forget lets accesses and commands be recorded again, after some were taken out of the effects.
func (r *Report) Forget() {
	r.accesses, r.unknowns, r.commands, r.sources, r.sourceOf = set[sdk.Access]{}, set[sdk.Unknown]{}, nil, nil, nil
}
