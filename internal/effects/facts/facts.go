// Package facts looks at the disk for what is at stake in a command: the work that git would
// lose, the registry that a package goes to, the code that a task runs.
// It reads regular files, within bounds, and runs nothing.
package facts

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Names lists all that [sdk.Command.Fact] can be asked for.
var Names = []string{
	"cwd", "remote", "from", "input", "output", sdk.FactHost, sdk.FactUploads, sdk.FactRuns, sdk.FactPrints, sdk.FactSecrets, sdk.FactKubeContext, sdk.FactTerraformWorkspace,
	sdk.FactGitBranch, sdk.FactGitLoses, sdk.FactGitLoss, sdk.FactGitPushes, sdk.FactGitForces, sdk.FactGitDeletes, sdk.FactGitSecrets,
	sdk.FactSQL, sdk.FactSQLLasting, sdk.FactDatabase,
}

// Values lists the values of the facts that have only a few.
var Values = map[string][]string{
	sdk.FactGitLoses: {"edits", "untracked", "ignored", "stashes", "commits", "history", "named"},
	sdk.FactDatabase: {"scratch", "lasting"},
	"output":         {"", string(sdk.ToNetwork), string(sdk.ToFile), string(sdk.ToCommand)},
}

// Programs returns the only programs whose commands have a fact, or nil if any may.
func Programs(fact string) []string {
	family, _, _ := strings.Cut(fact, ".")
	return map[string][]string{"git": {"git"}, "kube": kubePrograms, "terraform": terraformPrograms}[family]
}

// Inspectors holds the inspector of each program that has one.
var Inspectors = withDatabases(withTargets(map[string]command.Inspector{
	"git":  inspectGit,
	"make": inspectMake, "gmake": inspectMake, "deno": inspectDeno, "composer": inspectComposer,
	"npm": inspectPackages, "pnpm": inspectPackages, "yarn": inspectPackages, "bun": inspectPackages,
	"npm-run-all": inspectRunAll, "run-s": inspectRunAll, "run-p": inspectRunAll,
	"cargo": inspectPublish, "gem": inspectPublish,
	"twine": inspectPublish, "poetry": inspectPublish, "uv": inspectPublish, "docker": inspectPublish, "podman": inspectPublish,
}))
