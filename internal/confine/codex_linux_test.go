package confine

import (
	"os"
	"strings"
	"testing"
)

func TestCodexIsRefusedWithItsSandboxOn(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	if err := os.WriteFile(os.Getenv("CODEX_HOME")+"/config.toml", []byte("\ufeff[profiles.open]\r\nsandbox_mode = 'danger-full-access'\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for command, refused := range map[string]bool{
		"codex": true, "/opt/bin/codex exec hi -s workspace-write": true, "npx @openai/codex@latest": true, "codex -p open --sandbox=read-only": true,
		"codex -s danger-full-access": false, `codex -c sandbox_mode="danger-full-access"`: false, "codex --yolo": false, "codex --profile open": false,
		"codex login": false, "cat codex": false,
	} {
		if err := checkOwnSandbox(strings.Fields(command), t.TempDir(), t.TempDir()); (err != nil) != refused {
			t.Errorf("%s: %v", command, err)
		}
	}
}
