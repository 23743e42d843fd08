package confine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/internal/text/textfile"
)

const noSandbox = "danger-full-access"

var errCodexSandbox = errors.New("Codex's own sandbox needs mounts, which no confined program may make. " + //nolint:staticcheck // It is a name.
	`Start codex with --sandbox ` + noSandbox + `, or set sandbox_mode = "` + noSandbox + `" in its config.toml; elfhost run then confines it`)

// checkOwnSandbox refuses Codex with its sandbox on, where each command would fail. It sees through env and npx.
func checkOwnSandbox(argv []string, home, workspace string) error {
	at := slices.IndexFunc(argv, func(word string) bool {
		name, _, _ := strings.Cut(filepath.Base(word), "@")
		return name == "codex"
	})
	if at < 0 || at > 0 && !slices.Contains([]string{"env", "npx", "bunx", "pnpm", "nice", "timeout"}, filepath.Base(argv[0])) {
		return nil
	}
	words := argv[at+1:]
	if len(words) > 0 && slices.Contains([]string{"login", "logout", "help", "--help", "-h", "--version", "-V"}, words[0]) {
		return nil
	}
	var mode, profile string
	option := regexp.MustCompile(`\x00(?:(-s|--sandbox|-p|--profile)[=\x00]|(?:-c|--config)[=\x00]sandbox_mode ?= ?)["']?([\w-]+)`)
	for _, match := range option.FindAllStringSubmatch("\x00"+strings.Join(words, "\x00"), -1) {
		if strings.HasPrefix(strings.TrimLeft(match[1], "-"), "p") {
			profile = match[2]
		} else {
			mode = match[2]
		}
	}
	for _, folder := range []string{filepath.Join(workspace, ".codex"), cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))} {
		var settings codexSettings
		text, _ := textfile.Read(filepath.Join(folder, "config.toml"), 1<<20)
		_ = toml.Unmarshal(text, &settings) // Codex itself reports a broken file.
		mode = cmp.Or(mode, settings.Profiles[cmp.Or(profile, settings.Profile)].Mode, settings.Mode)
	}
	if mode == noSandbox || slices.Contains(words, "--dangerously-bypass-approvals-and-sandbox") || slices.Contains(words, "--yolo") {
		return nil
	}
	return errCodexSandbox
}

type codexSettings struct {
	Mode     string `toml:"sandbox_mode"`
	Profile  string
	Profiles map[string]codexSettings
}
