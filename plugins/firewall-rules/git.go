package main

import "github.com/elfhost/elfhost/plugins/sdk"

const gitNoVerify = "git.no-verify"

var gitRules = []sdk.CommandRule{
	{
		Rule:  ask("git.force-push", "a forced push can destroy other people's commits", "Use --force-with-lease."),
		Match: []string{"git push {-f,--force,--mirror} !{-n,--dry-run}", "git push ** +* !{-n,--dry-run}"},
	},
	{
		Rule:  ask("git.reset-hard", "--hard discards uncommitted work", "Use git stash, or git reset --keep."),
		Match: []string{"git reset --hard"},
	},
	{
		Rule:  ask("git.clean", "this deletes untracked files for good", "List them with git clean -n and delete those you mean by name."),
		Match: []string{"git clean {-f,--force,-c=clean.requireforce*} !{-n,--dry-run}"},
	},
	{
		Rule: ask(gitNoVerify, "this skips the repository's hooks", "Fix what the hooks report."),
		Match: []string{
			"git {commit,push,merge,am,rebase,pull} {--no-verify,-c=core.hookspath=*,--config-env=core.hookspath=*} !--dry-run",
			"git {commit,am} -n !--dry-run",
		},
	},
}
