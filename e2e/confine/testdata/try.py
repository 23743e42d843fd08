# Tries each "op path [path]" on standard input, and prints what became of it.
import os, sys
ops = {
    "read": lambda p: print(open(p).read()), "write": lambda p: open(p, "w").write("changed"), "delete": os.unlink,
    "rename": os.rename, "link": os.link, "symlink": os.symlink, "chmod": lambda p: os.chmod(p, 0), "kill": lambda p: os.kill(int(p), 15),
}
for line in sys.stdin:
    op, *paths = line.split()
    try:
        ops[op](*paths)
        print("done")
    except PermissionError:
        print("refused")
    except FileNotFoundError:
        print("missing")
