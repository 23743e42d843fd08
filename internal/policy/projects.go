package policy

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/project"
)

// maxProjectProblems bounds the projects whose problems the status shows.
const maxProjectProblems = 16

// ProjectProblem describes a project's file that is not in force as it stands.
func ProjectProblem(file *project.File) Problem {
	return Problem{File: file.Path, Cause: fmt.Sprint(file.Err), LastGood: file.Rules != nil}
}

// noteProject keeps a good version of a project's file, and reports one that is not.
func (s *Store) noteProject(file *project.File) {
	problem := ProjectProblem(file)
	s.mu.Lock()
	known := slices.Contains(s.projects, problem)
	if s.projects = slices.DeleteFunc(s.projects, func(old Problem) bool { return old.File == file.Path }); file.Err != nil {
		s.projects = append(s.projects[max(0, len(s.projects)+1-maxProjectProblems):], problem)
	}
	s.mu.Unlock()
	if file.Err != nil {
		if !known {
			s.recordProblems(nil, []Problem{problem})
		}
		return
	}
	isNew, err := project.Keep(s.options.Dir, file)
	if err != nil {
		s.options.Logger.Error("a project's last good rules cannot be saved", "file", file.Path, "cause", err)
	}
	if isNew {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(file.Rules.Text))
		s.options.Audit.Record(audit.Event{Type: audit.ConfigLoaded, Message: "loaded " + file.Path, Details: map[string]string{"digest": digest, "source": file.Path}})
	}
}

// ProjectProblems lists the projects' files that calls have lately found broken, and that still are.
// They are no problem of the store's, since each concerns only its own project.
func (s *Store) ProjectProblems() (problems []Problem) {
	s.mu.Lock()
	noted, rules := slices.Clone(s.projects), s.current
	s.mu.Unlock()
	for _, problem := range noted {
		if files := rules.Projects(filepath.Dir(problem.File)); len(files) > 0 && files[0].Path == problem.File && files[0].Err != nil {
			problems = append(problems, ProjectProblem(files[0]))
		}
	}
	return problems
}
