package report

import (
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
)

// ReadFedText is [Report.ReadText] for a file that [Report.Upstream] names. That is on this
// machine even if the command is not, as in docker exec -i db psql < x.sql.
func (r *Report) ReadFedText(name string, limit int) (string, error) {
	if r.remote.where != "" && r.Git != nil && r.Git.Disk == (git.Local{}) {
		defer func(view disk.View) { r.Disk = view }(r.Disk)
		r.Disk = disk.View{Disk: disk.Local{}}
	}
	return r.ReadText(name, limit)
}
