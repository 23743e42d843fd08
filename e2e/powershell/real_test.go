//go:build e2e

// Package powershell_test compares our reading of PowerShell with that of its own parser.
// The texts are only parsed, never run. .ci/suites/powershell installs pwsh.
package powershell_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

// reading is what parse.ps1 found in one text.
type reading struct {
	Error    string
	Commands []struct {
		Name  string
		Words []string
	}
	Calls     int
	Functions []string
}

// ask gives one of this folder's scripts its input as JSON, and decodes its answer.
func ask(t *testing.T, script string, input, answer any) {
	t.Helper()
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.json"), filepath.Join(dir, "out.json")
	data, err := json.Marshal(input)
	gatetest.Must(t, err)
	gatetest.Must(t, os.WriteFile(in, data, 0o600))
	pwsh := exec.CommandContext(t.Context(), "pwsh", "-NoProfile", "-NonInteractive", "-File", script, in, out)
	pwsh.Env = []string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "DOTNET_ROOT=" + os.Getenv("DOTNET_ROOT"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
	}
	if output, err := pwsh.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	data, err = os.ReadFile(out)
	gatetest.Must(t, err)
	gatetest.Must(t, json.Unmarshal(data, answer))
}

func parse(t *testing.T, texts []string) (readings []reading) {
	t.Helper()
	if ask(t, "parse.ps1", texts, &readings); len(readings) != len(texts) {
		t.Fatalf("%d readings of %d texts", len(readings), len(texts))
	}
	return readings
}
