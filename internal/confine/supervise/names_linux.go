package supervise

import (
	"path"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// entry is a name in an open folder.
type entry struct {
	dir  int
	name string
}

// entry resolves the name that a call adds, moves or removes: the path in argument i+1, from the folder in argument i.
func (r *request) entry(i int) (trap.File, error) {
	name, err := r.Path(r.Args[i+1])
	if err != nil {
		return trap.File{}, err
	}
	return r.Entry(r.number(i), name)
}

// change judges the act, and then runs do on the files' entries, if they are still of the type that was judged.
func (r *request) change(do func(at []entry) error, files ...*trap.File) error {
	if err := r.judge(); err != nil {
		return err
	}
	r.names.Lock()
	defer r.names.Unlock()
	var at []entry
	for _, f := range files {
		dir, err := trap.OpenExact(path.Dir(f.Real), unix.O_PATH|unix.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(dir) }()
		name := path.Base(f.Real)
		if f.Slash { // The kernel then insists on a folder, as "mv file missing/" relies on.
			name += "/"
		}
		at = append(at, entry{dir, name})
		if now := new(trap.File); f.Exists() && now.Look(dir, path.Base(f.Real)) == nil && !now.Is(f.Stat.Mode&unix.S_IFMT) {
			return unix.EBUSY
		}
	}
	return do(at)
}

// create adds a name, where argument i and the next say.
func (r *request) create(i int, access sdk.Access, do func(f *trap.File, at entry) error) error {
	f, err := r.entry(i)
	if err != nil {
		return err
	} else if f.Exists() {
		return unix.EEXIST
	}
	access.Op = sdk.Write
	r.add(&f, access)
	return r.change(func(at []entry) error {
		err := do(&f, at[0])
		if err == nil {
			r.remember(at[0].dir, at[0].name)
		}
		return err
	}, &f)
}

func (r *request) mkdir() error {
	return r.create(0, sdk.Access{Dir: true}, func(f *trap.File, at entry) error {
		mode := uint32(r.Args[2]) & 0o1777 &^ r.Umask()
		if !r.floor.Readable(path.Dir(f.Real)) && !r.hidden.Load().Near(f.Real) && r.floor.UseSpare(at.dir, at.name, mode) {
			return nil
		}
		return unix.Mkdirat(at.dir, at.name, mode)
	})
}

func (r *request) mknod() error {
	mode := uint32(r.Args[2])
	if kind := mode & unix.S_IFMT; kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return unix.EPERM
	}
	return r.create(0, sdk.Access{}, func(_ *trap.File, at entry) error { return unix.Mknodat(at.dir, at.name, mode&^r.Umask(), 0) })
}

// symlink is recursive, since a link can stand for a whole folder.
func (r *request) symlink() error {
	target, err := r.Path(r.Args[0])
	if err != nil {
		return err
	}
	return r.create(1, sdk.Access{Recursive: true}, func(_ *trap.File, at entry) error { return unix.Symlinkat(target, at.dir, at.name) })
}

func isTree(f *trap.File) bool { return f.Is(unix.S_IFDIR) || f.Is(unix.S_IFLNK) }

// link counts as a change to the file, which can then be written under its new name.
func (r *request) link() error {
	from, err := r.resolve(0, r.Args[4]&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil {
		return err
	} else if !from.Exists() {
		return unix.ENOENT
	}
	to, err := r.entry(2)
	if err != nil {
		return err
	} else if to.Exists() {
		return unix.EEXIST
	}
	from.Slash = false // It would have the kernel follow a link that has since taken the name.
	switch {
	case r.Witness != nil: // which is told what happens, and not what could follow
		r.add(&from, sdk.Access{Op: sdk.Read})
	case r.isOutsider(&from):
		r.add(&from, sdk.Access{Op: sdk.Connect})
	default:
		r.add(&from, sdk.Access{Op: sdk.Write})
	}
	r.add(&to, sdk.Access{Op: sdk.Write, Recursive: isTree(&from)})
	return r.change(func(at []entry) error { return unix.Linkat(at[0].dir, at[0].name, at[1].dir, at[1].name, 0) }, &from, &to)
}

func (r *request) unlink() error {
	f, err := r.entry(0)
	switch {
	case err != nil:
		return err
	case !f.Exists():
		return unix.ENOENT
	case f.Dots != "": // The kernel refuses these in any folder, and knows with which error.
		return unix.Unlinkat(unix.AT_FDCWD, "/"+f.Dots, r.number(2))
	}
	r.add(&f, sdk.Access{Op: sdk.Delete})
	return r.change(func(at []entry) error { return unix.Unlinkat(at[0].dir, at[0].name, r.number(2)) }, &f)
}

func (r *request) rename() error {
	from, err := r.entry(0)
	if err != nil {
		return err
	}
	to, err := r.entry(2)
	flags := uint(r.number(4))
	switch {
	case !from.Exists():
		return unix.ENOENT
	case err != nil:
		return err
	case from.Dots == "" && flags&unix.RENAME_NOREPLACE != 0 && to.Exists():
		return unix.EEXIST
	case from.Dots != "" || to.Dots != "":
		return unix.EBUSY
	case flags&unix.RENAME_EXCHANGE != 0 && !to.Exists():
		return unix.ENOENT
	case flags&unix.RENAME_EXCHANGE != 0:
		r.move(&to, &from)
	}
	r.move(&from, &to)
	return r.change(func(at []entry) error { return unix.Renameat2(at[0].dir, at[0].name, at[1].dir, at[1].name, flags) }, &from, &to)
}

func (r *request) move(from, to *trap.File) {
	if r.isOutsider(from) { // Rules know a service by its socket's name.
		r.add(from, sdk.Access{Op: sdk.Connect})
	}
	r.add(from, sdk.Access{Op: sdk.Delete, Recursive: from.Is(unix.S_IFDIR)})
	r.add(to, sdk.Access{Op: sdk.Write, Dir: from.Is(unix.S_IFDIR), Recursive: isTree(from), Replaces: to.Exists()})
	if to.Exists() && r.isMade(from) && !r.isMade(to) {
		r.made.Remove(identity(from)) // It is now the user's file, in a new version.
	}
}
