package git

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Rebuildable names the folders that hold dependencies, build output or caches. A folder that has
// tracked files is not one of them, whatever its name.
var Rebuildable = []string{
	"node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".angular", ".astro",
	".turbo", ".parcel-cache", ".vite", ".docusaurus", ".expo", ".nyc_output", "storybook-static",
	".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
	".eggs", "htmlcov", "build", "dist", "target", "_build", ".build", "coverage", ".cache", ".gradle",
	"cmake-build-debug", "cmake-build-release", "CMakeFiles", ".zig-cache", "zig-out", ".dart_tool", "Pods",
	"DerivedData", ".stack-work", "dist-newstyle", ".terragrunt-cache",
}

// These are output only where git ignores them: ~/bin and a stray log can be someone's only copy.
var (
	ignoredFolders = []string{"bin", "obj", "out", "vendor", "deps", "cache", "_site", ".terraform"}
	ignoredEndings = []string{".pyc", ".pyo", ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".log",
		".egg-info", ".tsbuildinfo", ".eslintcache", ".coverage", ".DS_Store", "Thumbs.db"}
)

func isOutput(name string, folder bool, of kind) bool {
	return folder && slices.Contains(Rebuildable, name) || of == ignored && (folder && slices.Contains(ignoredFolders, name) ||
		slices.ContainsFunc(ignoredEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }))
}

// walker finds the untracked and ignored files of a tree.
type walker struct {
	*tree
	scope string
	found []*file
}

func (t *tree) others(scope string) []*file {
	w := walker{tree: t, scope: scope, found: []*file{}}
	if t.config().isTrue("core.ignorecase") && w.index.folded == nil {
		w.index.folded = map[string]string{}
		for _, e := range t.index.entries {
			w.index.folded[strings.ToLower(e.Name)] = e.Name
		}
		for dir := range t.index.folders {
			w.index.folded[strings.ToLower(dir)] = dir
		}
	}
	global := t.session.expand(t.top, cmp.Or(t.config().get("core.excludesfile"), t.session.userFile("ignore")))
	w.walk("", slices.Concat(t.rulesIn(global, ""), t.rulesIn(t.dir+"/info/exclude", "")), file{kind: untracked})
	return w.found
}

// walk looks through dir, whose files start as copies of inherited.
func (w *walker) walk(dir string, rules rules, inherited file) {
	entries, err := w.entries(dir)
	if err != nil { // which matters only to a command that reaches it
		inherited.path, inherited.folder = w.abs(dir), true
		w.found = append(w.found, &inherited)
		return
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" && e.Type().IsRegular() }) {
		rules = slices.Concat(rules, w.rulesIn(w.abs(dir)+"/.gitignore", dir))
	}
	for _, entry := range entries {
		name, isFolder := strings.TrimPrefix(dir+"/"+entry.Name(), "/"), entry.IsDir()
		if entry.Name() == ".git" || !within(name, w.scope) && !within(w.scope, name) {
			continue
		}
		known := name
		if w.index.folded != nil {
			known = cmp.Or(w.index.folded[strings.ToLower(name)], name)
		}
		indexed := w.index.lookup(known)
		if indexed != nil && (!isFolder || indexed.Mode == modeSubmodule) {
			continue
		}
		f, hasTracked := inherited, w.index.hasFolder(known)
		if excluded, _ := rules.match(name, isFolder); excluded {
			f.kind = ignored
		}
		f.path, f.inTheWay = w.abs(name), f.inTheWay || indexed != nil || hasTracked && !isFolder
		if isFolder && hasTracked {
			w.walk(name, rules, f)
			continue
		}
		f.output = f.output || isOutput(entry.Name(), isFolder, f.kind)
		f.repo = isFolder && w.gitFolder(f.path+"/.git") != ""
		switch f.folder = f.repo || isFolder && f.kind == ignored && within(name, w.scope); {
		case isFolder && !f.folder:
			f.inNew = true
			w.walk(name, rules, f)
		case (isFolder || storable(entry.Type())) && w.spend(fileCost):
			w.found = append(w.found, &f)
		}
	}
}

// entries lists dir, or above the scope only what leads to it.
func (w *walker) entries(dir string) (entries []fs.DirEntry, err error) {
	if within(dir, w.scope) {
		return w.tryList(w.abs(dir))
	}
	next, _, _ := strings.Cut(strings.TrimPrefix(w.scope[len(dir):], "/"), "/")
	for _, name := range slices.Compact([]string{".gitignore", next}) {
		if info, err := w.disk.Lstat(w.abs(path.Join(dir, name))); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		} else if !absent(err) {
			return nil, err
		}
	}
	return entries, nil
}

// storable reports whether a file has contents, as a socket or pipe does not.
func storable(mode fs.FileMode) bool { return mode.IsRegular() || mode.Type() == fs.ModeSymlink }
