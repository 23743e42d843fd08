package program

// toolRows are package managers, formatters and other tools. Most need no row: a guess serves.
var toolRows = []Row{
	{Names: "pip, uv pip", Operands: "guess...", Is: "shared",
		Flags: "read: -r --requirement -c --constraint; url: -i --index-url --extra-index-url; unpack: -t --target --root; results: -d --dest -w --wheel-dir; " +
			"write: --log --report; text: -p --python --cert"},
	{Names: "ast-grep, semgrep", Operands: "guess...", Flags: "text: -p -e -r --rewrite", Modes: []Row{{If: "-U --update-all --autofix", Operands: "change..."}}},
	{Names: "npm view, npm info, npm pkg, npm search", Is: "literal"},
	{Names: "npm config set, npm set, pnpm config set, npm config delete, npm login, npm adduser", Operands: "text...", Also: "write@~/.npmrc"},
	{Names: "npm pack, pnpm pack", Operands: "guess...", Flags: "results: --pack-destination"},
	{Names: "prettier, eslint, stylelint, biome, ruff, gofmt, gofumpt, goimports, clang-format, shfmt, autopep8, autoflake, yapf, rubocop", Operands: "guess...",
		Flags: "text: --ignore-pattern", Modes: []Row{{If: "-w --write --fix -i --in-place --autocorrect", Operands: "change..."}}},
	{Names: "black, isort, rustfmt, ruff format", Operands: "change...", Flags: "text: -l --line-length --exclude",
		Modes: []Row{{If: "--check --diff --check-only", Operands: "guess..."}}},
	{Names: "claude, codex, gemini", Operands: "guess...", Flags: "text: --model -m -p --allowedTools --disallowedTools"},
	{Names: "elfhost check", Operands: "text...", Flags: "text: --read --write; read: --file; list: --dir"},
	// What these print is meant for eval, and only sets the shell up.
	{Names: "ssh-agent", Operands: "command", Flags: "text: -t -a", Prints: PrintsNothing},
	{Names: "pyenv init, pyenv virtualenv-init, rbenv init, nodenv init, fnm env, mise activate, mise env, direnv export, direnv hook, opam env, brew shellenv, " +
		"conda shell.bash, conda shell.zsh, micromamba shell, minikube docker-env, poetry env activate, pixi shell-hook, luarocks path, " +
		"kubectl completion, helm completion, gh completion, npm completion, dircolors", Operands: "guess...", Prints: PrintsNothing},
	{Names: "crontab", Operands: "read", Flags: "text: -u"},
	{Names: "tcpdump", Operands: "text...", Flags: "write: -w; read: -r -F -V; shell: -z; text: -i -c -s"},
}
