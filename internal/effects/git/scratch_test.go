package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scratch is a home folder in which real git runs.
type scratch struct {
	testing.TB
	home, top string
}

func newScratch(t testing.TB) *scratch {
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &scratch{t, filepath.ToSlash(home), filepath.ToSlash(home) + "/project"}
	s.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.org\n[init]\ndefaultBranch = main\n"+
		"[protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n[gc]\nauto = 0\n[core]\nfsync = none\n")
	s.write("README.md", "An app.\n")
	s.sh("git init -q --template=")
	return s
}

func (s *scratch) with(t testing.TB) *scratch { return &scratch{t, s.home, s.top} }

func (s *scratch) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.top
	cmd.Env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + s.home}
	return cmd
}

func (s *scratch) sh(script string) string {
	s.Helper()
	var problems strings.Builder
	cmd := s.command("sh", "-ec", script)
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, &problems)
	}
	return string(out)
}

func (s *scratch) write(name, text string) {
	s.Helper()
	name = filepath.Join(s.top, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s *scratch) session() *Session { return &Session{Home: s.home} }

// step is a command, as the host passes it and as git takes it.
type step struct {
	Command
	args []string
}

// parse reads commands that are joined by &&, without "git". "@dir" stands for -C dir.
func parse(top, line string) (steps []step) {
	for text := range strings.SplitSeq(line, " && ") {
		s := step{Command: Command{Dir: top}}
		for word := range strings.FieldsSeq(text) {
			if dir, ok := strings.CutPrefix(word, "@"); ok && s.args == nil {
				s.Dir = join(top, dir)
				continue
			}
			s.args = append(s.args, word)
			switch {
			case word[0] == '-' && word != "--" && word != "-":
				if s.Flags = append(s.Flags, word); len(word) > 2 && word[2] == '=' {
					s.args = append(s.args[:len(s.args)-1], word[:2], word[3:])
				}
			case s.Subcommands == nil:
				s.Subcommands = []string{word}
			default:
				s.Operands = append(s.Operands, word)
			}
		}
		steps = append(steps, s)
	}
	return steps
}

// run returns the facts of a line's last command.
func run(s *Session, top, line string) (facts Facts) {
	for _, step := range parse(top, line) {
		facts = s.Run(step.Command)
	}
	return facts
}
