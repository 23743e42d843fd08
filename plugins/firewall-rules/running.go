package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var runSocket = ask("run.socket", "a service outside elfhost run could act for the program, unconfined", "Ask the user to approve it, or to do this outside elfhost run.")

// plainSockets belong to services that start no program for their clients.
var plainSockets = sdk.MustMatcher(
	"{,/var}/run/{nscd,systemd/{resolve,userdb,journal},avahi-daemon,postgresql,mysqld,redis*,pcscd}/", "/var/lib/sss/pipes/",
	".s.PGSQL.*", "mysql{,d}.sock", "redis.sock", "S.{gpg-agent*,keyboxd,dirmngr}",
)

// packages hold other people's files, which have every sort of name and are nobody's settings.
var packages = sdk.MustMatcher("node_modules/", "{site,dist}-packages/", "**/vendor/bundle/")

func (j *judgement) connect(a sdk.Access) {
	if a.Purpose != sdk.OwnFile && len(plainSockets.AppendHits(nil, j.e, a.Resolved, false)) == 0 {
		j.add(j.finding(runSocket, a, a.Resolved))
	}
}

// ordinary reports whether a running program's access is everyday work, although a pattern matches its path.
func (j *judgement) ordinary(a sdk.Access, path string, hit sdk.Hit) bool {
	if j.e.Tool != sdk.ToolProgram || a.From == "" {
		return false
	}
	id, inProject := j.owners[hit.Pattern].ID, j.e.InWorkspace(path)
	if a.Purpose == sdk.OwnFile {
		checkedOut := inProject && (strings.HasPrefix(id, "startup.") || id == "persist.file") && !strings.Contains(path, "/.git/")
		if strings.HasPrefix(id, "secret.") || checkedOut || id == "persist.file" && strings.HasSuffix(path, "/.git/config") {
			return true
		}
	}
	// An unpacked package or a test's folder may hold a .npmrc or a .claude of its own.
	if !a.Changes() || !j.byName[hit.Pattern] || sdk.Within(j.e.Workspace, path) || sdk.Within(j.e.Home, path) {
		return false
	}
	if a.Op == sdk.Delete && a.New && !a.Dir && inProject && !strings.HasPrefix(id, "gate.") {
		return true // The same run put it there, as by cloning.
	}
	for _, found := range packages.AppendHits(nil, j.e, path, false) {
		// The name must lie inside the package, which a whole workspace or home folder does not.
		inner := strings.Count(strings.TrimPrefix(strings.TrimPrefix(path, j.e.Workspace), j.e.Home), "/")
		if found.Depth > max(hit.Depth, 0) && found.Depth < inner {
			return true
		}
	}
	return !inProject && (inTemp(j.e, path) || isScratch(j.e, path) && hit.Depth >= 0)
}

// hidden returns those of a rule's patterns that a running program may not simply read. Of the
// built-in ones that is the home folder's, since programs do load their project's secrets.
func (r *pathRule) hidden(patterns []string) []string {
	if !r.watched || !r.covers(target{Access: sdk.Access{Op: sdk.Read, Secret: sdk.Undetermined}, path: "/file"}) {
		return nil
	}
	builtIn := slices.DeleteFunc(sdk.LinkNames(r.patterns...), func(name string) bool { return !strings.HasPrefix(name, "~/") })
	return append(builtIn, patterns[len(r.patterns):]...)
}
