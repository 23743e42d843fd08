// Package facts looks at the disk for what is at stake in a command: the work that git would
// lose, the registry that a package goes to. It reads regular files, within bounds, and runs nothing.
package facts

import "github.com/elfhost/elfhost/internal/effects/command"

// Inspectors holds the inspector of each program that has one.
var Inspectors = withDatabases(map[string]command.Inspector{
	"git": inspectGit,
	"npm": inspectPublish, "pnpm": inspectPublish, "yarn": inspectPublish, "bun": inspectPublish, "cargo": inspectPublish, "gem": inspectPublish,
	"twine": inspectPublish, "poetry": inspectPublish, "uv": inspectPublish, "docker": inspectPublish, "podman": inspectPublish,
})
