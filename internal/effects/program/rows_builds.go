package program

// buildRows are compilers, bundlers, site generators and test runners: what matters is the folder that they fill or empty.
// A flag such as --out-dir needs no row unless the folder is emptied.
var buildRows = []Row{
	{Names: "make, gmake, ninja", Operands: "guess...",
		Flags: "chdir: -C --directory; read: -f --file --makefile; action: --eval -E; ?text: -j -l -O; text: -o -W -I --include-dir; switch: -s -k -B -e -n -i -r -R -w"},
	{Names: "gcc, g++, cc, c++, clang, clang++, gfortran, rustc, as, ld", Operands: "guess...",
		Flags: "write: -o -MF; results: --out-dir; shell: -wrapper; text: -I -L -l -D -U -isystem -x -MT; ?text: -W -f -m -O -std; switch: -MD -MMD"},
	{Names: "javac, javadoc, kotlinc, scalac", Operands: "guess...", Flags: "results: -d -s -h", Is: "long"},
	{Names: "java", Operands: "guess...", Flags: "execute: -jar", Is: "long maywrap"},
	{Names: "go", Operands: "guess...", Is: "long shared",
		Flags: "chdir: -C; write: -o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace; results: -outputdir; shell: -exec -toolexec; " +
			"text: -run -bench -skip -ldflags -gcflags -tags"},
	{Names: "go mod vendor", Flags: "unpack: -o", Operands: "guess...", Is: "clears"},
	{Names: "cargo", Operands: "guess...", Flags: "?text: +; chdir: -C", Is: "maywrap"},
	{Names: "cargo rm, cargo remove, cargo add, cargo run, cargo r, cargo test, cargo t, cargo bench", Operands: "guess..."}, // what follows is not a command
	{Names: "cargo clean", Operands: "guess...", Flags: "clear: --target-dir; text: --target; dry: -n --dry-run"},
	{Names: "cargo install", Operands: "guess...", Flags: "unpack: --root"},
	{Names: "cargo watch", Operands: "command", Flags: "shell: -s --shell; text: -x --exec -w --watch -i --ignore -d; chdir: -C --workdir; switch: -c -q", Is: "standalone"},
	{Names: "cmake", Operands: "guess...", Flags: "text: -D -G; mkdir: -B; switch: -E"},
	{Names: "cmake rm, cmake remove, cmake remove_directory", Operands: "delete...", Is: "recursive"}, // these follow -E
	{Names: "cmake copy, cmake copy_if_different", Operands: "source... target"},
	{Names: "cmake copy_directory, cmake copy_directory_if_different", Operands: "source... target", Is: "recursive merges"},
	{Names: "cmake rename", Operands: "source target", Is: "moves recursive merges"},
	{Names: "cmake create_symlink", Operands: "source target", Is: "symlinks merges"},
	{Names: "cmake touch", Operands: "write..."},
	{Names: "cmake env, cmake time", Operands: "command"},
	{Names: "cmake chdir", Operands: "chdir command"},
	{Names: "configure, meson", Operands: "guess...", Is: "noguess"}, // their flags say where things will be installed
	{Names: "meson setup", Operands: "mkdir guess", Flags: "clears: --wipe; text: -D --prefix --buildtype --libdir --backend", Is: "noguess"},
	{Names: "bazel, bazelisk, buck, buck2", Operands: "text...", Flags: "read: --bazelrc"}, // a label such as //dev/... is no path
	{Names: "bazel run, bazelisk run, buck run, buck2 run", Operands: "text guess...", Flags: "shell: --run_under"},
	{Names: "dotnet clean", Operands: "guess...", Flags: "prune: -o --output"},
	{Names: "flatpak-builder", Operands: "unpack guess...", Flags: "clears: --force-clean; switch: --user --install"},

	{Names: "venv, virtualenv", Operands: "mkdir...",
		Flags: "text: -p --python --prompt; clears: --clear; switch: --system-site-packages --symlinks --copies --upgrade --without-pip --upgrade-deps"},
	{Names: "uv venv", Operands: "mkdir...", Default: ".venv", Flags: "text: -p --python --prompt; chdir: --directory; clears: -c --clear; switch: --seed -q --no-project"},
	{Names: "conda create, mamba create, micromamba create, conda env create", Operands: "guess...", Flags: "mkdir: -p --prefix; clears: --force; text: -n --name -c --channel"},
	{Names: "conda env remove, mamba env remove, micromamba env remove", Operands: "guess...", Flags: "clear: -p --prefix; text: -n --name; dry: -d --dry-run"},
	{Names: "conda remove, conda uninstall, mamba remove, micromamba remove", Operands: "text...", Flags: "guess: -p --prefix; text: -n --name; dry: -d --dry-run",
		Modes: []Row{{If: "--all", Flags: "clear: -p --prefix"}}},
	{Names: "uv build, poetry build", Operands: "guess...", Flags: "unpack: -o --out-dir --output; clears: --clear --clean"},
	{Names: "pyinstaller", Operands: "guess...", Flags: "results: --distpath --workpath --specpath"},
	{Names: "pytest, py.test", Operands: "guess...",
		Flags: "text: -k -m -p -W -o --override-ini --deselect; clear: --basetemp; write: --junitxml --junit-xml --log-file --html --report-log; " +
			"unpack: --alluredir; clears: --clean-alluredir"},
	{Names: "sphinx-build, sphinx-autobuild", Operands: "guess unpack guess...",
		Flags: "text: -b --builder -D --define -A -t -j --jobs; unpack: -d --doctree-dir; write: -w --warning-file; guess: -c; switch: -a -E -n -q -Q -v -W -T --keep-going",
		Modes: []Row{{If: "-M", Operands: "text guess unpack guess..."}}},
	{Names: "sphinx-build clean", Operands: "guess clear"},
	{Names: "mkdocs build, mkdocs gh-deploy", Operands: "guess...", Flags: "unpack: -d --site-dir; keeps: --dirty", Is: "clears"},
	{Names: "pelican", Operands: "guess...", Flags: "unpack: -o --output; clears: -d --delete-output-directory"},

	{Names: "vite", Operands: "guess...", Flags: "text: --base; unpack: --outDir; clears: --emptyOutDir --empty-out-dir"},
	{Names: "webpack, webpack-cli, rspack", Operands: "guess...", Flags: "unpack: -o --output-path; clears: --output-clean --clean; text: --output-public-path"},
	{Names: "tsup, babel, swc, rollup, rolldown", Operands: "guess...",
		Flags: "unpack: -d --out-dir --outDir --dir; write: -o --out-file --file; clears: --clean --delete-dir-on-start --cleanDir; shell: --onSuccess"},
	{Names: "tsdown", Operands: "guess...", Flags: "unpack: -d --out-dir --outDir; keeps: --no-clean; shell: --on-success --onSuccess", Is: "clears"},
	{Names: "ng", Operands: "guess...", Flags: "text: --base-href --deploy-url; unpack: --output-path; keeps: --no-delete-output-path", Is: "clears"},
	{Names: "astro build, docusaurus build, vitepress build, storybook build, build-storybook, vue-cli-service build, expo export, next export, typedoc", Operands: "guess...",
		Flags: "unpack: -o --out --outDir --outdir --out-dir --output-dir --dest; text: --base; keeps: --no-clean", Is: "clears"},
	{Names: "create-vite, create-vue", Operands: "mkdir", Flags: "clears: --overwrite --force; text: -t --template"},
	{Names: "hugo", Operands: "guess...", Flags: "unpack: -d --destination; clears: --cleanDestinationDir; text: -b --baseURL"},
	{Names: "jekyll, mdbook, trunk build", Operands: "guess...", Flags: "unpack: -d --destination --dest-dir --dist; text: --baseurl --public-url", Is: "clears"},
	{Names: "zola", Operands: "guess...", Flags: "unpack: -o --output-dir; clears: -f --force"},
	{Names: "jest, mocha", Operands: "guess...", Flags: "text: -t -g; unpack: --coverageDirectory --cacheDirectory; clears: --clearCache; switch: --coverage --cache"},
	{Names: "vitest", Operands: "guess...", Flags: "text: -t; clear: --coverage.reportsDirectory; switch: --coverage"},
	{Names: "playwright", Operands: "guess...", Flags: "text: -g"},
	{Names: "playwright test", Operands: "guess...", Flags: "text: -g; clear: --output"},
	{Names: "nyc, c8", Operands: "command", Flags: "clear: --temp-dir --temp-directory; unpack: --report-dir --reports-dir -o; text: -r --reporter -x -n; switch: --all", Is: "standalone"},
	{Names: "allure generate", Operands: "guess...", Flags: "unpack: -o --output --report-dir; clears: -c --clean"},
}
