package permission_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestThePromptSaysWhatIsReplaced(t *testing.T) {
	folder := t.TempDir()
	gatetest.Must(t, os.WriteFile(filepath.Join(folder, "old"), make([]byte, 1234), 0o600))
	for _, c := range []struct {
		tool, patch, file string
		replaces          bool
	}{
		{"Write", "", "old", true},
		{"mcp__fs__write_file", "", "old", true},
		{"Write", "", "new", false},
		{"Edit", "", "old", false},
		{"apply_patch", "*** Add File: old\n+x", "old", true},
		{"apply_patch", "*** Update File: a\n*** Move to: ./old\n", "old", true},
		{"apply_patch", "*** Update File: old\n+x", "old", false},
	} {
		withRig(t, func(r *rig) {
			path := filepath.Join(folder, c.file)
			r.start(permission.Request{
				Call:    sdk.Call{Tool: c.tool, Input: map[string]any{"command": c.patch}, Workspace: folder},
				Effects: &sdk.Effects{Accesses: []sdk.Access{{Op: sdk.Write, Path: path, Resolved: path}}},
			})
			_, said, _ := strings.Cut(r.Pending()[0].Prompt, "\nReplaces: ")
			if (said != "") != c.replaces || c.replaces && !strings.Contains(said, "1,234 bytes") {
				t.Errorf("%+v: replaces %q", c, said)
			}
		})
	}
}
