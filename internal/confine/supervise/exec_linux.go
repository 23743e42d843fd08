package supervise

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// exec is the one change that only the kernel can make, so another thread can swap its arguments.
// Whatever starts is as confined as its parent.
func (r *request) exec() error {
	name, err := r.Path(r.Args[1])
	if err != nil {
		return err
	} else if name == "" && r.Args[4]&unix.AT_EMPTY_PATH != 0 {
		name = r.Descriptor(r.number(0))
	}
	f, err := r.Resolve(r.number(0), name, true)
	switch {
	case errors.Is(err, trap.ErrNameless):
		f = trap.File{Named: "/memory", Real: "/memory"}
	case err != nil:
		return err
	case !f.Exists():
		return unix.ENOENT
	case !f.Is(unix.S_IFREG) || f.Stat.Mode&0o111 == 0:
		return unix.EACCES
	case !r.floor.Readable(f.Real) && !r.hidden.Load().Has(f.Real):
		return r.refuse(fmt.Errorf("elfhost run cannot start %s, which is new in a folder that also holds credentials. Put it in the workspace, or in a temp folder", f.Real))
	}
	if info, err := os.Stat(f.Real); err != nil || !slices.ContainsFunc(r.Unjudged, func(own os.FileInfo) bool { return os.SameFile(own, info) }) {
		if err := r.judgeStart(&f); err != nil {
			return err
		}
	}
	r.owners.Starting(r.Thread)
	return r.leave()
}

func (r *request) judgeStart(f *trap.File) error {
	argv, err := r.Strings(r.Args[2])
	if err != nil {
		return err
	}
	env, err := r.Strings(r.Args[3])
	if err != nil {
		return err
	}
	r.add(f, sdk.Access{Op: sdk.Execute})
	files := r.owners.Installed(f.Real, f.Named)
	// The steps that git takes by running git were judged with the command that they belong to.
	if files == nil || files != r.files || files.Name != "git" {
		start := sdk.Start{Argv: append([]string{f.Named}, argv[min(1, len(argv)):]...), Env: r.owners.Changed(env), Trusted: files != nil && files.Listed}
		output, _ := os.Readlink(r.Descriptor(1))
		ours, _ := os.Readlink(ownPath(1))
		start.Piped = output != ours && (strings.HasPrefix(output, "pipe:") || strings.HasPrefix(output, "socket:") || output == os.DevNull)
		if start.Cwd, err = os.Readlink(r.Descriptor(unix.AT_FDCWD)); err != nil {
			return err
		}
		r.act.Starts = []sdk.Start{start}
	}
	return r.judge()
}
