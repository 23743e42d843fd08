package program

// toolRows are build tools, package managers and formatters. Most need no row: a guess serves.
var toolRows = []Row{
	{Names: "make, gmake, ninja", Operands: "guess...", Flags: "chdir: -C --directory; read: -f --file --makefile; text: -j"},
	{Names: "venv, virtualenv, uv venv", Operands: "mkdir...", Flags: "text: -p --python --prompt", Modes: []Row{{If: "--clear", Operands: "clear..."}}},
	{Names: "pip, uv pip", Operands: "guess...", Is: "shared",
		Flags: "read: -r --requirement -c --constraint; url: -i --index-url --extra-index-url; unpack: -t --target; text: -p --python --cert"},
	{Names: "pytest, py.test", Operands: "guess...", Flags: "text: -k -m -p -W -o --deselect; clear: --basetemp"},
	{Names: "jest, vitest, mocha, playwright", Operands: "guess...", Flags: "text: -t -g"},
	{Names: "go", Operands: "guess...", Is: "long shared", Flags: "chdir: -C; write: -o -coverprofile; text: -run -bench -skip -ldflags -gcflags -tags"},
	{Names: "gcc, g++, cc, c++, clang, clang++, rustc", Operands: "guess...", Flags: "write: -o; text: -I -L -l -D -isystem -x"},
	{Names: "cmake", Operands: "guess...", Flags: "text: -D -G; mkdir: -B"},
	{Names: "configure, meson", Operands: "guess...", Is: "noguess"},                       // their flags say where things will be installed
	{Names: "bazel, bazelisk, buck, buck2", Operands: "text...", Flags: "read: --bazelrc"}, // a label such as //dev/... is no path
	{Names: "bazel run, bazelisk run, buck run, buck2 run", Operands: "text guess..."},
	{Names: "vite, ng", Operands: "guess...", Flags: "text: --base --base-href"},
	{Names: "ast-grep, semgrep", Operands: "guess...", Flags: "text: -p -e -r --rewrite"},
	{Names: "npm view, npm info, npm pkg, npm search", Is: "literal"},
	{Names: "npm config set, npm set, pnpm config set, npm config delete, npm login, npm adduser", Operands: "text...", Also: "write@~/.npmrc"},
	{Names: "prettier, eslint, biome, ruff, gofmt, goimports, clang-format, shfmt", Operands: "guess...", Flags: "text: --ignore-pattern",
		Modes: []Row{{If: "-w --write --fix -i", Operands: "change..."}}},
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
}
