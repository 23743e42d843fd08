package program

// wrapperRows are programs that run another with other rights, limits or surroundings, or watch it run.
var wrapperRows = []Row{
	// But for the subcommands that have rows, these are no better known than an unlisted program.
	{Names: "perf, rr, samply, py-spy, launchctl, ip, keyctl, toolbox, rustup, mix, nvm, fnm, n, jenv, goenv, nodenv, plenv, carton, lerna, nx, chamber, teller, " +
		"bws, railway, foreman, honcho, flox, guix, distrobox, pueue, gum, asciinema, mise, hatch, pdm, rye, pixi, pipx, pipenv, bundle, composer, nix, devbox",
		Operands: "guess...", Is: "maywrap"},

	{Names: "sudo, sudo-rs", Operands: "command", Is: "elevates",
		Flags: "text: -u --user -g --group --host -p --prompt -C --close-from -r --role -t --type -T --command-timeout -U --other-user -R --chroot; " +
			"chdir: -D --chdir; secretinput: -S --stdin; ?text: --preserve-env; switch: -A -B -b -E -H -K -k -l -N -n -P -v --non-interactive --set-home --background",
		Modes: []Row{{If: "-e --edit", Operands: "edit..."}, {If: "-s -i --shell --login", Operands: "line"}}},
	{Names: "doas, pkexec, run0, gsudo, pfexec, dzdo", Operands: "command", Flags: "text: -u --user -C; chdir: -D --chdir; switch: -n", Is: "elevates"},
	{Names: "su, runuser", Operands: "text...", Is: "elevates",
		Flags: "shell: -c --command --session-command; text: -s --shell -g --group -G --supp-group -u --user -w --whitelist-environment; switch: -l -m -p -P",
		Modes: []Row{{If: "-u --user", Operands: "command"}}},
	{Names: "sg, newgrp", Operands: "text line", Flags: "shell: -c", Is: "elevates"},
	{Names: "gosu, su-exec, setuidgid, s6-setuidgid, chroot, launchctl asuser", Operands: "text command", Flags: "text: --userspec --groups", Is: "elevates"},
	{Names: "nsenter", Operands: "command", Is: "elevates",
		Flags: "text: -t --target -S --setuid -G --setgid; ?chdir: -w --wd; ?text: -m -u -i -n -p -U -C -T -r; switch: -a -F -Z"},
	{Names: "env, genv", Operands: "command", Prints: PrintsEnvironment, Is: "allletters",
		Flags: "text: -u --unset -a --argv0 -P -L -U; chdir: -C --chdir; line: -S --split-string; switch: --ignore-environment --null --debug; " +
			"?text: --block-signal --default-signal --ignore-signal"},
	{Names: "command", Operands: "command", Is: "allletters", Modes: []Row{{If: "-v -V", Operands: "text...", Prints: PrintsProgram}}},
	{Names: "exec", Operands: "command", Flags: "text: -a", Is: "allletters"},
	{Names: "builtin, noglob, nocorrect, -, nohup, gnohup, busybox, toybox, coreutils, uutils, catchsegv, eatmydata, nocache, cross-env, shx, winpty, " +
		"rtk, corepack, ifne, zrun, run-one, run-this-one, keep-one-running, fstab-decode, pg_virtualenv, torify, tsocks, gamemoderun, prime-run, " +
		"ccache, sccache, distcc, icecc, wine, ld.so, ld-linux.so, ld-linux-x86-64.so, ld-linux-aarch64.so, qemu-x86_64, qemu-aarch64, " +
		"setarch, linux32, linux64, i386, i686, x86_64, aarch64, host-spawn, flatpak-spawn, nq, sotruss, memusage, annotate-output, " +
		"ddtrace-run, opentelemetry-instrument, newrelic-admin run-program, fakechroot, dbus-launch, dbus-run-session, scan-build, intercept-build",
		Operands: "command"},
	{Names: "setsid, chronic, unbuffer, tini, dumb-init, catatonit", Operands: "command", Flags: "switch: -c -f -w -v -g -s --fork --wait --ctty --single-child"},
	{Names: "caffeinate", Operands: "command", Flags: "text: -t -w", Is: "allletters"},
	{Names: "arch, xcrun, taskpolicy, sandbox-exec", Operands: "command", Flags: "text: -arch -sdk --sdk --toolchain -p -D; read: -f; switch: -x86_64 -arm64", Is: "long"},
	{Names: "proxychains, torsocks, trickle", Operands: "command", Flags: "read: -f; text: -u -a; switch: -q -s -i"},
	{Names: "timeout, gtimeout", Operands: "text command", Flags: "text: -s --signal -k --kill-after; switch: --preserve-status --foreground --verbose", Is: "allletters"},
	{Names: "nice, gnice", Operands: "command", Flags: "text: -n --adjustment", Is: "allletters"},
	{Names: "ionice, choom", Operands: "command", Flags: "text: -n --classdata --adjust -c --class -p -P -u", Is: "allletters"},
	{Names: "stdbuf, gstdbuf", Operands: "command", Flags: "text: -i --input -o --output -e --error"},
	{Names: "cpulimit, uclampset, cgexec", Operands: "command", Flags: "text: -l --limit -p --pid -e -g"},
	{Names: "prlimit", Operands: "command", Flags: "text: -p --pid -o --output; ?text: -c -d -e -f -i -l -m -n -q -r -s -t -u -v -x -y"},
	{Names: "numactl", Operands: "command", Flags: "text: -i --interleave -m --membind -N --cpunodebind -C --physcpubind -p --preferred; switch: -l --localalloc"},
	{Names: "setpriv", Operands: "command",
		Flags: "text: --reuid --regid --ruid --rgid --euid --egid --groups --inh-caps --ambient-caps --bounding-set --securebits --pdeathsig; " +
			"switch: --clear-groups --keep-groups --init-groups --no-new-privs --nnp --reset-env"},
	{Names: "chpst, softlimit", Operands: "command", Flags: "text: -u -U -b -n -m -d -o -p -f -c -t; read: -e; chdir: -C"},
	{Names: "taskset, datefudge, repeat, sched, zpty, envchain, envuidgid, rustup run, ip netns exec, ip vrf exec, keyctl session",
		Operands: "text command", Flags: "switch: -c --cpu-list -a"},
	// The first operand of these may be left out, or look like a flag.
	{Names: "chrt, runcon", Operands: "text command", Is: "maywrap", Flags: "switch: -b -d -f -i -o -R --batch --fifo --idle --other --rr; text: -T -P -D -t -u -l",
		Modes: []Row{{If: "-t -u -l", Operands: "command"}}},
	{Names: "faketime", Operands: "text command", Flags: "text: -f -p; switch: -m", Is: "maywrap", Modes: []Row{{If: "-f", Operands: "command"}}},
	{Names: "envdir, s6-envdir", Operands: "read command", Is: "shallow"},
	{Names: "time, gtime", Operands: "command", Flags: "write: -o --output; text: -f --format; switch: --append --portability --verbose --quiet", Is: "allletters"},
	{Names: "flock", Operands: "write command", Is: "allletters",
		Flags: "shell: -c --command; text: -w --wait --timeout -E --conflict-exit-code; switch: --shared --exclusive --unlock --nonblock --nb --close --no-fork --verbose"},
	{Names: "lockf, setlock, lckdo, logsave", Operands: "write command", Flags: "text: -t -W -E; switch: -a -s -v -k -n -w -q -x"},
	{Names: "sshpass", Operands: "command", Flags: "secret: -p; read: -f; text: -d -P; ?text: -e", Is: "allletters"},
	{Names: "watch, viddy, hwatch", Operands: "line", Flags: "text: -n --interval; switch: -d -p -t -g -w --differences --precise --no-title --color",
		Modes: []Row{{If: "-x --exec", Operands: "command"}}},
	{Names: "script", Operands: "write command",
		Flags: "shell: -c --command; write: -B --log-io -I --log-in -O --log-out -T --log-timing; ?write: --timing; text: -E --echo -m -o; switch: -a -e -f -q -F"},
	{Names: "retry", Operands: "command", Flags: "text: -d --delay -m --message -t --times -u --until -w --while"},
	{Names: "rlwrap", Operands: "command", Flags: "read: -f --file; write: -H --history-filename -l --logfile; shell: -z --filter; text: -b -C -D -e -g -M -O -P -q -s -S -t -w; ?text: -a -m -p"},
	{Names: "xvfb-run", Operands: "command", Flags: "write: -e --error-file -f --auth-file; text: -n --server-num -p -s --server-args -w --wait; switch: -a --auto-servernum -d -l"},
	{Names: "fakeroot", Operands: "command", Flags: "write: -s; read: -i; text: -l --lib -b; shell: --faked; switch: -u"},

	{Names: "unshare", Operands: "command", Is: "allletters",
		Flags: "chdir: -w --wd; text: -R --root -S --setuid -G --setgid -l --map-user --map-users --map-group --map-groups --propagation --setgroups; " +
			"?text: --ipc --mount --net --pid --uts --user --cgroup --time --kill-child --mount-proc; switch: --fork --keep-caps --map-auto --map-root-user --map-current-user"},
	{Names: "bwrap", Operands: "command",
		Flags: "bind,text: --bind --bind-try --dev-bind --dev-bind-try --ro-bind --ro-bind-try; chdir: --chdir; " +
			"text,text: --symlink --setenv --file --bind-data --ro-bind-data --chmod; text,text,text: --overlay; " +
			"text: --args --argv0 --userns --userns2 --pidns --uid --gid --hostname --unsetenv --lock-file --sync-fd --perms --size --remount-ro --overlay-src " +
			"--tmp-overlay --ro-overlay --proc --dev --tmpfs --mqueue --dir --seccomp --add-seccomp-fd --exec-label --file-label --block-fd --userns-block-fd " +
			"--info-fd --json-status-fd --cap-add --cap-drop; " +
			"switch: --unshare-user --unshare-user-try --unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup --unshare-cgroup-try --unshare-all " +
			"--share-net --disable-userns --clearenv --new-session --die-with-parent --as-pid-1"},
	{Names: "firejail, nsjail, minijail0, landrun, schroot, toolbox run", Operands: "command", Is: "noguess",
		Flags: "chdir: --cwd; write: --output; switch: --quiet --noprofile --private --private-tmp --noroot --seccomp"},
	{Names: "proot", Operands: "command", Flags: "chdir: -w --pwd --cwd; shell: -q --qemu; bind: -b --bind -m --mount; text: -r --rootfs -R -S -v -k -i; switch: -0"},
	{Names: "daemonize", Operands: "command", Flags: "chdir: -c; write: -e -o -p -l; setting: -E; text: -u", Is: "allletters"},
	{Names: "start-stop-daemon", Operands: "guess...", Flags: "chdir: -d --chdir; write: -O --output", Is: "maywrap"},
	{Names: "capsh", Operands: "text...", Flags: "shell: -c; switch: --"},
	{Names: "emulate", Operands: "text...", Flags: "shell: -c"},
	{Names: "mpirun, mpiexec, srun", Operands: "command", Flags: "text: -n -np -N -c -t -p; chdir: -wdir --wdir --chdir", Is: "long"},
	{Names: "libtool", Operands: "command", Flags: "text: --mode --tag; switch: --silent --quiet"},
	{Names: "run-parts", Operands: "execute", Flags: "text: -a --arg -u --umask --regex"},

	{Names: "strace", Operands: "command", Is: "allletters",
		Flags: "write: -o --output; setting: -E --env; text: -e -p -s -u -a -b -I -O -P -S -U -X --trace --attach --string-limit; switch: --follow-forks --summary-only --seccomp-bpf"},
	{Names: "ltrace", Operands: "command", Flags: "write: -o --output; read: -F; text: -a -A -D -e -l -n -p -s -u -w -x", Is: "allletters"},
	{Names: "valgrind", Operands: "command", Flags: "?write: --log-file --xml-file --callgrind-out-file --cachegrind-out-file --massif-out-file; ?text: --xml; switch: -q -v -s --quiet"},
	{Names: "perf stat, perf record, perf trace, heaptrack, rr record, samply record, py-spy record, py-spy top, bear, dtruss, truss, ktrace", Operands: "command",
		Flags: "write: -o --output; text: -p --pid --event --call-graph; switch: -a"},
	{Names: "gdbserver", Operands: "text command"},

	{Names: "xargs, gxargs", Operands: "command", Is: "appends allletters",
		Flags: "placeholder: -I -J; ?placeholder: -i --replace; items: -a --arg-file; ?text: -e --eof -l --max-lines; " +
			"text: -n --max-args -P --max-procs -L -s --max-chars -d --delimiter -E -R -S --process-slot-var; " +
			"switch: --null --open-tty --interactive --no-run-if-empty --verbose --exit",
		Modes: []Row{{If: "-i --replace", Also: "placeholder@{}"}}},
	{Names: "parallel", Operands: "line", Is: "appends", Also: "placeholder@{}",
		Flags: "placeholder: -I; items: -a --arg-file; text: -j --jobs -P -n -N --colsep --timeout --halt --delay; write: --joblog; chdir: --wd --workdir; " +
			"switch: -0 -k -u -v -m -X --null --keep-order --bar --eta --progress --tag --pipe --line-buffer --will-cite"},
	{Names: "zargs", Operands: "command", Flags: "placeholder: -I; text: -n -P -L -s", Is: "appends itemsfirst"},
}
