package setup

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/agent/agents"
)

func TestPinsComeAndGoAndKeepTheRest(t *testing.T) {
	feature, item := agents.Pin{In: "features", Key: "hooks", Value: true}, agents.Pin{In: "plugin", Value: "file:///a.js"}
	for _, c := range []struct {
		edit       func([]byte, agents.Pin, bool) ([]byte, error)
		pin        agents.Pin
		text, want string
	}{
		{pinTOML, feature, "", "features.hooks = true"},
		{pinTOML, feature, "a = 1\n[b]\nc = 2", "features.hooks = true"},
		{pinTOML, feature, "features.apps = false\n", "features.hooks = true"},
		{pinTOML, feature, "[ features ] # Ours.\r\napps = false\r\n", "\nhooks = true"},
		{pinTOML, feature, "[features]\nhooks = true\n", "[features]\nhooks = true\n"},
		{pinTOML, feature, "[features]\nhooks = false\n", ""},
		{pinTOML, feature, "features = { apps = false }\n", ""},
		{pinTOML, feature, "[broken\n", ""},
		{pinJSON, feature, "{\n  \"a\": 1\n}\n", `"hooks": true`},
		{pinJSON, feature, "{\n  \"features\": {\n    \"apps\": false // Ours.\n  }\n}\n", `"hooks": true`},
		{pinJSON, feature, `{"features": []}`, ""},
		{pinJSON, item, "{\r\n\t\"plugin\": [\r\n\t\t[\"ours\", {}]\r\n\t]\r\n}", `"file:///a.js"`},
		{pinJSON, item, `{"plugin": "ours"}`, ""},
	} {
		pinned, err := c.edit([]byte(c.text), c.pin, true)
		if (err != nil) != (c.want == "") || !strings.Contains(string(pinned), c.want) {
			t.Errorf("%q becomes %q, %v", c.text, pinned, err)
		}
		if err != nil {
			continue
		}
		again, _ := c.edit(pinned, c.pin, true)
		if undone, err := c.edit(pinned, c.pin, false); err != nil || string(undone) != c.text || string(again) != string(pinned) {
			t.Errorf("%q: pinned again it is %q, and unpinned %q, %v", c.text, again, undone, err)
		}
	}
}
