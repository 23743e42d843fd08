package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// RuleBadProject stops the calls in a project whose file has never been in force. No config re-grades it.
const RuleBadProject = "elfhost.bad-project"

// maxAnalysers bounds the projects whose analyser is remembered.
const maxAnalysers = 32

// projects is what the rules know of projects' files.
type projects struct {
	finder *project.Finder
	// imagined is the file in the workspace of an imaginary machine, if there is one.
	imagined []*project.File
	// options are those of the rules' own analyser, to which each project adds.
	options   effects.Options
	analysers *lru.Cache[[sha256.Size]byte, *effects.Analyser]
}

func (r *Rules) prepareProjects(options effects.Options) {
	// A teammate may lack a rule's plugin, or grade the rule more strictly, so neither is the file's fault.
	least := map[string]config.Grade{}
	for _, rule := range r.List() {
		inForce, _ := r.Config.Grade(rule.Plugin, rule.ID, sdk.Verdict(rule.Default))
		if least[rule.ID] = sdk.Verdict(rule.Default); least[rule.ID].Stricter(inForce) {
			least[rule.ID] = inForce
		}
	}
	vet := func(c *config.Config) error {
		for _, warning := range c.Warnings {
			cmp.Or(r.Loader.Logger, hclog.NewNullLogger()).Warn(warning.Error())
		}
		return c.Loosening(func(rule string) config.Grade { return cmp.Or(least[rule], sdk.Pass) })
	}
	r.projects = projects{finder: project.NewFinder(r.Loader.Place, vet, r.Loader.OnProject), options: options}
	r.projects.analysers, _ = lru.New[[sha256.Size]byte, *effects.Analyser](maxAnalysers) // Only a size below one is an error.
}

// Projects returns the files that apply to the calls in a workspace, the innermost first.
func (r *Rules) Projects(workspace string) []*project.File {
	return r.projectsSeen(&disk.View{Disk: disk.Local{}}, workspace)
}

func (r *Rules) projectsSeen(view *disk.View, workspace string) []*project.File {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(workspace), "~/"); ok {
		workspace = filepath.Join(r.Loader.Home, rest)
	}
	if !filepath.IsAbs(workspace) {
		return nil
	}
	resolved, _, _ := view.Resolve(filepath.ToSlash(filepath.Clean(workspace)), true) // The analyser refuses a loop.
	return r.projects.finder.Find(filepath.FromSlash(resolved))
}

// projectsOf finds none for a call from another machine, whose folders are not these, unless that is an imaginary one.
func (r *Rules) projectsOf(view *disk.View, workspace string, remote bool) []*project.File {
	if remote || r.machine.Disk != nil {
		return r.projects.imagined
	}
	return r.projectsSeen(view, workspace)
}

// analyserFor returns an analyser that also looks for what the files' rules need.
func (r *Rules) analyserFor(files []*project.File) (*effects.Analyser, error) {
	var watch, links, facts []string
	for _, file := range files {
		for _, set := range file.Sets() {
			watch, facts = append(watch, set.Watch...), append(facts, set.Facts...)
			for _, link := range set.Links {
				if rest, own := strings.CutPrefix(link, "./"); own {
					link = filepath.ToSlash(file.Top()) + "/" + rest
				}
				if !strings.ContainsAny(link, "*?[") { // Wildcards could use up the search that the other rules' links share.
					links = append(links, link)
				}
			}
		}
	}
	if len(watch)+len(links)+len(facts) == 0 {
		return r.Analyser, nil
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", watch, links, facts))
	if analyser, ok := r.projects.analysers.Get(key); ok {
		return analyser, nil
	}
	options := r.projects.options
	options.Watch, options.Links, options.Facts = append(watch, options.Watch...), append(links, options.Links...), append(facts, options.Facts...)
	analyser, err := effects.New(options)
	if err == nil {
		r.projects.analysers.Add(key, analyser)
	}
	return analyser, err
}

// anchored returns the effects with the file's folder as the workspace, under each of its names.
func anchored(e *sdk.Effects, file *project.File) *sdk.Effects {
	moved, top := *e, filepath.ToSlash(file.Top())
	moved.Workspace, moved.Roots = top, []string{norm.NFC.String(top)}
	for _, resolved := range e.Roots { // among which is the real path of a workspace behind a link
		if name, same := strings.CutSuffix(e.Workspace, strings.TrimPrefix(resolved, top)); same && sdk.Within(resolved, top) {
			moved.Roots = append(moved.Roots, name)
		}
	}
	return &moved
}

// grade is [config.Config.Grade], or the grade in a project's file where that is stricter.
func grade(c *config.Config, files []*project.File, plugin, rule string, found sdk.Verdict) (verdict sdk.Verdict, observed bool) {
	verdict, observed = c.Grade(plugin, rule, found)
	for _, file := range files {
		if file.Rules != nil && cmp.Or(file.Rules.Grades[rule], sdk.Pass).Stricter(verdict) {
			verdict, observed = file.Rules.Grades[rule], observed && observesProjects(c)
		}
	}
	return verdict, observed
}

func observesProjects(c *config.Config) bool {
	_, observed := c.Grade(config.ProjectFile, RuleBadProject, sdk.Deny)
	return observed
}

// addUnusable denies every call but those that could mend the file. A file tool may read it, and a change
// to it asks anyway. A command may do more than its paths show, so it asks.
func (j *Judgement) addUnusable(c *config.Config, file *project.File) {
	e, path := j.Effects, filepath.ToSlash(file.Path)
	finding := sdk.Finding{
		Verdict: sdk.Deny, Rule: RuleBadProject, Reason: "the project's rules cannot be read: " + file.Path + ": " + file.Err.Error(),
		Hint: "Tell the user to correct or remove that file. Until then, only calls on that file alone can run.",
	}
	if len(e.Accesses) > 0 && !slices.ContainsFunc(e.Accesses, func(a sdk.Access) bool { return a.Resolved != path }) {
		if finding.Verdict = sdk.Ask; len(e.Commands)+len(e.Hosts)+len(e.Unknowns) == 0 {
			return
		}
	}
	j.Answers = append(j.Answers, Answer{Plugin: config.ProjectFile, Findings: []sdk.Finding{finding}})
	j.add(config.ProjectFile, finding, !observesProjects(c))
}

// hiddenByFiles returns the patterns that the config's rule sets and a workspace's projects deny reading.
func (r *Rules) hiddenByFiles(workspace string) (patterns []string) {
	for _, set := range r.Config.RuleSets {
		patterns = append(patterns, set.Hidden...)
	}
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "?", "}", "?")
	for _, file := range r.Projects(workspace) {
		for _, set := range file.Sets() {
			for _, pattern := range set.Hidden {
				if rest, own := strings.CutPrefix(pattern, "./"); own {
					// At a fixed place the kernel would hide it, and no program built beside it could start.
					pattern = literal.Replace(filepath.ToSlash(file.Top())) + "/**/" + rest
				}
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}
