package policy_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAConfigThatVanishesStaysInForceUntilAReload(t *testing.T) {
	const rules = "firewall.deny = ['payroll']\ntools.export.writes = ['to']"
	for name, vanish := range map[string]func(string) error{
		"missing": os.Remove,
		"empty":   func(file string) error { return os.Truncate(file, 0) },
		"blank":   func(file string) error { return os.WriteFile(file, []byte("\xef\xbb\xbf\r\n"), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := mustOpenStore(t, gatetest.New(t, rules))
			expect := func(when string, verdict sdk.Verdict, problems int) {
				t.Helper()
				if got := l.judge("cat payroll").Verdict; got != verdict || len(l.Status().Problems) != problems {
					t.Errorf("%s: %s, with the problems %v", when, got, l.Status().Problems)
				}
			}
			gatetest.Must(t, vanish(l.Dir.Config()))
			if problem := l.awaitProblem(t); !problem.LastGood || !strings.Contains(problem.Cause, "elfhost reload") {
				t.Errorf("the problem is %+v", problem)
			}
			expect("once noticed", sdk.Deny, 1)
			effects, err := (&policy.ToolAnalyser{Place: l.Place}).Analyse(l.Call("export", "to", "a"))
			if err != nil || len(effects.Accesses) != 1 || effects.Accesses[0].Op != sdk.Write {
				t.Errorf("a client has forgotten the tool: %+v, %v", effects, err)
			}

			gatetest.Must(t, l.Close())
			l = mustOpenStore(t, l.Scratch)
			_ = l.Refresh(t.Context())
			expect("after a restart", sdk.Deny, 1)
			gatetest.Must(t, l.Reload(t.Context()))
			gatetest.Must(t, l.Refresh(t.Context()))
			expect("after a reload", sdk.Pass, 0)
		})
	}
}

func TestAPluginThatIsDeletedAndWrittenAgainNeverLeaves(t *testing.T) {
	o := newOperator(t, false)
	o.ok(o.install(o.acme("1.0.0")))
	next := o.acme("2.0.0")
	began := time.Now()
	gatetest.Must(t, os.Remove(o.Dir.Join("plugins/acme.wasm")))
	time.Sleep(300 * time.Millisecond)
	o.Put(t, "plugins/acme.wasm", next)
	if time.Since(began) > time.Second {
		t.Skip("the machine is too busy to leave the file out only briefly")
	}
	gatetest.Must(t, o.Refresh(t.Context()))
	if o.has("2.0.0 enforced"); len(o.events.Of(audit.PluginRemoved)) > 0 {
		t.Error("the plugin was out of force meanwhile")
	}
}

func TestALinkToAPluginsFolderThatIsGoneLeavesThePlugins(t *testing.T) {
	o := newOperator(t, false)
	plugins := len(o.Status().Plugins)
	err := o.Change(t.Context(), func() error {
		gatetest.Must(t, os.RemoveAll(o.Dir.Plugins()))
		return os.Symlink("unmounted", o.Dir.Plugins())
	})
	if status := o.Status(); err == nil || len(status.Problems) == 0 || len(status.Plugins) != plugins {
		t.Errorf("got %v, %+v", err, status)
	}
}

func TestAConfigThatWouldUnloadAPluginIsRefused(t *testing.T) {
	o := newOperator(t, true)
	o.ok(o.install(o.acme("1.0.0")))
	good, err := os.ReadFile(o.Dir.Config())
	gatetest.Must(t, err)
	plugins := len(o.Status().Plugins)
	for _, mistake := range [][2]string{
		{"keys = [{", "keys = []} # "},
		{"firewall-rules = {replace_builtin = true},", ""},
		{`"acme"`, `"acne"`},
	} {
		o.Put(t, "config.toml", bytes.Replace(good, []byte(mistake[0]), []byte(mistake[1]), 1))
		for range 2 {
			err := o.Reload(t.Context())
			if err == nil || !strings.Contains(err.Error(), "out of force") || len(o.Status().Plugins) != plugins {
				t.Errorf("%q: got %v, and the plugins %v", mistake, err, o.Status().Plugins)
			}
			gatetest.Must(t, o.Close())
			o.open()
		}
	}
	// If it was no mistake, removing the plugin lets the config in.
	o.ok(o.Remove(t.Context(), "acme", false))
	o.has()
	o.refuses("not trusted for")(o.install(o.acme("2.0.0")))
}

// The folder is then just as it was at the watcher's last look, which must not count as standing still.
func TestAPluginDeletedJustAfterItsInstallIsWaitedFor(t *testing.T) {
	o := newOperator(t, false)
	o.ok(o.install(o.acme("1.0.0")))
	began := time.Now()
	gatetest.Must(t, os.Remove(o.Dir.Join("plugins/acme.wasm")))
	gatetest.Eventually(t, "the plugin leaves", func() bool { return len(o.events.Of(audit.PluginRemoved)) > 0 })
	if waited := time.Since(began); waited < policy.RemovalPeriod {
		t.Errorf("the plugin left after %v", waited)
	}
}
