package program

const uvFlags = "chdir: --directory; read: --env-file --with-requirements; module: -m --module; " +
	"text: --with --with-editable --from -p --python --group --only-group --no-group --extra --package --project --index --index-url -w"

// wrapperRows are programs that run another.
var wrapperRows = []Row{
	{Names: "sudo", Operands: "command", Flags: sudoFlags, Is: "elevates", Modes: []Row{{If: "-e --edit", Operands: "edit..."}, {If: "-s -i --shell --login", Operands: "line"}}},
	{Names: "doas, pkexec, run0, gsudo", Operands: "command", Flags: "text: -u --user -C", Is: "elevates"},
	{Names: "su, runuser, sg", Operands: "text...", Flags: "shell: -c --command --session-command; text: -s --shell -g -G -u", Is: "elevates",
		Modes: []Row{{If: "-u", Operands: "command"}}},
	{Names: "gosu, su-exec, chroot", Operands: "text command", Is: "elevates"},
	{Names: "nsenter", Operands: "command", Flags: "text: -t --target", Is: "elevates"},
	{Names: "env, genv", Operands: "command", Flags: "text: -u --unset -a --argv0; chdir: -C --chdir; line: -S --split-string"},
	{Names: "command", Operands: "command", Modes: []Row{{If: "-v -V", Operands: "text...", Prints: PrintsProgram}}},
	{Names: "exec", Operands: "command", Flags: "text: -a"},
	{Names: "builtin, nohup, setsid, busybox, toybox, coreutils, chronic, unbuffer, caffeinate, noglob, nocorrect, fakeroot, unshare, catchsegv, " +
		"proxychains, torsocks, eatmydata, valgrind, xvfb-run, dbus-run-session, systemd-run, firejail, cross-env, shx, rlwrap, winpty, arch, xcrun, prlimit, setpriv, " +
		"entr, rtk, devbox run, corepack",
		Operands: "command"},
	{Names: "timeout, gtimeout", Operands: "text command", Flags: "text: -s --signal -k --kill-after"},
	{Names: "nice, ionice, stdbuf, cpulimit", Operands: "command", Flags: "text: -n --adjustment -c -i -o -e -l"},
	{Names: "taskset, chrt, setarch, faketime, direnv exec", Operands: "text command"},
	{Names: "time, gtime", Operands: "command", Flags: "write: -o --output; text: -f --format", Is: "allletters"},
	{Names: "strace, ltrace, perf stat, perf record", Operands: "command", Flags: "write: -o --output; text: --format -e -p -s -u -E -F"},
	{Names: "flock", Operands: "stat command", Flags: "shell: -c --command; text: -w --timeout -E"},
	{Names: "sshpass", Operands: "command", Flags: "secret: -p; read: -f"},
	{Names: "watch", Operands: "line", Flags: "text: -n --interval"},
	{Names: "script", Operands: "write command", Flags: "shell: -c --command"},
	{Names: "hyperfine, concurrently", Operands: "shell...", Is: "standalone", Flags: "shell: --prepare --setup --cleanup; text: -w --warmup -r --runs -n --names -c"},
	{Names: "tmux new, tmux new-session, tmux new-window, tmux split-window, tmux run-shell, tmux send-keys, tmux send",
		Operands: "line", Is: "standalone", Flags: "text: -s -t -n -x -y -e; chdir: -c"},
	{Names: "screen", Operands: "command", Flags: "text: -S -t -X -p", Is: "standalone"},
	{Names: "at, batch", Operands: "text...", Flags: "script: -f", Language: Bash, Is: "interpreter stdin"},
	{Names: "nix-shell", Operands: "text...", Flags: "shell: --run --command"},
	{Names: "nix develop, nix shell", Operands: "text...", Flags: "command: -c --command"},
	{Names: "wsl", Operands: "line", Flags: "command: -e --exec; text: -d --distribution -u --user --cd"},

	{Names: "xargs, gxargs", Operands: "command", Is: "appends",
		Flags: "placeholder: -I -J; ?placeholder: -i --replace; items: -a --arg-file; text: -n --max-args -P --max-procs -L -s -d --delimiter -E",
		Modes: []Row{{If: "-i --replace", Also: "placeholder@{}"}}},
	{Names: "parallel", Operands: "line", Is: "appends", Also: "placeholder@{}",
		Flags: "placeholder: -I; items: -a --arg-file; text: -j --jobs -P -n -N --colsep --timeout --halt --delay; write: --joblog"},

	{Names: "uv", Operands: "guess...", Flags: "chdir: --directory; text: --project"},
	{Names: "uv run, uv tool run, uvx", Operands: "command", Flags: uvFlags},
	{Names: "uv run -", Operands: "argument...", Language: Python, Is: "interpreter ordered"},
	{Names: "poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, pipx run, bundle exec, rbenv exec, pyenv exec, asdf exec, " +
		"volta run, opam exec, cabal exec, stack exec, composer exec, op run, doppler run", Operands: "command", Flags: "text: --spec; read: --env-file"},
	{Names: "mise exec, mise x, aws-vault exec, infisical run, watchexec", Operands: "guess...", Flags: "command: --"},
	{Names: "nodemon", Operands: "guess...", Flags: "shell: -x --exec"},
	{Names: "conda run, mamba run, micromamba run", Operands: "command", Flags: "text: -n --name -p --prefix; chdir: --cwd"},
	{Names: "npx, pnpx, bunx, npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx", Operands: "command", Flags: "text: -p --package -w --workspace; shell: -c --call"},
	{Names: "dotenv, dotenvx run, env-cmd", Operands: "command", Flags: "read: -e -f --file --env-file; text: -v"},
	{Names: "dotenv list, dotenv get, dotenvx get", Operands: "text...", Also: "read@.env"},
}
