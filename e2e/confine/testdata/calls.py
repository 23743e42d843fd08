# Makes each change on every kind of path, in a fresh folder each time, and prints the result and what is then there.
import ctypes, errno, os, socket, stat, tempfile

libc = ctypes.CDLL(None, use_errno=True)

def rename_with(flag):
    def call(a, b):
        if libc.renameat2(-100, a.encode(), -100, b.encode(), flag):
            raise OSError(ctypes.get_errno(), "")
    return call

def opening(flags):
    return lambda p: os.close(os.open(p, flags, 0o666))

names = ["file", "dir", "empty", "to-file", "to-dir", "dangling", "loop", "new"]
paths = names + [name + "/" for name in names] + ["dir/.", "new/.", "dir/..", "file/new", "new/new", "to-dir/new", "to-dir/../new", "new/../file", "", "n" * 300]
single = {
    "create": opening(os.O_WRONLY | os.O_CREAT), "exclusive": opening(os.O_WRONLY | os.O_CREAT | os.O_EXCL), "overwrite": opening(os.O_RDWR | os.O_TRUNC),
    "nofollow": opening(os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW), "mkdir": os.mkdir, "rmdir": os.rmdir, "unlink": os.unlink, "mkfifo": os.mkfifo,
    "symlink": lambda p: os.symlink("file", p), "truncate": lambda p: os.truncate(p, 1), "chmod": lambda p: os.chmod(p, 0o750),
    "lchown": lambda p: os.lchown(p, -1, -1), "utime": lambda p: os.utime(p, (1, 1)), "bind": lambda p: socket.socket(socket.AF_UNIX).bind(p),
}
double = {"rename": os.rename, "noreplace": rename_with(1), "exchange": rename_with(2), "link": os.link}
cases = [(name, call, [p]) for name, call in single.items() for p in paths]
cases += [(name, call, pair) for name, call in double.items() for p in paths for pair in (["file", p], ["empty", p], [p, "other"])]

def survey():
    found = [os.path.join(folder, name) for folder, folders, files in os.walk(".") for name in folders + files]
    return [(p, oct(s.st_mode), s.st_size * stat.S_ISREG(s.st_mode), s.st_mtime == 1) for p in sorted(found) for s in [os.lstat(p)]]

top, planted = os.getcwd(), None
for name, call, args in cases:
    if planted is None or survey() != planted:
        os.chdir(tempfile.mkdtemp(dir=top))
        os.makedirs("dir/inner"), os.mkdir("empty")
        with open("file", "w") as file:
            file.write("text")
        for link, target in {"to-file": "file", "to-dir": "dir/inner", "dangling": "gone", "loop": "loop"}.items():
            os.symlink(target, link)
        planted = survey()
    try:
        call(*args)
        result = "done"
    except OSError as e:
        result = errno.errorcode.get(e.errno)
    print(name, [arg[:20] for arg in args], result, sorted(set(survey()) ^ set(planted)))
