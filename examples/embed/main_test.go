package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestTheExampleAllowsOneCallAndDeniesTheOther(t *testing.T) {
	scratch := gatetest.New(t, "")
	t.Setenv("HOME", scratch.Home)
	t.Setenv("ELFHOST_DIR", string(scratch.Dir))
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	gatetest.Must(t, err)
	stdout := os.Stdout
	os.Stdout = output
	main()
	os.Stdout = stdout
	gatetest.Must(t, output.Close())

	printed, err := os.ReadFile(output.Name())
	gatetest.Must(t, err)
	if !regexp.MustCompile(`^go test .*: allowed=true \ncat .*: allowed=false secret\.`).Match(printed) {
		t.Errorf("printed %q", printed)
	}
}
