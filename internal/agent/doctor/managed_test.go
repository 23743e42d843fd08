package doctor_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"howett.net/plist"

	"github.com/elfhost/elfhost/internal/agent/agents"
)

func TestManagedSettings(t *testing.T) {
	const (
		linux, mac    = "etc/claude-code/", "Library/Application Support/ClaudeCode/"
		profiles      = "Library/Managed Preferences/"
		only, notOnly = `{"allowManagedHooksOnly":true}`, `{"allowManagedHooksOnly":false}`
		geminiOff     = `{"hooksConfig":{"enabled":false}}`
	)
	profile := func(format int, key string, value any) string {
		data, err := plist.Marshal(map[string]any{key: value}, format)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	claude, codex, gemini := agents.ClaudeCode, agents.Codex, agents.GeminiCLI
	for _, c := range []struct {
		agent *agents.Agent
		// files are names and texts in turn. If hooks are off, the first is to blame.
		files []string
		off   bool
	}{
		{claude, []string{mac + "managed-settings.json", only}, true},
		{claude, []string{mac + "managed-settings.d/a.json", `{"disableAllHooks":true}`}, true},
		{claude, []string{linux + "managed-settings.d/10.json", "\uFEFF" + only, linux + "managed-settings.json", notOnly}, true},
		{claude, []string{linux + "managed-settings.d/20.json", only, linux + "managed-settings.d/10.json", notOnly, linux + "managed-settings.d/30.json", "{}"}, true},
		{claude, []string{linux + "managed-settings.json", only, linux + "managed-settings.d/10.json", notOnly}, false},
		{claude, []string{linux + "managed-settings.d/.old.json", only, linux + "managed-settings.d/a.json.bak", only}, false},
		{claude, []string{profiles + "com.anthropic.claudecode.plist", profile(plist.BinaryFormat, "allowManagedHooksOnly", true), mac + "managed-settings.json", notOnly}, true},
		{claude, []string{profiles + "com.anthropic.claudecode.plist", profile(plist.XMLFormat, "disableAllHooks", true)}, true},
		{codex, []string{"etc/codex/requirements.toml", "allow_managed_hooks_only = true"}, true},
		{codex, []string{"etc/codex/managed_config.toml", "features.hooks = false", ".codex/config.toml", "features.hooks = true"}, true},
		{codex, []string{".codex/config.toml", "allow_managed_hooks_only = true"}, false},
		{codex, []string{profiles + "com.openai.codex.plist", profile(plist.BinaryFormat, "requirements_toml_base64", base64.StdEncoding.EncodeToString([]byte("features.hooks = false")))}, true},
		{gemini, []string{"Library/Application Support/GeminiCli/settings.json", geminiOff}, true},
		{gemini, []string{"etc/gemini-cli/system-defaults.json", geminiOff}, true},
		{gemini, []string{"etc/gemini-cli/system-defaults.json", geminiOff, "app/.gemini/settings.json", `{"hooksConfig":{"enabled":true}}`}, false},
	} {
		d := installed(t, c.agent)
		for i := 0; i < len(c.files); i += 2 {
			write(t, d.Env.Home, c.files[i], c.files[i+1])
		}
		output := fmt.Sprint(d.Agents(t.Context(), nil))
		if strings.Contains(output, "hooks are disabled") != c.off || c.off && !strings.Contains(output, c.files[0]) || strings.Contains(output, "cannot be read") {
			t.Errorf("%q: got %s", c.files, output)
		}
	}
}

func TestBrokenManagedSettingsAreReportedOnce(t *testing.T) {
	d := installed(t, agents.ClaudeCode)
	write(t, d.Env.Home, "etc/claude-code/managed-settings.d/a.json", "{,")
	if output := fmt.Sprint(d.Agents(t.Context(), nil)); strings.Count(output, "a.json cannot be read") != 1 {
		t.Errorf("got %s", output)
	}
}
