package project_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func acceptAll(*config.Config) error { return nil }

func TestAFileIsCompiledOncePerVersion(t *testing.T) {
	s, versions := gatetest.New(t, ""), 0
	finder := project.NewFinder(s.Place, acceptAll, func(*project.File) { versions++ })
	name, old := filepath.Join(s.Workspace, config.ProjectFile), time.Now().Add(-time.Hour)
	for i, pattern := range []string{"a", "b", "c"} { // of one size, and the last two within one tick of the clock
		gatetest.Must(t, os.WriteFile(name, []byte("firewall.deny = ['"+pattern+"']"), 0o600))
		if i == 0 {
			gatetest.Must(t, os.Chtimes(name, old, old))
		}
		for range 2 {
			if files := finder.Find(s.Workspace); len(files) != 1 || files[0].Rules.Firewall.Deny[0] != pattern || versions != i+1 {
				t.Errorf("for %s: %+v, after %d versions", pattern, files, versions)
			}
		}
	}
}

// BenchmarkProject sets the search in a project with no file beside one stat.
func BenchmarkProject(b *testing.B) {
	s := gatetest.New(b, "")
	finder := project.NewFinder(s.Place, acceptAll, nil)
	b.Run("stat", func(b *testing.B) {
		for b.Loop() {
			_, _ = os.Stat(s.Workspace)
		}
	})
	b.Run("none", func(b *testing.B) {
		for b.Loop() {
			finder.Find(s.Workspace)
		}
	})
}
