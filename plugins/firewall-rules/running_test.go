package main

import (
	"slices"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestRunningPrograms(t *testing.T) {
	var p sdk.Plugin
	settings := map[string]string{sdk.SettingPrivate: `["/tmp/state"]`, "deny": `["secrets/"]`, "deny_write": `["*.lock"]`}
	if err := configure(&p, func(key string) string { return settings[key] }); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		access sdk.Access
		want   string
	}{
		{sdk.Access{Op: sdk.Read, Path: home + "/.ssh/id_rsa"}, "secret.ssh"},
		{sdk.Access{Op: sdk.Read, Path: home + "/.ssh/id_rsa", Purpose: sdk.OwnFile}, ""},
		{sdk.Access{Op: sdk.Delete, Path: home + "/.claude/lock", Purpose: sdk.OwnFile}, ""},
		{sdk.Access{Op: sdk.Write, Path: home + "/.claude/settings.json", Purpose: sdk.OwnFile}, "gate.hooks"},
		{sdk.Access{Op: sdk.Write, Path: home + "/.config/git/config", Purpose: sdk.OwnFile}, "startup.git"},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/.git/config", Purpose: sdk.OwnFile}, ""},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/.git/config"}, "persist.file"},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/.git/hooks/pre-push", Purpose: sdk.OwnFile}, "persist.file"},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/.npmrc", Purpose: sdk.OwnFile}, ""},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/.npmrc"}, "startup.npm"},
		{sdk.Access{Op: sdk.Delete, Path: workspace + "/clone/.npmrc"}, "startup.npm"},
		{sdk.Access{Op: sdk.Delete, Path: workspace + "/clone/.npmrc", New: true}, ""},
		{sdk.Access{Op: sdk.Delete, Path: workspace + "/clone/test/id_rsa", New: true}, ""},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/node_modules/a/.claude/settings.json"}, ""},
		{sdk.Access{Op: sdk.Write, Path: workspace + "/node_modules/a/yarn.lock"}, "config.deny-write"},
		{sdk.Access{Op: sdk.Write, Path: home + "/.ssh/node_modules/a"}, "secret.ssh"},
		{sdk.Access{Op: sdk.Write, Path: "/tmp/test/.ssh/id_rsa"}, ""},
		{sdk.Access{Op: sdk.Write, Path: "/tmp/state/config.toml"}, "gate.state"},
		{sdk.Access{Op: sdk.Delete, Path: home + "/.cache/huggingface", Dir: true, Recursive: true}, "secret.credentials"},
		{sdk.Access{Op: sdk.Delete, Path: home + "/notes"}, "delete.outside"},
		{sdk.Access{Op: sdk.Delete, Path: home + "/notes", New: true}, ""},
		{sdk.Access{Op: sdk.Connect, Path: "/run/docker.sock"}, "run.socket"},
		{sdk.Access{Op: sdk.Connect, Path: "/run/postgresql/.s.PGSQL.5432"}, ""},
	} {
		c.access.Resolved, c.access.From = c.access.Path, "/usr/bin/program"
		found := p.Check(&sdk.Effects{Tool: sdk.ToolProgram, Home: home, Workspace: workspace, Temp: []string{"/tmp"}, Accesses: []sdk.Access{c.access}})
		if got := append(found, sdk.Finding{})[0].Rule; got != c.want {
			t.Errorf("%+v: got %q, want %q", c.access, got, c.want)
		}
	}
	for pattern, want := range map[string]bool{"~/.ssh": true, "~/.npmrc": true, "/tmp/state": true, "secrets/": true, "~/.bashrc": false, "./.env": false, "*.lock": false, "~/.claude/settings.json": false} {
		if slices.Contains(p.Hidden, pattern) != want {
			t.Errorf("%s is hidden: want %v", pattern, want)
		}
	}
}
