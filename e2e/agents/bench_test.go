//go:build e2e

package agents_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/agent/setup"
)

// BenchmarkHook times the installed hook and other whole processes in turns, with the daemon warm, and
// reports ratios of medians. The targets are at most 2 for x-empty-program and at most 0.2 for x-cc-safety-net.
func BenchmarkHook(b *testing.B) {
	m := newMachine(b)
	m.install(claudeCode)
	m.write("empty.go", "package main\n\nfunc main() {}\n")
	empty := filepath.Join(m.home, "empty")
	if output, err := exec.Command("go", "build", "-o", empty, empty+".go").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	event := object{"hook_event_name": "SessionStart", "source": "startup", "session_id": "bench", "cwd": m.project}
	timed := func(argv ...string) time.Duration {
		command := m.command(b.Context(), argv[0], argv[1:]...)
		command.Stdin = strings.NewReader(encode(event))
		start := time.Now()
		if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
			b.Fatalf("%s did not pass the call: %v\n%s", argv[0], err, output)
		}
		return time.Since(start)
	}
	settings, err := setup.Open(agents.ClaudeCode, agents.Env{Home: m.home, Cwd: m.home, Getenv: func(string) string { return "" }}, setup.Command{})
	if err != nil {
		b.Fatal(err)
	}
	hook := settings.Hooks()[0].Words
	timed(hook...)
	event["hook_event_name"], event["tool_name"], event["tool_input"] = "PreToolUse", "Bash", object{"command": "git status --short | head -n 20"}

	var ours, floor, rival []time.Duration
	for b.Loop() {
		for range 10 {
			ours, floor = append(ours, timed(hook...)), append(floor, timed(empty))
		}
		rival = append(rival, timed(m.tool("cc-safety-net"), "hook", "--claude-code"))
	}
	b.ReportMetric(median(ours), "ns/op")
	b.ReportMetric(median(ours)/median(floor), "x-empty-program")
	b.ReportMetric(median(ours)/median(rival), "x-cc-safety-net")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
