package transcript_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/internal/agent/transcript"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestCallsInTranscripts(t *testing.T) {
	files, err := calls.Find("testdata")
	gatetest.Must(t, err)
	var got []string
	for _, path := range files.Paths {
		text, err := os.ReadFile(path)
		gatetest.Must(t, err)
		callsIn := transcript.Start()
		for line := range bytes.Lines(text) {
			found, err := callsIn(line)
			gatetest.Must(t, err)
			for _, call := range found {
				got = append(got, fmt.Sprint(call.Workspace, " ", call.Cwd, " ", call.Tool, " ", call.Input))
			}
		}
	}
	want := []string{
		"/w /w/lib Bash map[command:ls]",
		"/w /w/lib Read map[file_path:a.go]",
		"/w /w/lib Bash map[command:make]",
		`/w /w/docs Bash map[command:'echo' 'it'\''s']`,
		"/w /opt Bash map[command:pwd]",
		"/w /w/docs apply_patch map[command:PATCH]",
		"/w /w/docs mcp__fs__stat map[path:x]",
		"/w /w/my lib Bash map[command:du]",
		"/w /w/docs apply_patch map[command:*** Begin Patch\n*** Update File: /w/a\n*** Move to: /w/b\n*** Delete File: /w/c\n*** End Patch]",
		"/w /w/docs mcp__fs__list map[]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
