package owner

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/elfhost/elfhost/internal/confine/trap"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// sweepAt is how many processes are remembered before those that have ended are dropped.
const sweepAt = 512

var (
	// interpreters own nothing themselves: their script is the program.
	interpreters = []string{"python", "node", "nodejs", "ruby", "perl", "sh", "bash", "dash", "zsh"}
	// plainFlags start the options that give an interpreter no other code.
	plainFlags = []string{"--no-", "--max-", "--use-", "-S", "-E", "-s", "-I", "-u", "-B"}
	// loaders start the variables that put other code into a program.
	loaders = []string{"LD_PRELOAD=", "LD_LIBRARY_PATH=", "LD_AUDIT=", "GCONV_PATH=", "OPENSSL_CONF=", "OPENSSL_MODULES=", "HOME=",
		"PYTHONPATH=", "PYTHONHOME=", "PYTHONINSPECT=", "PYTHONUSERBASE=", "NODE_OPTIONS=", "NODE_PATH=", "BUN_OPTIONS=", "BUN_BE_BUN=",
		"BASH_ENV=", "PERL5", "RUBYOPT=", "RUBYLIB=", "JAVA_TOOL_OPTIONS="}
)

// Registry tells which installed program a process is. It is safe for concurrent use.
//
// A process can rewrite its own arguments and environment. So those are read at its first trapped
// call after an exec, which comes before any code that it was given to run.
type Registry struct {
	folders *sdk.Effects
	began   time.Time
	env     []string

	mu sync.Mutex
	// starting holds the auxiliary vector that each process had when it called exec. The kernel makes a
	// new one for each program, and a fork keeps it, so that is also the key of known.
	starting map[trap.Thread]string
	known    map[string]running
	files    map[string]*Files
}

type running struct {
	process trap.Thread
	files   *Files
}

// NewRegistry trusts what is installed now, outside the workspace.
func NewRegistry(folders *sdk.Effects) *Registry {
	return &Registry{
		folders: folders, began: time.Now(), env: os.Environ(),
		starting: map[trap.Thread]string{}, known: map[string]running{}, files: map[string]*Files{},
	}
}

func vector(t trap.Thread) string {
	data, _ := os.ReadFile(t.Proc("auxv"))
	return string(data)
}

func ended(process trap.Thread) bool { return syscall.Kill(int(process), 0) == syscall.ESRCH }

// Starting notes that a thread is about to run another program.
func (r *Registry) Starting(t trap.Thread) {
	process, before := t.Process(), vector(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.starting[process] = before; len(r.starting)+len(r.known) > sweepAt {
		maps.DeleteFunc(r.starting, func(process trap.Thread, _ string) bool { return ended(process) })
		maps.DeleteFunc(r.known, func(_ string, p running) bool { return ended(p.process) })
	}
}

// Notice must see every trapped call before it is answered.
func (r *Registry) Notice(t trap.Thread) {
	r.mu.Lock()
	before, starting := r.starting[t]
	r.mu.Unlock()
	if !starting {
		return
	}
	now := vector(t)
	if now == before { // The exec has failed, or is another thread's and still to come.
		return
	}
	files := r.identify(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, taken := r.known[now]; taken { // Addresses are not random, so two programs cannot be told apart.
		files = nil
	}
	delete(r.starting, t)
	r.known[now] = running{t, files}
}

// Of returns a thread's own files, or nil if it is no installed program.
func (r *Registry) Of(t trap.Thread) *Files {
	key := vector(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[key].files
}

func (r *Registry) identify(t trap.Thread) *Files {
	file, err := os.Readlink(t.Proc("exe"))
	argv := t.List("cmdline")
	if err != nil || !r.isOld(t.Proc("exe"), file) || slices.ContainsFunc(r.Changed(t.List("environ")), isLoader) {
		return nil
	}
	if !slices.Contains(interpreters, strings.TrimRight(path.Base(file), "0123456789.")) {
		return r.Installed(file, argv[0])
	}
	for _, word := range argv[1:] {
		if !strings.HasPrefix(word, "-") {
			script, _ := t.Resolve(unix.AT_FDCWD, word, true)
			return r.Installed(script.Real, word)
		} else if !slices.ContainsFunc(plainFlags, func(flag string) bool { return word == flag || len(flag) > 2 && strings.HasPrefix(word, flag) }) {
			break
		}
	}
	return nil
}

func isLoader(setting string) bool {
	return slices.ContainsFunc(loaders, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
}

// Changed returns the variables that differ from those that the run began with.
func (r *Registry) Changed(env []string) []string {
	return slices.DeleteFunc(env, func(setting string) bool { return slices.Contains(r.env, setting) })
}

// isOld reports whether a file, at a real path, is one that the tree has not made or changed.
func (r *Registry) isOld(file, real string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(file, &stat) == nil && time.Unix(stat.Ctim.Unix()).Before(r.began) && !r.folders.InWorkspace(real)
}

// Installed returns the own files of the program at a real path, which was called by another.
// It must be root's, be on the PATH, or have the name and owner of one that is, as a launcher's program has.
func (r *Registry) Installed(real, called string) *Files {
	if !r.isOld(real, real) {
		return nil
	}
	name := path.Base(called)
	if onPath(name) != real {
		name = strings.TrimSuffix(path.Base(real), path.Ext(real))
		var own, listed syscall.Stat_t
		inTemp := slices.ContainsFunc(r.folders.Temp, func(temp string) bool { return sdk.Within(real, temp) })
		if syscall.Stat(real, &own) != nil || inTemp || own.Uid != 0 && (syscall.Stat(onPath(name), &listed) != nil || listed.Uid != own.Uid) {
			return nil
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files[name] == nil {
		r.files[name] = newFiles(name)
	}
	return r.files[name]
}

func onPath(name string) string {
	found, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	found, _ = filepath.EvalSymlinks(found)
	return found
}
