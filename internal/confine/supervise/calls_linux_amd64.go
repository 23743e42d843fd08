package supervise

import "golang.org/x/sys/unix"

// oldestCalls are those that newer processors never had.
func oldestCalls() map[uint32]older {
	here := func(a args) args { return args{cwd, a[0], a[1], a[2]} }
	both := func(a args) args { return args{cwd, a[0], cwd, a[1]} }
	return map[uint32]older{
		unix.SYS_OPEN:      {unix.SYS_OPENAT, here},
		unix.SYS_CREAT:     {unix.SYS_OPENAT, func(a args) args { return args{cwd, a[0], unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, a[1]} }},
		unix.SYS_MKDIR:     {unix.SYS_MKDIRAT, here},
		unix.SYS_MKNOD:     {unix.SYS_MKNODAT, here},
		unix.SYS_SYMLINK:   {unix.SYS_SYMLINKAT, func(a args) args { return args{a[0], cwd, a[1]} }},
		unix.SYS_LINK:      {unix.SYS_LINKAT, both},
		unix.SYS_RENAME:    {unix.SYS_RENAMEAT2, both},
		unix.SYS_UNLINK:    {unix.SYS_UNLINKAT, func(a args) args { return args{cwd, a[0]} }},
		unix.SYS_RMDIR:     {unix.SYS_UNLINKAT, func(a args) args { return args{cwd, a[0], unix.AT_REMOVEDIR} }},
		unix.SYS_CHMOD:     {unix.SYS_FCHMODAT2, func(a args) args { return args{cwd, a[0], a[1]} }},
		unix.SYS_CHOWN:     {unix.SYS_FCHOWNAT, here},
		unix.SYS_LCHOWN:    {unix.SYS_FCHOWNAT, func(a args) args { return args{cwd, a[0], a[1], a[2], unix.AT_SYMLINK_NOFOLLOW} }},
		unix.SYS_UTIME:     {unix.SYS_UTIMENSAT, func(a args) args { return args{cwd, a[0], a[1], inSeconds} }},
		unix.SYS_UTIMES:    {unix.SYS_UTIMENSAT, func(a args) args { return args{cwd, a[0], a[1], inMicroseconds} }},
		unix.SYS_FUTIMESAT: {unix.SYS_UTIMENSAT, func(a args) args { return args{a[0], a[1], a[2], inMicroseconds} }},
	}
}
