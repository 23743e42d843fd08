package walk

import (
	"path"
	"strings"
)

// Admits reports whether the filter may choose a file, given by its path from the folder searched.
// It errs toward yes: it reads no ignore file, and a rule includes a name in lower case too.
func (f *Filter) Admits(folder, relative string) bool {
	if f.Depth > 0 && strings.Count(relative, "/") >= f.Depth {
		return false
	}
	chosen := !f.Only
	for name := relative; name != "."; name = path.Dir(name) {
		isFolder := name != relative
		if decide(f.Rules, f.Globs, name, isFolder) == excluded {
			return false
		}
		for _, spelling := range []string{name, strings.ToLower(name)} {
			chosen = chosen || (!isFolder || f.Folders) && decide(f.Rules, f.Globs, spelling, isFolder) == included
		}
	}
	return chosen && (!f.OnlyPicked || f.Picks == nil || f.Picks(path.Join(folder, relative)))
}
