package program

const uvFlags = "chdir: --directory; read: --env-file --with-requirements; module: -m --module; " +
	"text: --with --with-editable --from -p --python --group --only-group --no-group --extra --no-extra --package --project --index --default-index " +
	"-i --index-url --extra-index-url -f --find-links -w -P --upgrade-package --resolution --prerelease --exclude-newer --link-mode -C --color; " +
	"switch: --all-extras --all-groups --all-packages --dev --no-dev --only-dev --no-default-groups --no-editable --exact --no-env-file --isolated --active " +
	"--no-sync --locked --frozen -s --script --no-project --no-index -U --upgrade --reinstall --refresh -n --no-cache -q --quiet -v --verbose --offline " +
	"--no-progress --no-config --no-sources --no-build"

const npxFlags = "text: -p --package -w --workspace --registry --cache --prefix --loglevel; shell: -c --call; " +
	"switch: -y --yes --no --no-install -q --quiet --silent --offline --prefer-offline --prefer-online --ignore-existing --workspaces --bun"

// launcherRows are programs that find, schedule or repeat a command: package runners, version managers, watchers and terminals.
var launcherRows = []Row{
	{Names: "npm", Operands: "guess...", Flags: "text: -w --workspace"},
	{Names: "yarn, pnpm", Operands: "guess...", Flags: "chdir: --cwd -C --dir; text: -F --filter", Is: "maywrap"}, // they run installed programs by name
	{Names: "yarn add, yarn remove, yarn unlink, pnpm add, pnpm install, pnpm i, pnpm rm, pnpm remove, pnpm unlink", Operands: "guess..."},
	{Names: "uv", Operands: "guess...", Flags: "chdir: --directory; text: --project"},
	{Names: "poetry", Operands: "guess...", Flags: "chdir: -C --directory; text: -P --project"},

	{Names: "uv run, uv tool run, uvx", Operands: "command", Flags: uvFlags},
	{Names: "uv run -", Operands: "argument...", Language: Python, Is: "interpreter ordered"},
	{Names: "poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, pixi exec, pipx run, bundle exec, rbenv exec, pyenv exec, asdf exec, jenv exec, " +
		"goenv exec, nodenv exec, plenv exec, carton exec, fnm exec, volta run, opam exec, cabal exec, stack exec, composer exec, devbox run, op run, doppler run, " +
		"railway run, foreman run, honcho run, teller run, bws run, summon, mix cmd", Operands: "command", Flags: "text: --spec --using; read: --env-file"},
	{Names: "nvm exec, n exec, direnv exec", Operands: "text command", Is: "maywrap"},
	{Names: "mise exec, mise x, aws-vault exec, infisical run, chamber exec, flox activate, guix shell, distrobox enter, gum spin, nx exec, onchange, reflex, " +
		"wait-for-it, wait-for-it.sh, gnome-terminal", Operands: "guess...", Flags: "command: --; shell: --command", Is: "maywrap"},
	{Names: "conda run, mamba run, micromamba run", Operands: "command", Flags: "text: -n --name -p --prefix; chdir: --cwd; switch: --no-capture-output --live-stream"},
	{Names: "npx, pnpx, bunx, yarn exec, yarn dlx", Operands: "command", Flags: npxFlags},
	{Names: "npm exec, npm x", Operands: "command", Flags: npxFlags, Is: "ownsdashes"},
	{Names: "pnpm exec, pnpm dlx", Operands: "command", Flags: "text: --package -F --filter; chdir: -C --dir; switch: -r --recursive --parallel -s --silent",
		Modes: []Row{{If: "-c --shell-mode", Operands: "line"}}},
	{Names: "npm explore", Operands: "text line"},
	{Names: "cross-env-shell, lerna exec, pueue add, tsp", Operands: "line", Flags: "text: --scope --ignore -L -N -D"},
	{Names: "dotenv, dotenv run, dotenvx run, env-cmd", Operands: "command", Flags: "credential: -e -f --file --env-file; text: -v"},
	{Names: "dotenv list, dotenv get, dotenvx get", Operands: "text...", Also: "read@.env"},
	{Names: "nix-shell", Operands: "text...", Flags: "shell: --run --command"},
	{Names: "nix develop, nix shell", Operands: "text...", Flags: "command: -c --command"},
	{Names: "just", Operands: "guess...", Flags: "command: -c --command; chdir: -d --working-directory; read: -f --justfile; shell: --chooser", Is: "standalone maywrap"},

	{Names: "watchexec", Operands: "line",
		Flags: "chdir: --workdir; stat: -w --watch -W; setting: -E --env; text: -e --exts -f --filter -i --ignore -s --signal -d --debounce -o --on-busy-update --shell; " +
			"?text: -c --clear; switch: -r --restart -p --postpone -q --quiet -n -N"},
	{Names: "entr", Operands: "command", Is: "allletters", Modes: []Row{{If: "-s", Operands: "line"}}},
	{Names: "nodemon", Operands: "guess...", Flags: "shell: -x --exec; chdir: --cwd; text: -e --ext"},
	{Names: "chokidar, watchmedo, asciinema rec", Operands: "guess...", Flags: "shell: -c --command"},
	{Names: "hyperfine", Operands: "shell...", Is: "standalone",
		Flags: "shell: -p --prepare -s --setup -c --cleanup -C --conclude --reference; text: -w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell " +
			"-u --time-unit -D --style; text,text: -L --parameter-list; text,text,text: -P --parameter-scan; read: --input; " +
			"write: --export-json --export-csv --export-markdown --export-asciidoc --export-orgmode"},
	{Names: "concurrently, conc, pee, mispipe", Operands: "shell...", Is: "standalone",
		Flags: "shell: --teardown; text: -n --names -c --prefix-colors -p --prefix -s --success -m --max-processes"},
	{Names: "at, batch", Operands: "text...", Flags: "script: -f", Language: Bash, Is: "interpreter stdin"},

	{Names: "tmux", Operands: "guess...", Flags: "shell: -c; read: -f; text: -L -S -T"},
	{Names: "tmux new, tmux new-session, tmux new-window, tmux neww, tmux split-window, tmux splitw, tmux respawn-pane, tmux respawnp, tmux respawn-window, " +
		"tmux respawnw, tmux run-shell, tmux run, tmux send-keys, tmux send, tmux pipe-pane, tmux pipep, tmux display-popup, tmux popup",
		Operands: "line", Is: "standalone", Flags: "text: -s -t -n -x -y -e; chdir: -c"},
	{Names: "tmux if-shell, tmux if", Operands: "shell text...", Flags: "text: -t"},
	{Names: "tmux load-buffer, tmux loadb, tmux source-file, tmux source", Operands: "read...", Flags: "text: -b -t"},
	{Names: "tmux save-buffer, tmux saveb", Operands: "write", Flags: "text: -b"},
	{Names: "screen", Operands: "command", Flags: "text: -S -t -p -T -h -e; read: -c; write: -Logfile; switch: -d -D -m -L -X -U -A", Is: "standalone"},
	{Names: "screen stuff", Operands: "shell"},
	{Names: "screen exec", Operands: "command", Is: "standalone"},
	{Names: "dtach, abduco", Operands: "text command", Flags: "text: -e; switch: -A -c -n -N -z -E", Is: "standalone"},
	{Names: "xterm, konsole, alacritty, xfce4-terminal, x-terminal-emulator", Operands: "guess...", Flags: "line: -e -x --command", Is: "long standalone"},
	{Names: "ttyd, gotty", Operands: "command", Flags: "login: -c --credential; text: -p --port", Is: "standalone"},
}
