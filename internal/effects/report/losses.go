package report

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Loss is a resolved path whose contents a call deletes or overwrites.
type Loss struct {
	Path string
	// Recursive says that the files below are lost: all, or those that Only admits by their paths from there.
	Recursive bool
	Only      func(relative string) bool
	// Overwrites says that the file stays, with other contents.
	Overwrites bool
	// Unsaved says that git is already known to have no copy.
	Unsaved bool
	// Shreds says that the loss is meant to be final.
	Shreds bool
	// MovedTo is set if the path is only moved there. Putting back what was there before would lose it.
	MovedTo string
}

// Covers reports whether a file is among those lost.
func (l Loss) Covers(name string) bool {
	below, isBelow := strings.CutPrefix(name, disk.Child(l.Path, ""))
	return name == l.Path || isBelow && l.Recursive && (l.Only == nil || l.Only(below))
}

// Losses is what a call destroys. It is more exact than the accesses, which err toward more.
type Losses struct {
	List []Loss
	// moves lead from where the call has put a file, as Name, to where it is now.
	moves []disk.Alias
}

// Lose notes a loss, if losses are wanted. What the call has moved there first is lost with it.
func (r *Report) Lose(loss Loss) {
	if r.Losses == nil || r.IsRemote() || !r.Spend(0, len(r.Losses.moves)) {
		return
	}
	r.addLoss(loss)
	for _, move := range r.Losses.moves {
		earlier := loss
		if disk.Within(loss.Path, move.Name) {
			earlier.Path = move.Target + loss.Path[len(move.Name):]
		} else if earlier.Path, earlier.Only = move.Target, nil; !loss.Recursive || !disk.Within(move.Name, loss.Path) {
			continue
		}
		earlier.Overwrites = false
		r.addLoss(earlier)
	}
}

// addLoss leaves out temp folders and caches, unless the workspace is there.
func (r *Report) addLoss(loss Loss) {
	if e := r.Effects; e.InWorkspace(loss.Path) || disk.Within(e.Workspace, loss.Path) || !r.inTemp(loss.Path) && !e.InCache(loss.Path) {
		r.Losses.List = append(r.Losses.List, loss)
	}
}

// Moved notes that the call moves a file or folder, which loses nothing by itself.
func (r *Report) Moved(from, to string) {
	if r.Losses == nil || r.IsRemote() {
		return
	}
	from, _, _ = r.Disk.Resolve(from, false) // the accesses report a loop
	if to, _, _ = r.Disk.Resolve(to, false); to == "/dev/null" {
		r.Lose(Loss{Path: from})
	}
	for _, move := range r.Losses.moves {
		if disk.Within(from, move.Name) {
			from = move.Target + from[len(move.Name):]
		}
	}
	r.Losses.moves = append(r.Losses.moves, disk.Alias{Name: to, Target: from})
	r.addLoss(Loss{Path: from, Recursive: true, MovedTo: to})
}

// noteLoss notes what an access destroys. Of a write to a folder, that is only known if the call chooses the files.
func (r *Report) noteLoss(access sdk.Access, use Use) {
	if r.Losses == nil || use.Spares || use.Guess || use.Attributes || !access.Changes() {
		return
	}
	loss := Loss{Path: access.Resolved, Recursive: access.Recursive, Overwrites: use.Op != sdk.Delete, Shreds: use.Shreds}
	switch {
	case loss.Overwrites && use.Adds:
		return
	case use.Search != nil:
		loss.Only = func(relative string) bool { return use.Search.Admits(access.Resolved, relative) }
	case use.CopyOf != "":
		loss.Only = func(relative string) bool { return r.Disk.Kind(disk.Child(use.CopyOf, relative)) != disk.Missing }
	case loss.Overwrites:
		loss.Recursive = false
	}
	r.Lose(loss)
}
