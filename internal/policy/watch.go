package policy

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/daemon/state/rootonly"
	"github.com/elfhost/elfhost/internal/policy/overlay"
	"github.com/elfhost/elfhost/internal/policy/wholefile"
)

const (
	// quietPeriod is how long the files must stand still before they are read.
	quietPeriod = 100 * time.Millisecond
	// removalPeriod takes its place once a file of rules is gone, since many programs replace a file by first deleting it.
	removalPeriod = 1500 * time.Millisecond
	// pollInterval catches what raises no event: a link's target changing, a writer closing its file.
	pollInterval = time.Second
)

// snapshot tells versions of the policy's files apart without reading them.
type snapshot map[string]fileVersion

type fileVersion struct {
	info         os.FileInfo
	beingWritten bool
}

func snapshotOf(names ...string) snapshot {
	versions := snapshot{}
	for _, name := range names {
		info, _ := os.Stat(name)
		versions[name] = fileVersion{info, info != nil && info.Mode().IsRegular() && wholefile.BeingWritten(name)}
	}
	return versions
}

func (s *Store) snapshot() snapshot {
	dir := s.options.Dir
	files, _ := moduleFiles(dir)
	for i, file := range files {
		files[i] = dir.Join(file)
	}
	if s.current != nil {
		files = append(files, s.current.Config.KeyFiles...)
	}
	system, _ := s.options.systemFolder().files()
	files = append(files, system...)
	return snapshotOf(append(files, dir.Config(), dir.Hooked(), overlay.ReleaseFile(dir, false), overlay.ReleaseFile(dir, true))...)
}

func (a snapshot) equal(b snapshot) bool {
	return maps.EqualFunc(a, b, func(a, b fileVersion) bool {
		if a.info == nil || b.info == nil {
			return a.info == b.info
		}
		return a.beingWritten == b.beingWritten && os.SameFile(a.info, b.info) && a.info.Size() == b.info.Size() &&
			a.info.Mode() == b.info.Mode() && a.info.ModTime().Equal(b.info.ModTime()) && rootonly.Owner(a.info) == rootonly.Owner(b.info)
	})
}

// below returns the versions of a folder and of what is in it.
func (a snapshot) below(dir state.Dir) snapshot {
	part := maps.Clone(a)
	maps.DeleteFunc(part, func(name string, _ fileVersion) bool { return !strings.HasPrefix(name+"/", string(dir)+"/") })
	return part
}

// lacksPartOf reports whether a module, or a file of the system folder, has gone or been emptied since the earlier snapshot.
func (a snapshot) lacksPartOf(earlier snapshot, system state.Dir) bool {
	for name := range earlier {
		if _, listed := a[name]; !listed && isModule(name) {
			return true
		}
	}
	for name, was := range earlier.below(system) {
		if now := a[name].info; was.info != nil && (now == nil || now.Size() == 0 && was.info.Size() > 0) {
			return true
		}
	}
	return false
}

// watch looks at the files until the store is closed.
func (s *Store) watch() {
	events, stop := s.events()
	defer stop()
	wait := quietPeriod
	for timer := time.NewTimer(wait); ; {
		select {
		case <-s.open.Done():
			return
		case <-events:
			if wait == pollInterval { // Any other wait is for the files to stand still, and is not cut short.
				timer.Reset(0)
			}
		case <-timer.C:
			wait = s.look()
			timer.Reset(wait)
		}
	}
}

// look reloads if it finds the same change as the look before it. It returns the time until the next.
func (s *Store) look() time.Duration {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	now, before := s.snapshot(), s.changed
	switch s.changed = now; {
	case now.equal(s.seen):
		return pollInterval
	case now.equal(before):
		_ = s.reload(s.open, byWatcher)
	case now.lacksPartOf(s.seen, s.options.systemFolder().dir):
		return removalPeriod
	}
	return quietPeriod
}

// events only hurries the next look, so without it reloading is slower and still right.
func (s *Store) events() (<-chan fsnotify.Event, func()) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		s.options.Logger.Warn("no file events; looking for changes once a second", "error", err)
		return nil, func() {}
	}
	for _, folder := range []string{".", enforcedFolder, shadowFolder} {
		_ = watcher.Add(s.options.Dir.Join(filepath.FromSlash(folder)))
	}
	_ = watcher.Add(string(s.options.systemFolder().dir))
	return watcher.Events, func() { _ = watcher.Close() }
}
