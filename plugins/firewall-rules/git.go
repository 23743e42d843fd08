package main

import "github.com/elfhost/elfhost/plugins/sdk"

const gitNoVerify = "git.no-verify"

// losesWork holds where the host found that something would be lost, or could not look.
var losesWork = facts{sdk.FactGitLoses: "!named"}

var gitRules = []sdk.CommandRule{
	{
		Rule:  ask("git.discard", "this discards work that is not committed", "Name the files to restore, or git stash first."),
		Match: []string{"git {checkout,restore,switch,checkout-index,read-tree,rm,submodule}"}, Facts: losesWork,
	},
	{
		Rule:  ask("git.reset-hard", "this discards work that nothing else holds", "Use git stash or git branch first."),
		Match: []string{"git reset --hard", "git reset --merge"}, Facts: losesWork,
	},
	{
		Rule:  ask("git.clean", "this deletes files that git cannot restore", "List them with git clean -n and delete those you mean by name."),
		Match: []string{"git clean"}, Facts: facts{sdk.FactGitLoses: "*"},
	},
	{
		Rule:  ask("git.stash", "this discards stashed work", "Apply it with git stash pop, or leave it."),
		Match: []string{"git stash {drop,clear}"}, Facts: losesWork,
	},
	{
		Rule:  ask("git.branch", "this drops commits that no other branch holds", "Merge or push them first, or use git branch -d."),
		Match: []string{"git {branch,update-ref}"}, Facts: losesWork,
	},
	{
		Rule:  ask("git.worktree", "this deletes a worktree with work in it", "Commit or stash there first, and leave out --force."),
		Match: []string{"git worktree remove"}, Facts: losesWork,
	},
	{
		Rule:  ask("git.history", "this rewrites history, or removes the means to get it back", "Work on a fresh clone, or leave old objects to expire."),
		Match: []string{"git {reflog,gc,prune,filter-branch,filter-repo}"}, Facts: losesWork,
	},
	{Rule: gitForcePush, Match: []string{"git push {-f,--force,--mirror} !{-n,--dry-run}", "git push ** +* !{-n,--dry-run}"}},
	{Rule: gitForcePush, Match: []string{"git push !{-n,--dry-run}"}, Facts: facts{sdk.FactGitForces: "*"}},
	{
		Rule:  ask("git.delete-remote", "this deletes a branch or tag for everybody", askTheUser),
		Match: []string{"git push {-d,--delete,--prune} !{-n,--dry-run}", "git push ** :?* !{-n,--dry-run}"},
	},
	{
		Rule: ask(gitNoVerify, "this skips the repository's hooks", "Fix what the hooks report."),
		Match: []string{
			"git {commit,push,merge,am,rebase,pull} {--no-verify,-c=core.hookspath=*,--config-env=core.hookspath=*}",
			"git {commit,am} -n",
		},
	},
}

var gitForcePush = ask("git.force-push", "a forced push can destroy other people's commits", "Use --force-with-lease.")
