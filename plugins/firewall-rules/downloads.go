package main

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// downloaded starts the label of a file that the session has downloaded, or made from one that it has.
// The label stays when the file is overwritten, since the call that would do so may fail or be refused.
const downloaded = "downloaded:"

// A session has room for only so many labels. Past maxPaths, one stands for every file with
// the same extension, and past maxExtensions for every file, so that none is forgotten.
const (
	maxPaths      = sdk.MaxLabels / 2
	maxExtensions = sdk.MaxLabels - 32
	anyFile       = "*"
)

func anyLike(file string) string { return "*." + strings.TrimPrefix(path.Ext(file), ".") }

// downloads is the paths, or wider entries, in a session's labels.
type downloads []string

// entryFor returns the entry that covers a file, or "".
func (d downloads) entryFor(file string) string {
	for _, wanted := range [...]string{file, anyLike(file), anyFile} {
		if slices.ContainsFunc(d, func(entry string) bool { return strings.EqualFold(entry, wanted) }) {
			return wanted
		}
	}
	return ""
}

// add covers a file, and returns the entry that does.
func (d *downloads) add(file string) string {
	entry := d.entryFor(file)
	switch fits := func(s string) bool { return len(downloaded)+len(s) <= sdk.MaxLabelBytes }; {
	case entry != "":
		return entry
	case len(*d) < maxPaths && fits(file):
		entry = file
	case len(*d) < maxExtensions && fits(anyLike(file)):
		entry = anyLike(file)
	default:
		entry = anyFile
	}
	*d = append(*d, entry)
	return entry
}

// follow returns the entries for what a flow takes from downloads, which it adds.
func (d *downloads) follow(flow sdk.Flow) (entries []string) {
	if flow.From != "" && d.entryFor(flow.From) != "" {
		entries = append(entries, d.add(flow.To))
	}
	for _, file := range *d {
		if len(file) > len(flow.From) && sdk.Within(file, flow.From) {
			entries = append(entries, d.add(flow.To+file[len(flow.From):]))
		}
	}
	return entries
}

// earlierDownloads objects to running what an earlier call downloaded, and labels what this one does.
func (j *judgement) earlierDownloads() {
	var known downloads
	for _, label := range j.e.Labels {
		if file, ok := strings.CutPrefix(label, downloaded); ok {
			known = append(known, file)
		}
	}
	if len(known) > 0 {
		for _, flow := range j.e.Flows {
			known.follow(flow)
		}
		j.runsAnyOf(known)
	}
	for _, flow := range j.e.Flows {
		entries := known.follow(flow)
		if flow.Download {
			entries = append(entries, known.add(flow.To))
		}
		for _, entry := range entries {
			j.e.Label(downloaded + entry)
		}
	}
}

func (j *judgement) runsAnyOf(known downloads) {
	var files []string
	for _, a := range j.e.Accesses {
		if a.Op == sdk.Execute {
			files = append(files, a.Resolved)
		}
	}
	for _, c := range j.e.Commands {
		if !strings.HasPrefix(c.Remote, "image:") {
			files = append(files, c.Facts[sdk.FactRuns]...)
		}
		// A launcher such as "uv run", and cmd, find a script in the folder by its bare name.
		if c.Remote == "" && len(c.Argv) > 0 && path.Ext(c.Argv[0]) != "" && !strings.ContainsAny(c.Argv[0], `/\`) && slices.Contains(known, path.Join(c.Cwd, c.Argv[0])) {
			files = append(files, path.Join(c.Cwd, c.Argv[0]))
		}
	}
	for _, file := range files {
		if entry := known.entryFor(file); entry == file {
			j.add(runsDownload.About(file + " (downloaded earlier)"))
		} else if entry != "" || file == sdk.Undetermined {
			j.add(runsDownload.About(file + " (it may be one of this session's many downloads)"))
		}
	}
}
