package supervise

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// A local socket can lead to a service that starts programs outside. Landlock does not govern that
// on most kernels, so the supervisor connects every socket itself, to the address that it read.

// address is a struct sockaddr.
type address []byte

func (a address) family() uint16 { return binary.NativeEndian.Uint16(a) }

// local returns a local socket's path, or its abstract name after a zero byte, or else "".
func (a address) local() string {
	if name := string(a[2:]); a.family() != unix.AF_UNIX || name == "" {
		return ""
	} else if name[0] == 0 {
		return name
	}
	return unix.ByteSliceToString(a[2:])
}

func localAddress(path string) address {
	return append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), path...)
}

// remote is not valid for an address that is not on the internet.
func (a address) remote() netip.AddrPort {
	var ip netip.Addr
	if a.family() == unix.AF_INET && len(a) >= 8 {
		ip = netip.AddrFrom4([4]byte(a[4:8]))
	} else if a.family() == unix.AF_INET6 && len(a) >= 24 {
		ip = netip.AddrFrom16([16]byte(a[8:24])).Unmap()
	} else {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(a[2:]))
}

func (a address) use(call uintptr, socket int) error {
	for {
		if _, _, errno := unix.Syscall(call, uintptr(socket), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno == 0 {
			return nil
		} else if errno != unix.EINTR {
			return errno
		}
	}
}

// withSocket runs do on a copy of the caller's socket and address.
func (r *request) withSocket(do func(socket int, to address) error) error {
	if size := r.number(2); size < 2 || size > unix.SizeofSockaddrAny+16 {
		return unix.EINVAL
	}
	to, err := r.Bytes(r.Args[1], r.number(2))
	if err != nil {
		return err
	}
	socket, err := r.Borrow(r.number(0))
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	return do(socket, to)
}

func (r *request) connect() error {
	return r.withSocket(func(socket int, to address) error {
		name, remote := to.local(), to.remote()
		switch {
		case name != "" && name[0] != 0:
			return r.connectToPath(socket, name)
		case name != "" && !r.served.Contains(name):
			shown := "/@" + strings.ReplaceAll(name[1:], "/", "|")
			r.add(&trap.File{Named: shown, Real: shown}, sdk.Access{Op: sdk.Connect})
			if err := r.judge(); err != nil {
				return err
			}
		case r.Resolver.IsValid() && remote.Port() == 53 && to.family() == unix.AF_INET:
			return unix.Connect(socket, &unix.SockaddrInet4{Addr: r.Resolver.Addr().As4(), Port: int(r.Resolver.Port())})
		case remote.IsValid() && remote.Port() != 53:
			r.act.Hosts = []string{remote.Addr().String()}
		}
		defer r.whenGivenUp(func() { _ = unix.Shutdown(socket, unix.SHUT_RDWR) })()
		return to.use(unix.SYS_CONNECT, socket)
	})
}

func (r *request) connectToPath(socket int, name string) error {
	f, err := r.Resolve(unix.AT_FDCWD, name, true)
	if err != nil {
		return err
	}
	serve, known := r.Sockets[f.Real]
	if serve != nil {
		return r.connectTo(socket, serve)
	}
	fd, err := trap.OpenExact(f.Real, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	if f.Look(fd, "") != nil || !f.Is(unix.S_IFSOCK) {
		return unix.ECONNREFUSED
	}
	if !known && r.isOutsider(&f) {
		r.add(&f, sdk.Access{Op: sdk.Connect})
		if err := r.judge(); err != nil {
			return err
		}
	}
	return localAddress(ownPath(fd)).use(unix.SYS_CONNECT, socket)
}

// connectTo puts one end of a new connection in place of the caller's socket, and serves the other.
func (r *request) connectTo(socket int, serve func(net.Conn)) error {
	flags, _ := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|flags&unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	ours := os.NewFile(uintptr(pair[0]), "")
	conn, err := net.FileConn(ours)
	if err == nil {
		go serve(conn)
		err = r.Replace(r.number(0), pair[1])
	}
	return errors.Join(err, ours.Close(), unix.Close(pair[1]))
}

func (r *request) bind() error {
	return r.withSocket(func(socket int, to address) error {
		name := to.local()
		if name == "" || name[0] == 0 {
			err := to.use(unix.SYS_BIND, socket)
			if err == nil && name != "" {
				r.served.Add(name, struct{}{})
			}
			return err
		}
		f, err := r.Entry(unix.AT_FDCWD, name)
		if err != nil {
			return err
		} else if f.Exists() {
			return unix.EADDRINUSE
		} else if f.Slash {
			return unix.ENOENT
		}
		r.add(&f, sdk.Access{Op: sdk.Write})
		return r.change(func(at []entry) error {
			// The whole path is what the socket gives as its name. No link can be put on it while names are held.
			if to = localAddress(f.Real); len(to) >= unix.SizeofSockaddrUnix {
				to = localAddress(ownPath(at[0].dir) + "/" + at[0].name)
			}
			_ = unix.Fchmod(socket, 0o777&^r.Umask())
			err := to.use(unix.SYS_BIND, socket)
			if err == nil {
				r.remember(at[0].dir, at[0].name)
			}
			return err
		}, &f)
	})
}
