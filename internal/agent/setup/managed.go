package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/daemon/state/rootonly"
)

// OpenManaged reads the settings that an agent's administrator makes for every user.
func OpenManaged(agent *agents.Agent, env agents.Env, command Command) (*Settings, error) {
	if agent.Managed == nil {
		return nil, fmt.Errorf("%s has no settings that hold for every user", agent.Name)
	}
	return open(&Settings{Agent: agent, Setup: agent.Managed(env, agent.Setup(env)), Managed: true, command: command})
}

// CheckManaged refuses to have every user's agents run a program that somebody other than root could change.
func CheckManaged(hook string) error {
	if runtime.GOOS != "linux" {
		return errors.New("elfhost knows the agents' managed settings only on Linux")
	}
	programs := []string{hook}
	if filepath.Base(hook) == smallName {
		programs = append(programs, socket.Beside(resolved(hook), "elfhost")) // The hook starts this as the daemon.
	}
	for _, program := range programs {
		if err := checkShared(program, 0o005); err != nil {
			return fmt.Errorf("%s cannot be every user's hook: %w; as root, put elfhost and %s in /usr/local/bin, and run it from there", program, err, smallName)
		}
	}
	return nil
}

// CheckFiles fails unless the managed settings that exist are root's alone, and every user can read them.
func (s *Settings) CheckFiles() error {
	files := []string{s.Setup.File}
	for _, pin := range s.Setup.Pins {
		files = append(files, pin.File)
	}
	for _, file := range files {
		for isMissing(file) {
			file = filepath.Dir(file)
		}
		if err := checkShared(file, 0o004); err != nil {
			return fmt.Errorf("the managed settings of %s would not hold for every user: %w", s.Agent.Name, err)
		}
	}
	return nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// checkShared fails unless only root can change a file, and everybody has these rights to it.
func checkShared(file string, rights fs.FileMode) error {
	if err := rootonly.Check(file, 0); err != nil {
		return err
	}
	for _, path := range []string{file, resolved(file)} {
		for need := rights; path != filepath.Dir(path); path, need = filepath.Dir(path), 0o001 {
			if info, err := os.Stat(path); err != nil || info.Mode()&need != need {
				return cmp.Or(err, fmt.Errorf("%s is closed to other users", path))
			}
		}
	}
	return nil
}

// createShared makes a file, and the folders that it lacks, for every user to read whatever the umask.
func createShared(file string, text []byte) error {
	if err := makeSharedFolder(filepath.Dir(file)); err != nil {
		return err
	}
	return cmp.Or(atomic.WriteFile(file, bytes.NewReader(text)), os.Chmod(file, 0o644))
}

func makeSharedFolder(folder string) error {
	if !isMissing(folder) {
		return nil
	}
	return cmp.Or(makeSharedFolder(filepath.Dir(folder)), os.Mkdir(folder, 0o700), os.Chmod(folder, 0o755))
}
