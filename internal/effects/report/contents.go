package report

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxWatchedBytes bounds a watched file that is looked into, and maxSettingsBytes how much of any other is.
	maxWatchedBytes  = 1 << 20
	maxSettingsBytes = 32 << 10
	// maxLookedBytes bounds what one call reads for that. Each file counts as a page at least.
	maxLookedBytes = 64 << 20
	pageBytes      = 4 << 10
)

// settingsExtensions mark the files that are looked into although no rule watches them. Source code is not.
var settingsExtensions = []string{
	"", ".json", ".yaml", ".yml", ".toml", ".ini", ".conf", ".cfg", ".cnf", ".config", ".properties", ".txt", ".bak", ".old", ".orig",
}

// lookInto fills in what a read's file holds, and whether a search would print any of it.
func (r *Report) lookInto(access *sdk.Access, kind disk.Kind, prints func(content string) bool) {
	watched := r.Watch.Covers(access.Path) || access.Resolved != access.Path && r.Watch.Covers(access.Resolved) ||
		slices.ContainsFunc(r.Links, func(link disk.Alias) bool { return disk.Within(access.Resolved, link.Target) })
	limit := maxWatchedBytes
	if !watched {
		if limit = maxSettingsBytes; kind != disk.File || !slices.Contains(settingsExtensions, strings.ToLower(path.Ext(strings.TrimLeft(path.Base(access.Resolved), ".")))) {
			return
		}
	}
	content, err := r.ReadText(access.Resolved, limit)
	if access.Secret = SecretIn(content); watched && access.Secret == "" && err != nil && !errors.Is(err, fs.ErrNotExist) {
		access.Secret = sdk.Undetermined
	}
	if (watched || access.Secret != "") && prints != nil && err == nil && !prints(content) {
		access.Purpose = sdk.ForSearch
	}
}

// ReadText returns the first limit bytes of the regular file at an absolute path as UTF-8, within the
// call's budget. It follows links. Its errors are those of [disk.Disk], and it records no access.
func (r *Report) ReadText(name string, limit int) (string, error) {
	resolved, _, err := r.Disk.Resolve(name, true)
	if err != nil {
		return "", err
	} else if r.looked > maxLookedBytes {
		return "", disk.ErrTooLarge
	}
	content, err := r.Disk.ReadFile(resolved, limit)
	r.looked += max(len(content), pageBytes)
	return textfile.Decode(content), err
}

// SecretIn returns the kind of secret in text, if any. One with a shape of its own goes before a mere password.
func SecretIn(content string) (kind string) {
	if content == "" {
		return ""
	}
	if _, rest, ok := strings.Cut("\n"+content, "\n-----BEGIN "); ok && strings.Contains(rest, "PRIVATE KEY-----") { // a whole file of it, not a sample in code
		return "private-key"
	}
	for _, found := range redact.Kinds(content) {
		if kind == "" || strings.Contains(found, "-") && !strings.HasSuffix(kind, "-key") {
			kind = found
		}
	}
	return kind
}

// lookBefore fills in what a change would replace, and the repository that it may be in.
func (r *Report) lookBefore(access *sdk.Access, kind disk.Kind, use Use) {
	e := r.Effects
	if access.Op == sdk.Write && !access.Attributes && !e.Remote && !strings.HasPrefix(access.Resolved, "/dev/") {
		access.New = kind == disk.Missing && !use.Dir
		access.Replaces = !use.Adds && !use.Guess && (kind == disk.File || kind == disk.Folder && use.Edits)
	}
	if access.Op == sdk.Write && !access.Replaces && !access.Attributes || e.InWorkspace(access.Resolved) || r.inTemp(access.Resolved) {
		return
	}
	if access.Unsaved = access.Replaces; r.Git == nil {
		return
	}
	if e.Repository == nil && e.Workspace != "" {
		e.Repository = slices.DeleteFunc(r.Git.Worktrees(e.Workspace), func(top string) bool { return !r.MayBeWorkspace(top) })
	}
	if access.Replaces && len(r.Git.Worktrees(disk.Parent(access.Resolved))) > 0 {
		files, err := r.Git.Unsaved(access.Resolved, access.Recursive)
		access.Unsaved = err != nil || len(files) > 0
	}
}

// inTemp reports whether a resolved path is in a temp folder, and not in a home folder that was put there.
func (r *Report) inTemp(name string) bool {
	return slices.ContainsFunc(r.Effects.Temp, func(temp string) bool {
		return disk.Within(name, temp) && (!disk.Within(name, r.RealHome) || !disk.Within(r.RealHome, temp))
	})
}
