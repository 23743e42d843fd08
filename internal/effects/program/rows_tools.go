package program

// toolRows are build tools, package managers and formatters. Most need no row: a guess serves.
var toolRows = []Row{
	{Names: "make, gmake, ninja", Operands: "guess...", Flags: "chdir: -C --directory; read: -f --file --makefile; text: -j"},
	{Names: "venv, virtualenv, uv venv", Operands: "mkdir...", Flags: "text: -p --python --prompt"},
	{Names: "pip, uv pip", Operands: "guess...", Is: "shared",
		Flags: "read: -r --requirement -c --constraint; url: -i --index-url --extra-index-url; unpack: -t --target; text: -p --python --cert"},
	{Names: "pytest, py.test", Operands: "guess...", Flags: "text: -k -m -p -W -o --deselect"},
	{Names: "jest, vitest, mocha", Operands: "guess...", Flags: "text: -t -g"},
	{Names: "go", Operands: "guess...", Is: "long shared", Flags: "chdir: -C; write: -o -coverprofile; text: -run -bench -skip -ldflags -gcflags -tags"},
	{Names: "gcc, g++, cc, c++, clang, clang++, rustc", Operands: "guess...", Flags: "write: -o; text: -I -L -l -D -isystem -x"},
	{Names: "cmake", Operands: "guess...", Flags: "text: -D -G; mkdir: -B"},
	{Names: "npm config set, npm set, pnpm config set, npm config delete, npm login, npm adduser", Operands: "text...", Also: "write@~/.npmrc"},
	{Names: "prettier, eslint, biome, ruff, gofmt, goimports, clang-format, shfmt", Operands: "guess...", Flags: "text: --ignore-pattern",
		Modes: []Row{{If: "-w --write --fix -i", Operands: "change..."}}},
	{Names: "black, isort, rustfmt, ruff format", Operands: "change...", Flags: "text: -l --line-length --exclude",
		Modes: []Row{{If: "--check --diff --check-only", Operands: "guess..."}}},
	{Names: "claude, codex, gemini", Operands: "guess...", Flags: "text: --model -m --allowedTools --disallowedTools"},
	{Names: "crontab", Operands: "read", Flags: "text: -u"},
}
