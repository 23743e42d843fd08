package report

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Transfers records that a file or folder is copied or moved. Both paths are absolute.
func (r *Report) Transfers(from, to string) {
	if from, to = r.stored(from), r.stored(to); from != "" && from != to {
		r.addFlow(sdk.Flow{To: to, From: from})
	}
}

// noteOrigins records where the text that is written to a file comes from.
func (r *Report) noteOrigins(file, content string) {
	if r.Holes.Feeds(content)&text.Download != 0 {
		r.addFlow(sdk.Flow{To: r.stored(file), Download: true})
	}
	content = r.Holes.Replace(content, func(hole text.Hole) string {
		if hole.Kind == text.Name { // a file's checksum or length holds none of its text
			return ""
		}
		return r.Holes.New(hole)
	})
	_, sources := r.Upstream(content)
	for _, source := range sources {
		r.Transfers(source, file)
	}
}

func (r *Report) addFlow(flow sdk.Flow) {
	if flow.To != "" && !r.IsRemote() && r.Spend(1, len(flow.To)+len(flow.From)) && r.flows.add(flow) {
		r.Effects.Flows = append(r.Effects.Flows, flow)
	}
}

// RunsFile notes that the command at the given position runs the code in a file.
func (r *Report) RunsFile(command int, at Place, name string) {
	if at.Windows {
		name = disk.FromWindows(name)
	}
	if file := r.stored(disk.Join(at.Dir, name)); file != "" && !r.IsRemote() {
		r.Fact(command, sdk.FactRuns, file)
	}
	content, _ := r.Content(at, name)
	r.RunsText(command, content.Text)
}

// RunsText notes the files whose text is in the code that the command at the given position runs.
func (r *Report) RunsText(command int, code string) {
	_, sources := r.Upstream(code)
	for _, source := range sources {
		if file := r.stored(source); file != "" {
			r.Fact(command, sdk.FactRuns, file)
		}
	}
}

// stored returns an absolute path with links followed, or "" if it is not known or is no file on a disk.
func (r *Report) stored(name string) string {
	if !text.Known(name) || len(name) > MaxPath {
		return ""
	}
	resolved, _, _ := r.Disk.Resolve(name, true) // the access reports a loop
	if strings.HasPrefix(resolved, "/dev/") && !strings.HasPrefix(resolved, "/dev/shm/") || strings.HasPrefix(resolved, "/proc/") {
		return ""
	}
	return resolved
}
