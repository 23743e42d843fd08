# Types at an interactive shell that has a confined program as its job. With an argument, it is that program.
import os, pty, re, select, signal, sys

if sys.argv[1:]:
    signals = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGWINCH, signal.SIGTSTP}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    print("supervisor", os.getppid(), flush=True)
    got = []
    while True:
        each = signal.sigwait(signals)
        got.append(each.name[3:])
        print("got", *got, ".", flush=True)
        if each == signal.SIGTSTP:  # Editors tidy up before they stop, for which the supervisor must still run.
            open("tidied", "w").close()
            os.kill(os.getpid(), signal.SIGSTOP)
            print("resumed", flush=True)
        elif each == signal.SIGUSR1:
            sys.exit(5)

shell, terminal = pty.fork()
if shell == 0:
    os.execvp("bash", ["bash", "--norc", "-i"])
unread = ""

def until(pattern):
    global unread
    while not (found := re.search(pattern, unread)):
        if not select.select([terminal], [], [], 60)[0]:
            sys.exit(f"want {pattern} in {unread}")
        unread += os.read(terminal, 4096).decode()
    unread = unread[found.end():]
    return found

def enter(keys, pattern):
    os.write(terminal, keys.encode())
    return until(pattern)

supervisor = int(enter(f"elfhost run -- python3 {sys.argv[0]} job\n", r"supervisor (\d+)\s")[1])
enter("\x03", r"got INT \.")
os.kill(supervisor, signal.SIGWINCH)  # The supervisor takes signals in order, so a second INT would come first.
until(r"got INT WINCH \.")
os.kill(supervisor, signal.SIGINT)
until(r"got INT WINCH INT \.")
os.killpg(supervisor, signal.SIGTERM)
until(r"got INT WINCH INT TERM \.")
enter("\x1a", "Stopped")
assert os.path.exists("tidied")
enter("fg\n", "resumed")
os.kill(supervisor, signal.SIGUSR1)
until(r"got INT WINCH INT TERM TSTP USR1 \.")
enter("echo status $?\n", "status 5")
print("all steps passed")
