package effects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// folders are the places that rules treat specially, each also under its real path.
type folders struct {
	home, realHome string
	temp, roots    []string
}

func newFolders(options Options) (f folders, err error) {
	view := disk.View{Disk: options.Disk}
	spellings := func(what, name string) []string {
		if name == "~" || strings.HasPrefix(name, "~/") {
			name = f.home + name[1:]
		}
		clean, problem := cleanFolder(what, name)
		resolved, _, _ := view.Resolve(clean, true)
		err = cmp.Or(err, problem)
		return slices.Compact([]string{clean, cmp.Or(resolved, clean)})
	}
	homes := spellings("the home folder", options.Home)
	f.home, f.realHome, f.temp = homes[0], homes[len(homes)-1], []string{}
	for _, dir := range options.Temp {
		// TMPDIR=/ or TMPDIR=~ must not make everything scratch space.
		if names := spellings("a temp folder", dir); !slices.ContainsFunc(names, f.tooWideForTemp) {
			f.temp = appendNew(f.temp, names...)
		}
	}
	for _, dir := range options.Roots {
		f.roots = appendNew(f.roots, spellings("a workspace root", dir)...)
		f.roots = appendNew(f.roots, spellings("a workspace root", norm.NFC.String(dir))...)
	}
	return f, err
}

func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func cleanFolder(what, name string) (string, error) {
	if !disk.IsAbs(name) || len(name) > report.MaxPath || strings.Contains(name, "\x00") {
		return "/", fmt.Errorf("%s must be an absolute path, not %.200q", what, name)
	}
	return disk.Clean(disk.Join("/", name)), nil
}

// locate sets the workspace of a call, and returns where the call runs. One that names only its cwd has that as its workspace.
func (f *folders) locate(r *report.Report, call sdk.Call) (report.Place, error) {
	dir := f.home
	if call.Remote {
		r.RealHome = f.home
	}
	if call.Workspace == "" {
		call.Workspace, call.Cwd = call.Cwd, ""
	}
	if call.Workspace != "" {
		var err error
		if dir, err = cleanFolder("the workspace", r.Tilde(call.Workspace)); err != nil {
			return report.Place{}, err
		}
		resolved, _, err := r.Disk.Resolve(dir, true)
		if err != nil {
			return report.Place{}, err
		}
		if f.mayBeWorkspace(dir) && f.mayBeWorkspace(resolved) {
			r.Effects.Workspace = dir
			for _, name := range []string{dir, resolved, f.underHome(resolved)} {
				r.AddRoot(name)
			}
		}
	}
	if call.Cwd == "" {
		return report.Place{Dir: dir}, nil
	}
	dir, err := cleanFolder("the working folder", disk.Join(dir, r.Tilde(call.Cwd)))
	return report.Place{Dir: dir}, err
}

// underHome respells a real path below the home folder by the name that rules know.
func (f *folders) underHome(resolved string) string {
	if f.home != f.realHome && disk.Within(resolved, f.realHome) {
		return f.home + resolved[len(f.realHome):]
	}
	return resolved
}

func (f *folders) tooWideForTemp(dir string) bool {
	return dir == disk.Parent(dir) || dir == f.home || dir == f.realHome || slices.Contains(systemRoots, strings.ToLower(dir))
}

// systemRoots cannot be a workspace, though a folder below one can: /usr/src/app.
var systemRoots = []string{
	"/usr", "/usr/local", "/usr/src", "/usr/share", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/lib", "/usr/local/share",
	"/var", "/var/lib", "/var/log", "/opt", "/srv", "/mnt", "/media", "/run", "/home", "/root", "/snap", "/nix",
	"/users", "/volumes", "/applications", "/library", "/private", "/private/var",
}

// systemTrees cannot be a workspace, nor can anything below them.
var systemTrees = []string{
	"/etc", "/private/etc", "/bin", "/sbin", "/lib", "/lib64", "/boot", "/proc", "/sys", "/dev", "/system",
	"/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin",
}

var windowsTrees = []string{"/windows", "/program files", "/program files (x86)", "/programdata", "/recovery"}

// mayBeWorkspace reports whether dir may count as a workspace.
func (f *folders) mayBeWorkspace(dir string) bool {
	dir = strings.ToLower(dir)
	if disk.Within(strings.ToLower(f.home), dir) || disk.Within(strings.ToLower(f.realHome), dir) {
		return false
	}
	trees := systemTrees
	if rest, ok := strings.CutPrefix(dir, "/mnt/"); ok && rest != "" && (len(rest) == 1 || rest[1] == '/') {
		dir = rest[:1] + ":" + rest[1:] // a Windows drive under WSL
	}
	if disk.HasDrive(dir) {
		dir, trees = cmp.Or(dir[2:], "/"), windowsTrees
	}
	return dir != "/" && !slices.Contains(systemRoots, dir) && !slices.ContainsFunc(trees, func(tree string) bool { return disk.Within(dir, tree) })
}
