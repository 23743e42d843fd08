package sdk

import (
	"slices"
	"strings"

	"github.com/buger/jsonparser"
)

// Changes reports whether the access writes or deletes. An unknown kind of access counts as a write.
func (a Access) Changes() bool {
	return a.Op != Stat && a.Op != List && a.Op != Read && a.Op != Execute
}

// Arg returns the tool's argument under the given keys, each inside the one before: a string's
// text, any other value as JSON, or "" if there is none. The key "[0]" is a list's first item.
//
// A rule cannot judge an argument that the host replaced by its hash. Asking for one adds the
// finding "unknown.argument" to the plugin's answer, so that the call goes to a person.
func (e *Effects) Arg(keys ...string) string {
	name := strings.Join(keys, ".") + "."
	for _, u := range e.Unknowns {
		overlaps := strings.HasPrefix(name, u.Text+".") || strings.HasPrefix(u.Text+".", name)
		if u.Kind == UnknownArgument && overlaps && !slices.Contains(e.hashed, u.Text) {
			e.hashed = append(e.hashed, u.Text)
		}
	}
	raw, kind, _, err := jsonparser.Get(e.Args, keys...)
	if err != nil {
		return ""
	}
	if kind == jsonparser.String {
		text, _ := jsonparser.ParseString(raw) // the host wrote it
		return text
	}
	return string(raw)
}

// InWorkspace reports whether path is the workspace or one of its further roots, or lies inside one.
func (e *Effects) InWorkspace(path string) bool {
	return Within(path, e.Workspace) || slices.ContainsFunc(e.Roots, func(root string) bool { return Within(path, root) })
}

// Within reports whether path is folder or lies inside it. Nothing is within "".
//
// It is meant for granting trust, so unlike a [Matcher] it takes both as they are spelled,
// and ignores letter case only on a Windows drive.
func Within(path, folder string) bool {
	if folder == "" {
		return false
	}
	folder = strings.TrimSuffix(folder, "/")
	if len(path) < len(folder) || len(path) > len(folder) && path[len(folder)] != '/' {
		return false
	}
	return path[:len(folder)] == folder || onDrive(folder) && strings.EqualFold(path[:len(folder)], folder)
}

// At returns the rule's finding against a path.
func (r Rule) At(path string) Finding {
	f := r.About(path)
	f.Path = path
	return f
}

// maxSubject keeps a reason readable, and a plugin's answer within the host's limit.
const maxSubject = 300

// About returns the rule's finding against a command, a host or anything else but a path.
// Its reason starts with the subject, cut to 300 bytes.
func (r Rule) About(subject string) Finding {
	if len(subject) > maxSubject {
		subject = strings.ToValidUTF8(subject[:maxSubject], "") + "..."
	}
	return Finding{Verdict: r.Verdict, Rule: r.ID, Reason: subject + ": " + r.Reason, Hint: r.Hint}
}
