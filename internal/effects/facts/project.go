package facts

import (
	"slices"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// runGit follows a git command. Git changes files that the command does not name, so where a
// project's file is among them, that is recorded as a write for the rules to see.
func runGit(r *report.Report, session *git.Session, s command.Subject) git.Facts {
	c := parsed(r, s)
	var files, rewritten []string
	for _, start := range []string{r.Effects.Workspace, s.Command.Cwd} {
		dir, _, _ := r.Disk.Resolve(start, true)
		for ; start != "" && !r.IsRemote() && dir != disk.Parent(dir); dir = disk.Parent(dir) {
			if name := disk.Child(dir, command.ProjectFile); r.Disk.Kind(name) == disk.File && !slices.Contains(files, name) {
				if files = append(files, name); session.Rewrites(c, name) {
					rewritten = append(rewritten, name)
				}
			}
		}
	}
	found := session.Run(c)
	for _, name := range files {
		if slices.Contains(rewritten, name) || slices.Contains(found.Loss.Files, name) {
			r.Path(s.Call.Place, name, report.Use{Op: sdk.Write})
		}
	}
	return found
}
