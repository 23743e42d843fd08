package policy

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quietPeriod is how long the files must stand still before they are read.
	quietPeriod = 100 * time.Millisecond
	// removalPeriod takes its place once a plugin's file is gone, since many programs replace a file by first deleting it.
	removalPeriod = 1500 * time.Millisecond
	// pollInterval catches what raises no event: a link's target changing, a writer closing its file.
	pollInterval = time.Second
)

// snapshot tells versions of the policy's files apart without reading them.
type snapshot map[string]fileVersion

type fileVersion struct {
	info    os.FileInfo
	written bool
}

func (s *Store) snapshot() snapshot {
	files, _ := moduleFiles(s.options.Dir)
	for i, file := range files {
		files[i] = s.options.Dir.Join(file)
	}
	if c, _ := s.Config(); c != nil {
		files = append(files, c.KeyFiles...)
	}
	versions := snapshot{}
	dir := s.options.Dir
	for _, name := range append(files, dir.Config(), dir.Hooked(), heldFile(dir, false), heldFile(dir, true)) {
		versions.note(name)
	}
	return versions
}

func (a snapshot) note(name string) {
	info, _ := os.Stat(name)
	a[name] = fileVersion{info, info != nil && info.Mode().IsRegular() && beingWritten(name)}
}

func (a snapshot) equal(b snapshot) bool {
	return maps.EqualFunc(a, b, func(a, b fileVersion) bool {
		if a.info == nil || b.info == nil {
			return a.info == b.info
		}
		return a.written == b.written && os.SameFile(a.info, b.info) && a.info.Size() == b.info.Size() &&
			a.info.Mode() == b.info.Mode() && a.info.ModTime().Equal(b.info.ModTime())
	})
}

// lacksModuleOf reports whether a module's file has gone since the earlier snapshot.
func (a snapshot) lacksModuleOf(earlier snapshot) bool {
	for name := range earlier {
		if _, listed := a[name]; !listed && isModule(name) {
			return true
		}
	}
	return false
}

// watch reloads whenever two looks, a quiet period apart, agree on something new.
func (s *Store) watch(ctx context.Context) {
	events, stop := s.events()
	defer stop()
	s.reloading.Lock()
	last := s.seen
	s.reloading.Unlock()
	look, settling := time.NewTimer(quietPeriod), true
	for {
		select {
		case <-ctx.Done():
			return
		case <-events:
			if !settling {
				settling = true
				look.Reset(0)
			}
		case <-look.C:
			now := s.snapshot()
			if settling = !now.equal(last); settling {
				wait := quietPeriod
				if now.lacksModuleOf(last) {
					wait = removalPeriod
				}
				last = now
				look.Reset(wait)
			} else {
				s.reloadIfChanged(ctx, now)
				look.Reset(pollInterval)
			}
		}
	}
}

func (s *Store) reloadIfChanged(ctx context.Context, now snapshot) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	// The files may have changed again during the wait for the lock.
	if !now.equal(s.seen) && now.equal(s.snapshot()) {
		_ = s.reload(context.WithoutCancel(ctx)) // Problems go to the log, the audit and the status.
	}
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
	return watcher.Events, func() { _ = watcher.Close() }
}
