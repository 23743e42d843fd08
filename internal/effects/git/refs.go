package git

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A ref's value is an object's ID, or "ref: " and another ref's name, or "" if it does not exist.
// Each tree's HEAD is a ref that is named by its absolute path.
const (
	heads      = "refs/heads/"
	remotes    = "refs/remotes/"
	unresolved = "?" // the ID of a commit that cannot be worked out
)

func isHex(text string, shortest, longest int) bool {
	return len(text) >= shortest && len(text) <= longest && strings.Trim(text, "0123456789abcdef") == ""
}

func (t *tree) head() string { return t.gitDir + "/HEAD" }

func (t *tree) branch() string {
	if name, ok := strings.CutPrefix(t.ref(t.head()), "ref: "+heads); ok {
		return name
	}
	return ""
}

// ref returns a ref's value after the call's earlier commands.
func (r *repository) ref(name string) string {
	if value, moved := r.moved[name]; moved {
		return value
	}
	return r.storedRef(name)
}

func (r *repository) storedRef(name string) string {
	file := join(r.dir, name)
	if !r.spend(fileCost/2) || !r.exists(file) || r.isFolder(file) {
		return r.packedRefs()[name]
	}
	value := r.line(file)
	if value == "ref: "+heads+".invalid" {
		r.fail(r.dir, errors.New("reftable is not supported"))
	} else if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic && plain(target) {
		return value
	} else if value = value[:strings.IndexAny(value+"\t", "\t\n")]; isHex(value, 40, 40) { // FETCH_HEAD has more
		return value
	} else if isHex(value, 64, 64) {
		r.fail(r.dir, errors.New("SHA-256 is not supported"))
	} else if !strings.HasSuffix(name, "FETCH_HEAD") {
		r.fail(file, errDamaged)
	}
	return ""
}

func (r *repository) packedRefs() map[string]string {
	if r.packed == nil {
		r.packed = map[string]string{}
		for line := range strings.Lines(r.read(r.dir+"/packed-refs", maxLarge)) {
			if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); isHex(id, 40, 40) && plain(name) && r.spend(fileCost/4) {
				r.packed[name] = id
			} else if line[0] != '#' && line[0] != '^' {
				r.fail(r.dir+"/packed-refs", errDamaged)
				break
			}
		}
	}
	return r.packed
}

// follow returns the ref that name stands for in the end, and its ID.
func (r *repository) follow(name string, value func(string) string) (final, id string) {
	for range 6 { // git's own limit
		target, symbolic := strings.CutPrefix(value(name), "ref: ")
		if !symbolic {
			return name, target
		}
		name = target
	}
	r.fail(name, errDamaged)
	return name, ""
}

func (r *repository) id(name string) string {
	_, id := r.follow(name, r.ref)
	return id
}

// refs returns the names of the refs that start with a prefix, which ends in a slash, sorted.
func (r *repository) refs(prefix string) []string {
	names := slices.Collect(maps.Keys(r.packedRefs()))
	names = slices.Concat(names, slices.Collect(maps.Keys(r.moved)), r.namesBelow(r.dir+"/", prefix))
	if !r.spend(len(names) * 32) {
		return nil
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		value, moved := r.moved[name]
		return !strings.HasPrefix(name, prefix) || strings.HasSuffix(name, ".lock") || moved && value == ""
	})
}

// namesBelow returns the files below base+prefix, without base.
func (r *repository) namesBelow(base, prefix string) (names []string) {
	for _, entry := range r.list(base + prefix) {
		if entry.IsDir() {
			names = append(names, r.namesBelow(base, prefix+entry.Name()+"/")...)
		} else if entry.Name()[0] != '.' {
			names = append(names, prefix+entry.Name())
		}
	}
	return names
}

// log returns the lines of a reflog, newest first, each from its new ID on.
func (r *repository) log(file string) (lines []string) {
	for line := range strings.Lines(r.read(file, maxLarge)) {
		if len(line) < 82 || !isHex(line[41:81], 40, 40) {
			r.fail(file, errDamaged)
			break
		}
		lines = append(lines, line[41:])
	}
	slices.Reverse(lines)
	return lines
}

func (t *tree) logFile(name string) string {
	if name == t.head() {
		return t.gitDir + "/logs/HEAD"
	}
	return t.dir + "/logs/" + name
}

// fullName returns the ref that git takes a short name for, or "".
func (t *tree) fullName(name string) string {
	switch {
	case name == "HEAD" || name == "@" || name == "":
		return t.head()
	case !plain(name) || atRunTime(name):
		return ""
	case name == "ORIG_HEAD" || name == "FETCH_HEAD" || name == "MERGE_HEAD":
		if len(t.moved) > 0 || t.fetched { // the call has written it anew
			return ""
		}
		return t.gitDir + "/" + name
	}
	for _, full := range []string{name, "refs/" + name, "refs/tags/" + name, heads + name, remotes + name, remotes + name + "/HEAD"} {
		if strings.HasPrefix(full, "refs/") && t.ref(full) != "" {
			return full
		}
	}
	return ""
}

// revision returns the commit that text names, or unresolved.
func (t *tree) revision(text string) string {
	end := strings.IndexAny(text+"~", "~^")
	id := t.peel(t.baseRevision(text[:end]))
	steps := strings.NewReplacer("^{commit}", "", "^{tree}", "", "^{}", "").Replace(text[end:])
	for steps != "" && id != unresolved {
		rest := strings.TrimLeft(steps[1:], "0123456789")
		n, err := strconv.Atoi(steps[1 : len(steps)-len(rest)])
		if err != nil {
			n = 1
		}
		switch {
		case steps[0] == '~':
			for ; n > 0 && id != unresolved; n-- {
				id = t.parent(id, 0)
			}
		case steps[0] != '^':
			return unresolved
		case n > 0:
			id = t.parent(id, n-1)
		}
		steps = rest
	}
	return id
}

func (t *tree) baseRevision(text string) string {
	name, selector, selected := strings.Cut(strings.TrimSuffix(text, "}"), "@{")
	full := t.fullName(name)
	switch n, err := strconv.Atoi(selector); {
	case !selected && full != "":
		return t.id(full)
	case !selected && isHex(text, 4, 40):
		if ids := t.objects.matching(text); len(ids) == 1 {
			return ids[0]
		}
	case full == "":
	case selector == "u" || selector == "upstream":
		full, _ = t.follow(full, t.ref)
		settings, key := t.settings(), "branch."+strings.TrimPrefix(full, heads)
		if remote := settings.get(key + ".remote"); remote != "" {
			return t.id(settings.tracking(remote, settings.get(key+".merge")))
		}
	case err == nil && n >= 0 && len(t.moved) == 0:
		if name == "" {
			full, _ = t.follow(full, t.ref)
		}
		if line := at(t.log(t.logFile(full)), n); line != "" {
			return line[:40]
		}
	}
	return ""
}

// lastCheckedOut returns what "git checkout -" names.
func (t *tree) lastCheckedOut() string {
	if t.previous != "" {
		return t.previous
	}
	for _, line := range t.log(t.logFile(t.head())) {
		if _, rest, found := strings.Cut(line, "\tcheckout: moving from "); found {
			name, _, _ := strings.Cut(rest, " ")
			return name
		}
	}
	return "$"
}
