package report

import (
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/effects/wildcard"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// partial records an absolute path that has holes. It counts through its known parts.
func (r *Report) partial(name string, use Use) {
	first := text.Index(name)
	hole := r.Holes.At(name[first:])
	if hole.Kind == text.Below && strings.HasSuffix(name[:first], "/") && !disk.Climbs(name[first:]) {
		r.below(name[:first], hole, name[first+text.HoleSize:], use)
		return
	}
	if r.Holes.Has(name, text.Lost) {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownSyntax, Text: "too many possible values for " + name})
	}
	if r.Holes.Has(name, text.Any) || r.Holes.Has(name, text.Below) {
		if !r.unknownPath(name, use) {
			return
		}
		if bare := r.withoutHoles(name); bare != name && use.Op != sdk.Delete {
			r.absolute(bare, use)
		}
	}
	use.Search = nil
	r.known(r.shown(name), use)
}

// unknownPath records that name is unknown, and reports whether its known parts mean anything.
func (r *Report) unknownPath(name string, use Use) bool {
	first := text.Index(name)
	start := strings.LastIndexByte(name[:first], '/') + 1
	shown := name
	if start == first { // the hole may itself be absolute
		shown = name[first:]
	}
	if use.Op == sdk.Delete {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownDelete, Text: shown, Recursive: use.Recursive || r.Holes.Has(name, text.Below)})
		return !disk.Climbs(name[first:])
	}
	if !use.Guess && use.Op != sdk.Stat {
		r.Unknown(sdk.Unknown{Kind: sdk.UnknownOther, Text: shown})
	}
	return true
}

// shown writes out the holes of a path, each within one part of it.
func (r *Report) shown(name string) string {
	return r.Holes.Replace(name, func(hole text.Hole) string {
		if strings.Contains(hole.Source, "/") {
			return "$(...)"
		}
		return hole.Source
	})
}

// withoutHoles returns name as it would be if the holes inside its parts were empty: .e${x}nv.
func (r *Report) withoutHoles(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if bare := r.Holes.Replace(part, func(text.Hole) string { return "" }); strings.Trim(bare, ".") != "" {
			parts[i] = bare
		}
	}
	return strings.Join(parts, "/")
}

// below records a use of the paths that find, ls and the like print for the folder root.
func (r *Report) below(root string, hole text.Hole, suffix string, use Use) {
	if suffix != "" {
		if strings.HasPrefix(suffix, "/") {
			r.absolute(root+"*"+suffix, use)
		}
		use.Search, use.Dir, use.Recursive, use.Filtered = nil, true, true, true
		r.known(root, use)
		return
	}
	named := use
	named.Search = nil
	for _, rule := range hole.Filter.Rules {
		if !rule.Exclude && wildcard.Index(rule.Pattern) != 0 {
			r.Path(Place{Dir: root}, rule.Pattern, named)
		}
	}
	if hole.Filter.Only && hole.Filter.Exact && (use.Op == sdk.Delete || use.Op == sdk.Write) && !use.Attributes {
		for _, name := range r.Watched(root, hole.Filter) { // find -name '*.json' -delete
			r.known(disk.Child(root, name), Use{Op: use.Op})
		}
	}
	filter := *hole.Filter
	filter.Folders, filter.Follow = use.Recursive, true
	if use.Recursive {
		filter.Depth = 0
	}
	use.Search, use.Dir, use.Recursive, use.Filtered = &filter, false, true, use.Filtered || hole.Some
	if use.Guess {
		use.Search = nil
	}
	r.known(root, use)
}
