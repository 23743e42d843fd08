package report

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// otherNames records an access under the other names by which rules may know its file.
func (r *Report) otherNames(access sdk.Access) {
	renamed := func(name, resolved string) {
		other := access
		other.Path, other.Resolved = name, resolved
		r.addOnce(other)
	}
	home, resolved := r.Effects.Home, access.Resolved
	// Rules know the home folder by one name, so its real path must not be a way around them.
	if r.RealHome != home && disk.Within(resolved, r.RealHome) {
		renamed(home+resolved[len(r.RealHome):], resolved)
	}
	// macOS takes a letter and its accent for the accented letter.
	if name, real := r.composed(access.Path), r.composed(resolved); name != access.Path || real != resolved {
		renamed(name, real)
	}
	if access.Op == sdk.Stat {
		return
	}
	for _, link := range r.Links {
		switch {
		case disk.Within(resolved, link.Target):
			renamed(link.Name+resolved[len(link.Target):], resolved)
		case access.Changes() && access.Recursive && !access.Filtered && disk.Within(link.Target, resolved):
			renamed(link.Name, link.Target)
		}
	}
}

// composed returns name in Unicode's composed form, but leaves the home and temp folders as rules know them.
func (r *Report) composed(name string) string {
	if norm.NFC.IsNormalString(name) {
		return name
	}
	for _, folder := range append([]string{r.Effects.Home}, r.Effects.Temp...) {
		if disk.Within(name, folder) {
			return folder + norm.NFC.String(strings.TrimPrefix(name, folder))
		}
	}
	return norm.NFC.String(name)
}

// AddRoot has a folder count as the workspace, in each spelling that its accesses get.
func (r *Report) AddRoot(dir string) {
	for _, name := range []string{dir, r.composed(dir)} {
		if !r.Effects.InWorkspace(name) {
			r.Effects.Roots = append(r.Effects.Roots, name)
		}
	}
}
