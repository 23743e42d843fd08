package doctor

import (
	"context"

	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/policy"
)

// projectFiles examines the files in which the current project states its own rules.
func (d Doctor) projectFiles(ctx context.Context, place state.Place) (results []Result) {
	rules, err := policy.Load(ctx, policy.Options{Place: place})
	if err != nil {
		return nil // The daemon has the same fault, which is reported.
	}
	defer func() { _ = rules.Close() }()
	for _, file := range rules.Projects(d.Env.Cwd) {
		result := Result{OK, "project", file.Path + " is in force", ""}
		if file.Err != nil {
			result = Result{Fail, "project", policy.ProjectProblem(file).Error(), "correct or remove " + file.Path}
		}
		results = append(results, result)
	}
	return results
}
