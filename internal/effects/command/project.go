package command

import (
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// ProjectFile is the name of a project's own rules.
const ProjectFile = ".elfhost.toml"

// putProjectFile records that copying one folder's contents into another brings a project's file along.
func (x *execution) putProjectFile(from, destination string) {
	if x.report.Disk.Kind(disk.Child(from, ProjectFile)) != disk.Missing {
		x.use(x.base, text.Word{Text: disk.Child(destination, ProjectFile)}, report.Use{Op: sdk.Write})
	}
}
