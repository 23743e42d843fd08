package program

const (
	messageFlags = "text: -m --message --author --date --fixup --squash --trailer --strategy -X; read: -F --file --template"
	historyFlags = "text: -S -G --grep --author --committer --format --pretty --since --until --after --before -n --date --diff-filter; write: --output"
	// Git takes any start of a long flag, so those that rules ask about are listed to be given in full.
	hookFlags   = "switch: --no-verify --verify --no-verify-signatures"
	configReads = "--get --get-all --get-regexp -l --list"
	configEdits = "--unset --unset-all --remove-section --rename-section -e --edit"
)

// gitRows are git's subcommands, the forges' clients and other version control.
var gitRows = []Row{
	{Names: "git", Operands: "text...", Flags: "chdir: -C --work-tree; setting: -c; list: --git-dir; text: --namespace --config-env --attr-source; switch: --no-pager -P", Is: "usesfolder"},
	{Names: "git add, git stage, git hash-object", Operands: "read...", Flags: "read: --pathspec-from-file",
		Modes: []Row{{If: "-n --dry-run", Operands: "stat..."}}},
	{Names: "git commit", Operands: "rev...", Flags: messageFlags + "; text: -C -c --reuse-message --reedit-message --cleanup; ?text: -S -u; read: -t --pathspec-from-file; " + hookFlags, Is: "allletters"},
	{Names: "git tag, git merge, git notes, git revert, git cherry-pick, git stash", Operands: "text...", Flags: messageFlags + "; " + hookFlags},
	{Names: "git show, git diff, git cat-file, git blame, git annotate, git difftool, git diff-tree", Operands: "rev...", Flags: historyFlags + "; text: -L; read: --contents; shell: -x --extcmd",
		Modes: []Row{
			{If: "--stat --name-status --numstat --quiet", Operands: "text..."},
			{If: "--name-only", Operands: "text...", Prints: PrintsPaths},
			{If: "-p --patch -u", Operands: "rev..."},
			{If: "--no-index", Operands: "read...", Is: "recursive"},
		}},
	{Names: "git log, git whatchanged, git reflog, git shortlog, git rev-list", Operands: "text...", Flags: historyFlags + "; rev: -L",
		Modes: []Row{{If: "-p --patch -u", Operands: "rev..."}}},
	{Names: "git grep", Operands: "pattern read...", Default: ".", Is: "searches recursive ignores allletters",
		Flags: grepFlags + "noignore: --no-index --no-exclude-standard; ?shell: -O --open-files-in-pager", Modes: []Row{{If: "-c --count -q --quiet", Prints: PrintsName}, {If: "-l -L --name-only --files-with-matches", Prints: PrintsPaths}}},
	{Names: "git ls-files", Operands: "stat...", Default: ".", Is: "ignores", Flags: "text: -x --exclude; noignore: -o --others -i --ignored", Prints: PrintsPaths},
	{Names: "git rev-parse", Operands: "text...", Prints: PrintsName, Modes: []Row{
		{If: "--show-toplevel", Prints: PrintsRoot},
		{If: "--git-dir --absolute-git-dir --git-common-dir", Prints: PrintsGitDir},
		{If: "--show-cdup --show-prefix --git-path --show-superproject-working-tree", Prints: PrintsUnknown},
	}},
	{Names: "git checkout, git restore", Operands: "change...", Flags: "text: -b -B --orphan -s --source; listing: --pathspec-from-file; switch: -f -q --force --ours --theirs",
		Modes: []Row{{If: "--staged -S", Operands: "stat..."}, {If: "--worktree -W", Operands: "change..."}}},
	{Names: "git rm", Operands: "delete...", Flags: "recursive: -r; dry: -n --dry-run --cached; read: --pathspec-from-file"},
	{Names: "git mv", Operands: "source... target", Is: "moves recursive allletters", Flags: "dry: -n --dry-run"},
	{Names: "git clean", Operands: "prune...", Default: ".", Flags: "dry: -n --dry-run; text: -e --exclude; switch: --force --no-dry-run", Is: "allletters"},
	{Names: "git apply, git am", Operands: "diff...", Default: "-", Flags: "dry: --check --stat --numstat --cached; text: -p --exclude --include; chdir: --directory; " + hookFlags},
	{Names: "git init", Operands: "mkdir", Flags: "text: -b --initial-branch; unpack: --separate-git-dir; switch: -q --quiet --bare"},
	{Names: "git clone", Operands: "remote unpack", Flags: "text: -b --branch --depth -o --origin --filter -j --jobs --reference; setting: -c --config; shell: -u --upload-pack; " +
		"unpack: --separate-git-dir; switch: -q -n --quiet --bare --mirror --recursive --recurse-submodules --single-branch --no-checkout"},
	{Names: "git fetch, git pull, git push, git ls-remote, git remote, git submodule", Operands: "origin...", Flags: "text: -o --push-option --depth; shell: --upload-pack --receive-pack --exec; " +
		"text: --repo; switch: -u -f -d -q -v --force --force-with-lease --mirror --delete --tags --set-upstream --no-force; " + hookFlags},
	{Names: "git submodule foreach", Operands: "line", Flags: "switch: --recursive -q --quiet", Is: "standalone"},
	{Names: "git bisect run", Operands: "command", Is: "standalone"},
	{Names: "git rebase", Operands: "text...", Flags: "shell: -x --exec; " + hookFlags},
	{Names: "git reset", Operands: "text...", Flags: "switch: --hard --soft --mixed --merge --keep -q"},
	{Names: "git filter-branch", Operands: "text...", Flags: "shell: --tree-filter --index-filter --msg-filter --env-filter --commit-filter --parent-filter --tag-name-filter --setup; clear: -d"},
	{Names: "git worktree add", Operands: "unpack text", Flags: "text: -b -B --reason; switch: -f -d -q --force --detach"},
	{Names: "git worktree move", Operands: "source target", Is: "moves recursive"},
	// Without force it refuses to lose any work. What it would lose with force is a fact of the command.
	{Names: "git worktree remove", Operands: "stat", Modes: []Row{{If: "-f --force", Operands: "prune"}}},
	{Names: "git switch", Operands: "text...", Flags: "text: -c -C --create --force-create --orphan; switch: -f -d -q --force --detach --discard-changes"},
	{Names: "git status, git branch, git update-ref, git gc, git prune, git describe, git merge-base, git check-ignore", Operands: "text...",
		Flags: "switch: --force --delete"},
	{Names: "git archive", Operands: "text rev...", Flags: "write: -o --output; text: --format --prefix; read: --add-file; origin: --remote; shell: --exec"},
	{Names: "git format-patch, git bugreport, git diagnose, git mailsplit", Operands: "text...", Flags: "results: -o --output-directory; write: --output"},
	{Names: "git bundle create", Operands: "write text...", Flags: "switch: -q --quiet"},
	{Names: "git checkout-index", Operands: "change...", Flags: "unpack: --prefix"},
	{Names: "git merge-file", Operands: "edit read read", Flags: "text: -L", Modes: []Row{{If: "-p --stdout", Operands: "read..."}}},
	{Names: "git fast-export, git fast-import", Operands: "text...", Flags: "write: --export-marks; read: --import-marks"},
	{Names: "git send-email", Operands: "guess...", Flags: "shell: --to-cmd --cc-cmd --header-cmd --sendmail-cmd; secret: --smtp-pass; text: --to --cc"},
	{Names: "git credential fill, git credential-store", Operands: "text...", Also: "read@~/.git-credentials"},
	{Names: "git config", Operands: "text...",
		Flags: "write: -f --file; text: --type --default; switch: --add --replace-all --bool --int --path; text@-: " + configEdits,
		Modes: []Row{
			{If: "--global", Operands: "text write@~/.gitconfig...", Flags: "write@~/.gitconfig: " + configEdits},
			{If: "--system", Operands: "text write@/etc/gitconfig...", Flags: "write@/etc/gitconfig: " + configEdits},
			{If: configReads, Operands: "text...", Flags: "guess: -f --file"},
		}},
	{Names: "git config set, git config unset, git config edit, git config remove-section, git config rename-section", Operands: "text...",
		Flags: "write: -f --file; write@~/.gitconfig: --global; write@/etc/gitconfig: --system"},
	{Names: "git config get, git config list", Operands: "text...", Flags: "guess: -f --file"},

	{Names: "gh, glab", Operands: "text...", Is: "shared noguess",
		Flags: "read: -F --body-file --notes-file --input --env-file; text: -b --body -t --title -R --repo -q --jq -m -n --notes -d; host: --hostname"},
	{Names: "gh api, glab api", Operands: "text...", Is: "downloads", Flags: "upload: -F --field; text: -f --raw-field -H -X"},
	{Names: "gh gist create, glab snippet create", Operands: "send...", Default: "-", Flags: "text: -f --filename; switch: -p --public -w --web"},
	{Names: "gh ssh-key add, gh gpg-key add", Operands: "read..."},
	{Names: "gh release create, gh release upload", Operands: "text guess..."},
	{Names: "gh release download, gh run download", Operands: "text...", Flags: "unpack: -D --dir; write: -O --output"},
	{Names: "gh secret set", Operands: "text...", Flags: "read: -f; secret: -b --body", Is: "secretinput"},
	{Names: "gh variable set", Operands: "text...", Flags: "read: -f"},
	{Names: "gh auth login, glab auth login", Operands: "text...", Flags: "secretinput: --with-token --stdin; secret: -t --token; host: -h"},
	{Names: "gh repo clone", Operands: "text unpack"},

	{Names: "hg", Operands: "guess...", Flags: "chdir: --cwd -R --repository; setting: --config; text: -m --message", Is: "shared"},
	{Names: "hg remove, hg rm, svn delete, svn del, svn remove, svn rm", Operands: "delete...", Flags: "dry: --keep-local; text: -m", Is: "recursive network"},
	{Names: "hg purge, hg clean", Operands: "prune...", Default: ".", Flags: "dry: -p --print"},
	{Names: "svn export, svn checkout, svn co", Operands: "remote unpack", Flags: "text: -r --revision --depth --username; switch: --force -q"},
}
