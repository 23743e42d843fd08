package supervise

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/owner"
	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// remembered is how many of its own files, and of its sockets, a tree is known to have made.
	remembered = 8192
	// patience is how often a call that waits is checked for having been given up.
	patience = 100 * time.Millisecond
)

// Supervisor answers for one process tree.
type Supervisor struct {
	// Folders holds the real paths of the home, workspace and temp folders.
	Folders sdk.Effects
	Judge   Judge
	// Witness, if set, is told of every act and how it ended, plain reads included.
	Witness func(*Act, error)
	// Resolver, if set, gets the tree's DNS queries.
	Resolver netip.AddrPort
	// Sockets serves the tree's connections to some real paths, in place of what listens there. With nil they go there unjudged.
	Sockets map[string]func(net.Conn)
	// Unjudged are programs that may always start.
	Unjudged []os.FileInfo

	hidden   atomic.Pointer[floor.Hidden]
	floor    *floor.Floor
	owners   *owner.Registry
	handlers map[uint32]func(*request) error
	older    map[uint32]older
	// made holds the files that the tree made, and served its sockets and pipes, which files must not crowd out.
	made, served *lru.Cache[any, struct{}]
	told         *lru.Cache[string, struct{}]
	// slow counts the calls that have waited for longer than patience.
	slow atomic.Int32
	// names is held while a name is added, moved or removed, so that what was looked at stays as it is.
	names sync.Mutex
	// walks holds, for a few threads, the descriptor of a folder in which the kernel allows every read.
	walks [16]walk
}

type walk struct {
	thread trap.Thread
	dir    uint64
}

// Hide sets the paths whose reading is judged. The kernel only knows of the first set.
func (s *Supervisor) Hide(hidden *floor.Hidden) { s.hidden.Store(hidden) }

// request is one trapped call on its way to an answer.
type request struct {
	*Supervisor
	*trap.Call
	act      Act
	answered bool
	// files are the caller's own, once identified is set.
	files      *owner.Files
	identified bool
}

// handle answers the reads that are the kernel's business, and leaves each other call to a goroutine, since it may wait.
func (s *Supervisor) handle(c *trap.Call) {
	s.owners.Notice(c.Thread)
	if old, ok := s.older[c.Number]; ok {
		c.Number, c.Args = old.as, old.args(c.Args)
	}
	if c.Number == unix.SYS_OPENAT && !writes(int(c.Args[2])) && s.Witness == nil && s.kernelReads(c) {
		c.Continue()
		return
	}
	go func() {
		r := request{Supervisor: s, Call: c}
		if err := s.handlers[c.Number](&r); !r.answered {
			r.witness(err)
			c.Return(err)
		}
	}()
}

// leave has the kernel carry the call out.
func (r *request) leave() error {
	r.witness(nil)
	r.answered = true
	r.Continue()
	return nil
}

func (r *request) witness(err error) {
	if r.Witness != nil && len(r.act.Accesses)+len(r.act.Hosts) > 0 {
		r.name()
		r.Witness(&r.act, err)
	}
}

func (r *request) name() {
	if r.act.Program == "" {
		argv := r.List("cmdline")
		r.act.Program, _ = os.Readlink(r.Proc("exe"))
		r.act.Process = strings.Join(argv[:min(len(argv), 2)], " ")
		if len(r.act.Process) > 200 { // Half a secret would not be masked.
			r.act.Process = plain.Shorten(argv[0], 200)
		}
	}
}

// number returns an argument that is an int.
func (r *request) number(i int) int { return int(int32(r.Args[i])) }

// resolve follows the path in argument i+1 from the folder in argument i.
func (r *request) resolve(i int, follow bool) (trap.File, error) {
	name, err := r.Path(r.Args[i+1])
	if err != nil {
		return trap.File{}, err
	}
	return r.Resolve(r.number(i), name, follow)
}

// identity tells a file from any other, a later one with its number included.
func identity(f *trap.File) any {
	return [...]uint64{uint64(f.Stat.Dev_major)<<32 | uint64(f.Stat.Dev_minor), f.Stat.Ino, uint64(f.Stat.Btime.Sec), uint64(f.Stat.Btime.Nsec)}
}

func (s *Supervisor) cacheFor(f *trap.File) *lru.Cache[any, struct{}] {
	if f.Is(unix.S_IFSOCK) || f.Is(unix.S_IFIFO) {
		return s.served
	}
	return s.made
}

// remember notes that the tree made the file with a name in a folder, or with no name, the descriptor's.
func (s *Supervisor) remember(fd int, name string) {
	if f := new(trap.File); f.Look(fd, name) == nil {
		s.cacheFor(f).Add(identity(f), struct{}{})
	}
}

func (s *Supervisor) isMade(f *trap.File) bool {
	_, made := s.cacheFor(f).Get(identity(f))
	return made
}

// isOutsider reports whether a file is a socket or pipe that the tree did not make.
func (s *Supervisor) isOutsider(f *trap.File) bool { return s.cacheFor(f) == s.served && !s.isMade(f) }

// add puts an access to a file into the act.
func (r *request) add(f *trap.File, a sdk.Access) {
	hidden := r.hidden.Load()
	a.Path, a.Resolved, a.Dir, a.New = f.Named, f.Real, a.Dir || f.Is(unix.S_IFDIR), a.Changes() && r.isMade(f)
	if !r.identified {
		r.files, r.identified = r.owners.Of(r.Thread), true
	}
	if r.files.Has(&r.Folders, a.Op, hidden.Names(f.Real)) {
		a.Purpose = sdk.OwnFile
	}
	r.act.Accesses = append(r.act.Accesses, a)
	// Whoever may move a file, link it or open it to write can also get at what it holds.
	if a.Changes() && a.Op != sdk.Connect && f.Is(unix.S_IFREG) && !a.New && a.Purpose == "" && hidden.Has(f.Real) {
		r.add(f, sdk.Access{Op: sdk.Read})
	}
}

// whenGivenUp calls abort if the caller dies, or is told to give up, before stop is called.
func (r *request) whenGivenUp(abort func()) (stop func()) {
	var mu sync.Mutex
	var timer *time.Timer
	var counted int32
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(patience, func() {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case timer == nil:
		case r.Waiting() && !r.Interrupted():
			r.slow.Add(1 - counted)
			counted = 1
			timer.Reset(patience)
		default:
			abort()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
		r.slow.Add(-counted)
	}
}

// judge returns nil if the act may go ahead.
func (r *request) judge() error {
	if r.name(); r.act.Program == "" || !r.Waiting() {
		return unix.ESRCH
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer r.whenGivenUp(cancel)()
	err := r.Judge(ctx, &r.act)
	if err != nil && ctx.Err() != nil {
		return unix.EINTR
	}
	return r.refuse(err)
}

// refuse gives the reason on the caller's standard error, where whoever ran it will look, and returns the error for the call.
func (r *request) refuse(reason error) error {
	if reason == nil {
		return nil
	}
	line := plain.Line(reason.Error()) + "\n"
	if again, _ := r.told.ContainsOrAdd(fmt.Sprint(r.Thread, line), struct{}{}); !again {
		if fd, err := r.Borrow(2); err == nil {
			ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
			if _, _ = unix.Poll(ready, 0); ready[0].Revents == unix.POLLOUT {
				_, _ = unix.Write(fd, []byte(line))
			}
			_ = unix.Close(fd)
		}
	}
	return unix.EACCES
}
