package judge

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// With returns the rules as they would be with a plugin enforced, in place of any of the same name.
// They borrow their plugins, and are not closed.
func (r *Rules) With(plugin *Plugin) (*Rules, error) {
	if err := plugin.RequireFirewall(); err != nil {
		return nil, err
	}
	with, enforced := *r, *plugin
	with.Plugins, enforced.Shadow = r.Plugins.Enforced(sdk.KindFirewall), false
	if at := slices.Index(with.Plugins, r.Plugins.Find(plugin.Name, false)); at >= 0 {
		with.Plugins[at] = &enforced
	} else {
		with.Plugins = append(with.Plugins, &enforced)
	}
	return &with, with.Prepare()
}

// Facts names the facts that the rules ask the analyser for.
func (r *Rules) Facts() []string { return r.projects.options.Facts }

// Machine stands in for this one.
type Machine struct {
	Home, Temp, Workspace string
	Disk                  disk.Disk
	Git                   git.Disk
}

// On returns the rules as they would be on another machine. They borrow their plugins, and are not closed.
func (r *Rules) On(machine Machine) (*Rules, error) {
	on, moved := *r, *r.Config
	moved.Firewall.Roots = nil
	for _, root := range r.Config.Firewall.Roots {
		if r.Loader.Home != "" && disk.Within(root, r.Loader.Home) {
			root = machine.Home + strings.TrimPrefix(root, r.Loader.Home)
		}
		moved.Firewall.Roots = append(moved.Firewall.Roots, root)
	}
	on.Config, on.machine, on.Loader.Home, on.Loader.Temp = &moved, machine, machine.Home, []string{machine.Temp}
	on.AlsoAt = nil
	if err := on.Prepare(); err != nil {
		return nil, err
	}
	name := machine.Workspace + "/" + config.ProjectFile
	if text, err := machine.Disk.ReadFile(name, config.MaxProjectBytes); !errors.Is(err, fs.ErrNotExist) {
		on.projects.imagined = []*project.File{on.projects.finder.Imagine(name, text, err)}
	}
	return &on, nil
}
