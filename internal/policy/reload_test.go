package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAddingReplacingAndRemovingTakeEffectByThemselves(t *testing.T) {
	t.Parallel()
	l := mustOpenStore(t, gatetest.New(t, ""))
	l.Put(t, "plugins/acme.wasm", denier("acme", "1.0.0"))
	l.await(t, "acme.1.0.0")
	l.Put(t, "plugins/acme.wasm", denier("acme", "2.0.0"))
	l.await(t, "acme.2.0.0")
	l.Put(t, "config.toml", []byte("[rules]\n'acme.2.0.0' = 'ask'"))
	gatetest.Eventually(t, "the grade applies", func() bool { return l.judge("true").Verdict == sdk.Ask })
	gatetest.Must(t, os.Remove(l.Dir.Join("plugins/acme.wasm")))
	l.await(t, "")

	removed := l.events.Of(audit.PluginRemoved)
	if len(removed) != 1 || removed[0].Details["digest"] != host.Digest(denier("acme", "2.0.0")) {
		t.Errorf("removals audited: %+v", removed)
	}
	if loaded, configs := l.events.Of(audit.PluginLoaded), l.events.Of(audit.ConfigLoaded); len(loaded) != 3 || len(configs) != 1 {
		t.Errorf("audited %d plugins and %d configs, want 3 and 1", len(loaded), len(configs))
	}
}

func TestSettingsAreGuardedFromWhenTheHookIsInstalled(t *testing.T) {
	t.Parallel()
	l := mustOpenStore(t, gatetest.New(t, ""))
	denied := func() bool { return l.judge("touch /srv/profile/settings.json").Verdict == sdk.Deny }
	if denied() {
		t.Fatal("the file is guarded before it holds a hook")
	}
	l.Put(t, "hooked.json", []byte(`["/srv/profile/settings.json"]`))
	gatetest.Eventually(t, "the file is guarded", denied)
	l.Put(t, "hooked.json", []byte(`[`))
	if problem := l.awaitProblem(t); !denied() || !strings.Contains(problem.Cause, "hooked.json") {
		t.Errorf("a broken list lifts the guard, or is not named: %+v", problem)
	}
}

func TestASlowCopyLeavesTheOldPluginUntilItIsWhole(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	scratch.Put(t, "plugins/acme.wasm", denier("acme", "1.0.0"))
	l := mustOpenStore(t, scratch)

	wasm := denier("acme", "2.0.0")
	file, err := os.Create(l.Dir.Join("plugins/acme.wasm"))
	gatetest.Must(t, err)
	_, err = file.Write(wasm[:len(wasm)/2])
	gatetest.Must(t, err)
	if problem := l.awaitProblem(t); !problem.LastGood {
		t.Errorf("the problem is %+v", problem)
	}
	l.expect(t, "acme.1.0.0")

	_, err = file.Write(wasm[len(wasm)/2:])
	gatetest.Must(t, err)
	gatetest.Must(t, file.Close())
	l.await(t, "acme.2.0.0")
	gatetest.Eventually(t, "the problem clears", func() bool { return len(l.Status().Problems) == 0 })
}

func TestHalfAConfigIsNotTakenForAWholeOne(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	t.Parallel()
	l := mustOpenStore(t, gatetest.New(t, "[firewall]\ndeny = ['payroll']"))
	file, err := os.Create(l.Dir.Config())
	gatetest.Must(t, err)
	_, err = file.WriteString("[firewall]\n")
	gatetest.Must(t, err)
	_ = l.awaitProblem(t)
	if l.judge("cat payroll").Verdict != sdk.Deny {
		t.Error("the half-written config is in force")
	}
	gatetest.Must(t, file.Close())
	gatetest.Eventually(t, "the closed file applies", func() bool { return l.judge("cat payroll").Verdict == sdk.Pass })
}

func TestASwappedLinkTakesEffect(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	releases := t.TempDir()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		gatetest.Must(t, os.Mkdir(filepath.Join(releases, version), 0o700))
		gatetest.Must(t, os.WriteFile(filepath.Join(releases, version, "acme.wasm"), denier("acme", version), 0o600))
	}
	// The link that moves lies outside the watched folder, as in a Kubernetes volume.
	current := filepath.Join(releases, "current")
	gatetest.Must(t, os.Symlink("1.0.0", current))
	gatetest.Must(t, os.Symlink(filepath.Join(current, "acme.wasm"), scratch.Dir.Join("plugins/acme.wasm")))
	l := mustOpenStore(t, scratch)
	l.expect(t, "acme.1.0.0")

	gatetest.Must(t, os.Symlink("2.0.0", current+".new"))
	gatetest.Must(t, os.Rename(current+".new", current))
	l.await(t, "acme.2.0.0")

	gatetest.Must(t, os.Remove(current))
	_ = l.awaitProblem(t)
	l.expect(t, "acme.2.0.0")
}

func TestTheLastGoodVersionsSurviveARestart(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "[rules]\n'acme.1.0.0' = 'ask'")
	scratch.Put(t, "plugins/acme.wasm", denier("acme", "1.0.0"))
	gatetest.Must(t, mustOpenStore(t, scratch).Close())
	scratch.Put(t, "plugins/acme.wasm", []byte("junk"))
	scratch.Put(t, "config.toml", []byte("[rules"))

	l := mustOpenStore(t, scratch)
	if j := l.judge("true"); j.Rule != "acme.1.0.0" || j.Verdict != sdk.Ask {
		t.Errorf("after the restart: %+v", j.Finding)
	}
	if problems := l.Status().Problems; len(problems) != 2 || !problems[0].LastGood || !problems[1].LastGood {
		t.Errorf("problems: %+v", problems)
	}
	if l.Reload(t.Context()) == nil {
		t.Error("a reload reports no problem")
	}
	if rejected := l.events.Of(audit.PluginRejected, audit.ConfigRejected); len(rejected) != 2 {
		t.Errorf("each problem should be audited once: %+v", rejected)
	}
}

func TestWithNothingToFallBackOnAProblemStopsTheStart(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"config.toml", "plugins/acme.wasm"} {
		scratch := gatetest.New(t, "")
		scratch.Put(t, file, []byte("junk"))
		if _, err := openStore(t, scratch); err == nil || !strings.Contains(err.Error(), filepath.Base(file)) {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestTheFileInForceKeepsItsPluginsName(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	scratch.Put(t, "plugins/z.wasm", denier("acme", "1.0.0"))
	l := mustOpenStore(t, scratch)
	l.Put(t, "plugins/a.wasm", denier("acme", "2.0.0"))
	l.Put(t, "plugins/.a.wasm", []byte("a copier's scrap"))
	if err := l.Reload(t.Context()); err == nil || strings.Count(err.Error(), "\n") != 0 || !strings.Contains(err.Error(), "duplicate name") {
		t.Errorf("got %v", err)
	}
	l.expect(t, "acme.1.0.0")
}

// Each swap replaces two plugins together, so a call that saw parts of two generations shows.
func TestSwapsUnderLoadMixNothingAndLeakNothing(t *testing.T) {
	scratch := gatetest.New(t, "")
	put := func(swap int) {
		for _, name := range []string{"left", "right"} {
			scratch.Put(t, "plugins/"+name+".wasm", denier(name, fmt.Sprintf("1.0.%d", swap)))
		}
	}
	put(0)
	l := mustOpenStore(t, scratch)

	var done atomic.Bool
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for !done.Load() {
				j := l.judge("true")
				if len(j.Findings) != 2 || j.Findings[0].Rule[len("left"):] != j.Findings[1].Rule[len("right"):] {
					t.Errorf("a failed or mixed verdict: %+v", j.Findings)
					return
				}
				runtime.Gosched()
			}
		})
	}
	swaps, early := 200, uint64(0)
	if testing.Short() {
		swaps = 30
	}
	for swap := 1; swap <= swaps; swap++ {
		gatetest.Must(t, l.Change(t.Context(), func() error { put(swap); return nil }))
		l.expect(t, fmt.Sprint("left.1.0.", swap))
		if swap == 20 {
			early = liveHeap()
		}
	}
	done.Store(true)
	callers.Wait()
	if late := liveHeap(); late > early+16<<20 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	if kept, _ := os.ReadDir(l.Dir.Join("kept")); len(kept) > 13 {
		t.Errorf("%d files are kept", len(kept))
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestAStateFolderThatIsGoneLeavesTheRulesInForce(t *testing.T) {
	t.Parallel()
	scratch := gatetest.New(t, "")
	scratch.Put(t, "plugins/a.wasm", denier("a", "1.0.0"))
	l := mustOpenStore(t, scratch)
	gatetest.Must(t, os.Rename(string(l.Dir), string(l.Dir)+".moved"))
	if err := l.Reload(t.Context()); err == nil || len(l.Status().Problems) == 0 {
		t.Errorf("got %v, %+v", err, l.Status())
	}
	l.expect(t, "a.1.0.0")
}

func TestARuleOrPluginInAnotherLetterCaseIsATypo(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"[rules]\n'Git.Force-Push' = 'deny'", "\n[plugins.Firewall-Rules.settings]"} {
		if _, err := openStore(t, gatetest.New(t, text)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
