package host

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// reading returns the effects of a command that reads n files, each named by the format.
func reading(tb testing.TB, n int, format string) []byte {
	effects := sdk.Effects{
		ABI: sdk.ABI, Tool: "Bash", Workspace: "/home/dev/project", Home: "/home/dev", Temp: []string{"/tmp"},
		Args:     sdk.RawJSON(`{"command":"cat src/*"}`),
		Commands: []sdk.Command{{Program: "cat", Argv: []string{"cat"}}},
	}
	for i := range n {
		path := effects.Workspace + "/" + fmt.Sprintf(format, i)
		effects.Accesses = append(effects.Accesses, sdk.Access{Op: sdk.Read, Path: path, Resolved: path})
		effects.Commands[0].Argv = append(effects.Commands[0].Argv, path)
	}
	encoded, err := json.Marshal(effects)
	noError(tb, err)
	return encoded
}

func TestBuiltinRulesJudgeLargeCallsWithFuelToSpare(t *testing.T) {
	if testing.Short() {
		t.Skip("compiling the rules is slow under the race detector")
	}
	defaults, err := Limits{}.withDefaults()
	noError(t, err)
	options := cached()
	options.Limits = Limits{Fuel: defaults.Fuel / 4, FuelPerByte: defaults.FuelPerByte / 4, Timeout: time.Hour}
	plugin := load(t, builtin.FirewallRules, options)
	for format, want := range map[string]bool{"src/internal/package%d/main.go": false, "services/%d/.env": true} {
		if findings, err := plugin.Check(t.Context(), reading(t, 10_000, format)); err != nil || (len(findings) > 0) != want {
			t.Errorf("%s: %d findings, error %v", format, len(findings), err)
		}
	}
}

// BenchmarkCheck reports a call's cost in empty Extism calls.
func BenchmarkCheck(b *testing.B) {
	empty := wasmtest.EmptyCall(b)
	rules := load(b, builtin.FirewallRules, cached())
	for _, c := range []struct {
		name   string
		plugin *Plugin
		files  int
	}{
		{"host alone", load(b, wasmtest.Firewall("a", "1.0.0"), Options{}), 1},
		{"rules on 1 file", rules, 1},
		{"rules on 10000 files", rules, 10_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			const emptyCalls = 10_000
			start := time.Now()
			for range emptyCalls {
				empty()
			}
			unit := time.Since(start) / emptyCalls
			input := reading(b, c.files, "src/file%d.go")
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.plugin.Check(b.Context(), input); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(unit), "empty-calls/op")
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, dir := range map[string]string{"compiled": "", "cached": b.TempDir()} {
		b.Run(name, func(b *testing.B) {
			options := Options{CacheDir: dir, Settings: func(string) map[string]string {
				return map[string]string{sdk.SettingPrivate: `["/home/dev/.elfhost"]`}
			}}
			noError(b, load(b, builtin.FirewallRules, options).Close())
			for b.Loop() {
				plugin, err := Load(b.Context(), builtin.FirewallRules, options)
				noError(b, err)
				noError(b, plugin.Close())
			}
		})
	}
}
