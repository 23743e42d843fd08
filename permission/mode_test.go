package permission_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var modes = []permission.Mode{permission.Default, permission.AcceptEdits, permission.BypassPermissions, permission.Plan}

const auto, confirm, block = permission.AutoAllowed, waiting, permission.BlockedByMode

func TestModeByTool(t *testing.T) {
	for tools, row := range map[string][4]permission.Outcome{
		"Read view_image ListDir LS Glob Grep WebSearch WebFetch list_skills read_skill": {auto, auto, auto, auto},
		"Notify SessionsYield SessionsHistory":                                           {auto, auto, auto, block},
		"Write Edit MultiEdit NotebookEdit apply_patch":                                  {confirm, auto, auto, block},
		"Bash spawn_agent Agent mcp__files__Read Unheard read":                           {confirm, confirm, auto, block},
	} {
		for tool := range strings.FieldsSeq(tools) {
			for i, mode := range modes {
				t.Run(tool+"/"+string(mode), func(t *testing.T) {
					withRig(t, func(r *rig) {
						req := permission.Request{Call: sdk.Call{Tool: tool}, Mode: mode}
						r.start(req).want(row[i])
						r.start(from(admin, req)).want(row[i])
						r.start(from(guest, req)).want(permission.BlockedByRole)
						r.start(from(blocked, req)).want(permission.BlockedByRole)
						everyTool := confirm
						if row[i] == block {
							everyTool = block
						}
						r.start(from(member, req)).want(everyTool)

						req.Safe = permission.Safe(tool)
						r.start(req).want(row[i])
						r.Watch(r.t.Context())
						req.Asks = flagged
						r.start(req).want(everyTool)
					})
				})
			}
		}
	}
}

func TestAToolVouchedForIsSafeInEveryMode(t *testing.T) {
	withRig(t, func(r *rig) {
		for _, mode := range modes {
			r.start(permission.Request{Call: sdk.Call{Tool: "TodoWrite"}, Mode: mode, Safe: true}).want(auto)
		}
	})
}

func TestAnUnknownModeDenies(t *testing.T) {
	if _, err := permission.ParseMode("Plan"); err == nil {
		t.Error("ParseMode accepted Plan")
	}
	withRig(t, func(r *rig) {
		r.start(permission.Request{Call: sdk.Call{Tool: "Read"}, Mode: "yolo"}).want(block)
	})
}

func TestStricter(t *testing.T) {
	order := []permission.Mode{"", permission.BypassPermissions, permission.AcceptEdits, permission.Default, permission.Plan, "unknown"}
	for i, a := range order {
		for j, b := range order {
			if got := permission.Stricter(a, b); got != order[max(i, j)] {
				t.Errorf("Stricter(%q, %q) = %q", a, b, got)
			}
		}
	}
}
