package git

import (
	"cmp"
	"slices"
	"strings"
)

// Remote is the other side of a push, fetch or pull.
type Remote struct {
	// URLs are what git would contact, without any user name or password. There can be several.
	URLs []string
	// Updates are what a push would do to the remote's refs.
	Updates []Update
	// Prunes is true if a push also deletes whatever the remote has and this repository lacks.
	// Updates lists those that have been fetched.
	Prunes bool
	// Unknown, if not empty, says why the rest may be wrong or incomplete.
	Unknown string
}

// Update is a change to a ref on a remote.
type Update struct {
	// Branch is a branch's name, or in full any other ref's, such as refs/tags/v1.
	Branch string
	// Force is true for a plain forced push, and not for --force-with-lease.
	Force, Delete bool
}

// remote follows the changes that redirect a later push, or take away what holds a commit.
func remote(c *call) {
	words := c.words()
	name := at(words, 1)
	switch key := "remote." + name + ".url"; at(words, 0) {
	case "add": // which fails if the remote exists
		c.local[key] = slices.Concat(c.config[key], []string{at(words, 2)})
	case "set-url":
		if c.has("--push") {
			key = "remote." + name + ".pushurl"
		}
		if c.local[key] = []string{at(words, 2)}; c.has("--add", "--delete") {
			c.local[key] = slices.Concat(c.config[key], c.local[key])
		}
	case "rename":
		c.local["remote."+at(words, 2)+".url"] = c.config[key]
	case "remove", "rm":
		c.local[key] = nil
		for _, ref := range c.refs(remotes + name + "/") {
			c.doubtful[ref] = true
		}
	}
}

// defaultRemote returns the remote that the current branch fetches from.
func (c *call) defaultRemote() string {
	if all := c.config.subsections("remote", "url"); len(all) == 1 {
		return cmp.Or(c.config.get("branch."+c.branch()+".remote"), all[0])
	}
	return cmp.Or(c.config.get("branch."+c.branch()+".remote"), "origin")
}

// contact adds the URLs of a remote, which may be given as a URL itself.
func (c *call) contact(name string, pushing bool) {
	urls, rewrites := c.config["remote."+name+".url"], []string{"insteadof"}
	if explicit := c.config["remote."+name+".pushurl"]; pushing && len(explicit) > 0 {
		urls = explicit
	} else if pushing {
		rewrites = []string{"pushinsteadof", "insteadof"}
	} else {
		urls = urls[:min(len(urls), 1)]
	}
	remote := c.facts.Remote
	if len(urls) == 0 {
		if urls = []string{name}; !strings.ContainsAny(name, ":/.$") && !c.exists(join(c.cwd, name)) {
			remote.Unknown = "the remote is not configured"
			return
		}
	}
	for _, url := range urls {
		if url = withoutUser(c.rewrite(url, rewrites)); atRunTime(url) {
			remote.Unknown = errRunTime.Error()
		}
		remote.URLs = append(remote.URLs, url)
	}
}

// rewrite applies the longest matching prefix of the first of the settings that has one.
func (c *call) rewrite(url string, settings []string) string {
	for _, setting := range settings {
		result, longest := "", -1
		if !c.spend(len(c.config) * 16) {
			break
		}
		for _, base := range c.config.subsections("url", setting) {
			for _, prefix := range c.config["url."+base+"."+setting] {
				if rest, ok := strings.CutPrefix(url, prefix); c.spend(16) && ok && len(prefix) > longest {
					result, longest = base+rest, len(prefix)
				}
			}
		}
		if longest >= 0 {
			return result
		}
	}
	return url
}

// withoutUser removes what precedes the host, since facts are recorded and it can be a token.
func withoutUser(url string) string {
	start := 0
	if i := strings.Index(url, "://"); i >= 0 {
		start = i + len("://")
	}
	authority, _, _ := strings.Cut(url[start:], "/")
	if start == 0 { // user@host:path
		authority = authority[:strings.Index(authority, ":")+1]
	}
	return url[:start] + url[start+strings.LastIndex(authority, "@")+1:]
}

func fetch(c *call) {
	c.fetched, c.facts.Remote = true, &Remote{}
	names := []string{cmp.Or(at(c.words(), 0), c.defaultRemote())}
	if c.has("--all") {
		names = c.config.subsections("remote", "url")
	} else if c.has("--multiple") {
		names = c.words()
	} else if group := c.config["remotes."+names[0]]; len(group) > 0 {
		names = strings.Fields(strings.Join(group, " "))
	}
	for _, name := range names {
		c.contact(name, false)
	}
}

// mapRef maps a ref from one side of a refspec to the other.
func mapRef(name, from, to string) (string, bool) {
	prefix, suffix, wild := strings.Cut(from, "*")
	middle, ok := strings.CutPrefix(name, prefix)
	if !wild || !ok || !strings.HasSuffix(middle, suffix) {
		return to, name == from
	}
	return strings.Replace(to, "*", strings.TrimSuffix(middle, suffix), 1), true
}

// mapThrough maps a ref by the first of the refspecs that matches it.
func mapThrough(name string, refspecs []string) (mapped string, forced bool) {
	for _, refspec := range refspecs {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if mapped, ok := mapRef(name, from, cmp.Or(to, from)); ok {
			return mapped, strings.HasPrefix(refspec, "+")
		}
	}
	return "", false
}

// tracking returns the local ref that mirrors a remote's ref, or "".
func (c config) tracking(remote, name string) string {
	if remote != "." {
		name, _ = mapThrough(name, c["remote."+remote+".fetch"])
	}
	if !plain(name) {
		return ""
	}
	return name
}

func push(c *call) {
	words, branch := c.words(), c.branch()
	name := cmp.Or(at(words, 0), c.value("--repo"), c.config.get("branch."+branch+".pushremote"), c.config.get("remote.pushdefault"), c.defaultRemote())
	mirror := c.has("--mirror") || c.config.isTrue("remote."+name+".mirror")
	c.facts.Remote = &Remote{Prunes: mirror || c.has("--prune")}
	c.contact(name, true)
	refspecs := slices.Clone(words[min(len(words), 1):])
	if i := slices.Index(refspecs, "tag"); i >= 0 && i+1 < len(refspecs) {
		refspecs = slices.Replace(refspecs, i, i+2, "refs/tags/"+refspecs[i+1])
	}
	if c.has("--tags") {
		refspecs = append(refspecs, "refs/tags/*")
	}
	switch configured, mode := c.config["remote."+name+".push"], c.config.get("push.default"); {
	case c.dry():
		return
	case mirror:
		refspecs = []string{"+refs/*"}
	case c.has("--all", "--branches"):
		refspecs = append(refspecs, heads+"*")
	case len(refspecs) > 0 || mode == "nothing" && len(configured) == 0:
	case len(configured) > 0:
		refspecs = configured
	case mode == "matching":
		refspecs = []string{":"}
	default:
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		if c.spend(fileCost+16*len(refspecs)) || c.gitDir == "" {
			c.pushRefspec(name, refspec, len(words) > 1)
		}
	}
}

func (c *call) pushRefspec(remote, refspec string, typed bool) {
	refspec, forced := strings.CutPrefix(refspec, "+")
	from, to, paired := strings.Cut(refspec, ":")
	if atRunTime(refspec) || c.cloned && strings.Contains(refspec, "*") {
		c.facts.Remote.Unknown = "the branches are known only at run time"
	}
	switch {
	case strings.HasPrefix(refspec, "^"):
	case c.has("-d", "--delete") || from == "" && to != "":
		c.pushRef(remote, "", cmp.Or(to, from), forced)
	case refspec == ":" || strings.Contains(from, "*"):
		// The remote may have branches that were never fetched, so ":" may match any.
		from = cmp.Or(from, heads+"*")
		to = cmp.Or(to, from)
		for _, name := range c.refs("refs/") {
			if mapped, ok := mapRef(name, from, to); c.spend(16) && ok && c.spend(fileCost+16*len(c.config["remote."+remote+".fetch"])) {
				c.pushRef(remote, c.id(name), mapped, forced)
			}
		}
		for _, name := range c.refs(remotes + remote + "/") {
			theirs := heads + strings.TrimPrefix(name, remotes+remote+"/")
			if ours, ok := mapRef(theirs, to, from); c.facts.Remote.Prunes && ok && theirs != heads+"HEAD" && c.ref(ours) == "" {
				c.pushRef(remote, "", theirs, forced)
			}
		}
	case paired:
		if strings.HasPrefix(c.fullName(from), "refs/tags/") && !strings.HasPrefix(to, "refs/") && c.fullName(remotes+remote+"/"+to) == "" {
			to = "refs/tags/" + to
		}
		c.pushRef(remote, c.revision(from), to, forced)
	default:
		full, _ := c.follow(cmp.Or(c.fullName(from), heads+from), c.ref)
		if !strings.HasPrefix(full, "refs/") {
			c.facts.Remote.Unknown = "the branch cannot be worked out"
			return
		}
		// The config applies to a branch that is named, and to a plain push, but not to a typed HEAD.
		to, key := full, "branch."+strings.TrimPrefix(full, heads)
		if mode := c.config.get("push.default"); !typed || from != "HEAD" {
			if mapped, force := mapThrough(full, c.config["remote."+remote+".push"]); mapped != "" {
				to, forced = mapped, forced || force
			} else if (mode == "upstream" || mode == "tracking") && (typed || len(c.config["remote."+remote+".push"]) == 0) {
				to = cmp.Or(c.config.get(key+".merge"), full)
			}
		}
		c.pushRef(remote, cmp.Or(c.id(full), unresolved), to, forced)
	}
}

// pushRef records that the remote's ref becomes a commit, or is deleted with "".
func (c *call) pushRef(remote, commit, name string, forced bool) {
	if strings.HasPrefix(name, "heads/") || strings.HasPrefix(name, "tags/") {
		name = "refs/" + name
	} else if commit == "" && c.fullName("refs/tags/"+name) != "" && c.fullName(remotes+remote+"/"+name) == "" {
		name = "refs/tags/" + name
	} else if !strings.HasPrefix(name, "refs/") {
		name = heads + name
	}
	update := Update{Branch: strings.TrimPrefix(name, heads), Force: forced || c.forced(), Delete: commit == ""}
	c.facts.Remote.Updates = append(c.facts.Remote.Updates, update)
	if tracking := c.config.tracking(remote, name); strings.HasPrefix(tracking, remotes) {
		c.moved[tracking] = commit
	}
}
