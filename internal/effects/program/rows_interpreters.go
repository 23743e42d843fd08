package program

// interpreterRows are shells and the interpreters of other languages.
var interpreterRows = []Row{
	{Names: "sh, bash, zsh, dash, ksh, mksh, ash, hush, rbash, yash, posh, oksh, osh, fish, csh, tcsh", Operands: "script argument...", Language: Bash, Is: "interpreter ordered allletters",
		Flags: "text: -o -O; read: --rcfile --init-file; shell: --init-command; info: -n; switch: --login --norc --noprofile --posix --no-rcs",
		Modes: []Row{{If: "-s", Operands: "argument...", Is: "stdin"}, {If: "-c --command", Operands: "code argument..."}}},
	{Names: "nu, xonsh, elvish", Operands: "guess...", Flags: "shell: -c --commands"}, // a plain command is spelled as in Bash
	{Names: "cmd", Operands: "text...", Language: Cmd, Is: "interpreter windows", Flags: "line: /c /k /r"},
	{Names: "powershell, pwsh", Operands: "line", Language: PowerShell, Is: "interpreter windows",
		Flags: "line: -c -command /c /command; script: -f -file; encoded: -e -ec -enc -encodedcommand; chdir: -wd -workingdirectory; info: -v -version -h -help; " +
			"text: -ep -ex -executionpolicy -w -windowstyle -inputformat -outputformat; switch: -nop -noprofile -nologo -noninteractive -noexit; " +
			"encoded: --encodedcommand /e /ec /en /enc /encodedcommand; text: -config -configurationname -configurationfile -custompipename -settingsfile -psconsolefile -if -of -o",
		Modes: []Row{{If: "-f -file", Operands: "argument..."}}},

	{Names: "python, pythonw, pypy, py, ipython, micropython", Operands: "script argument...", Language: Python, Is: "interpreter ordered allletters",
		Flags: "code: -c; module: -m; text: -W -X; info: -V -h"},
	{Names: "node, nodejs, tsx, ts-node, zx", Operands: "script argument...", Language: JavaScript, Is: "interpreter ordered",
		Flags: "code: -e --eval -p --print -pe; read: --env-file --env-file-if-exists; guess: -r --require --import --loader; text: --input-type; " +
			"info: -v -h -c --check --test --run --v8-options"},
	{Names: "bun", Operands: "guess...", Language: JavaScript, Flags: "code: -e --eval -p --print; read: --env-file; chdir: --cwd", Is: "maywrap"},
	{Names: "bun add, bun install, bun remove, bun rm, bun unlink", Operands: "guess..."},
	{Names: "bun exec", Operands: "line"},
	{Names: "bun x", Operands: "command"},
	{Names: "deno", Operands: "script argument...", Language: JavaScript, Is: "interpreter ordered", Flags: "info: -V -h"},
	{Names: "deno eval", Operands: "code argument...", Language: JavaScript, Is: "interpreter"},
	{Names: "deno run", Operands: "script argument...", Language: JavaScript, Is: "interpreter ordered", Flags: "?read: --env-file"},
	{Names: "perl", Operands: "script argument...", Language: General, Is: "interpreter ordered",
		Flags: "code: -e -E; ?text: -i -M -m -F -x -C -d; text: -I; info: -v -V -h -c; switch: -w -l -0 -7 -T -s",
		Modes: []Row{{If: "-n -p -a -F", Operands: "script read..."}, {If: "-i", Operands: "script edit..."}}},
	{Names: "ruby, jruby, irb", Operands: "script argument...", Language: General, Is: "interpreter ordered",
		Flags: "code: -e; ?text: -i -F -W; text: -I -r -E; chdir: -C; info: -v -h -c",
		Modes: []Row{{If: "-n -p", Operands: "script read..."}, {If: "-i", Operands: "script edit..."}}},
	{Names: "php", Operands: "script argument...", Language: General, Is: "interpreter ordered",
		Flags: "code: -r -R -B -E; script: -f -F; text: -d -c -t; info: -v -h -i -m -l -S --ini"},
	{Names: "lua, luajit, rscript, julia, osascript, tclsh, groovy, elixir, raku, jrunscript", Operands: "script argument...", Language: General, Is: "interpreter ordered",
		Flags: "code: -e -E --eval; text: -l; info: -v -h"},
	{Names: "expect", Operands: "guess...", Flags: "console: -c; read: -f"},
}
