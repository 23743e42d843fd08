// Firewall-rules is the built-in firewall plugin. Its rules are the tables in rules.go.
//
// The settings "deny", "deny_write" and "except" are lists of patterns, as for [sdk.Matcher].
package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func init() { sdk.Serve(sdk.Plugin{Name: "firewall-rules", Version: "1.0.0", Configure: configure}) }

func main() {}

// firewall is the rules, compiled with the operator's settings.
type firewall struct {
	paths    *sdk.Matcher
	owners   []*pathRule // the rule of each pattern in paths
	byName   []bool      // whether each is a built-in one that holds in any folder
	except   *sdk.Matcher
	commands *sdk.CommandMatcher
	// binaries are the paths of the gate's own program, and gateNames the names that it is run by.
	binaries, gateNames []string
}

func configure(p *sdk.Plugin, settings sdk.Settings) (err error) {
	var fw firewall
	var patterns []string
	for i := range pathRules {
		rule := &pathRules[i]
		own, err := rule.allPatterns(settings)
		if err != nil {
			return err
		}
		p.Hidden = append(p.Hidden, rule.hidden(own)...)
		for n, pattern := range own {
			fw.byName = append(fw.byName, n < len(rule.patterns) && !strings.ContainsAny(pattern[:1], "/?~"))
			patterns, fw.owners = append(patterns, pattern), append(fw.owners, rule)
		}
		if rule.watched {
			p.Watch = append(p.Watch, sdk.WatchNames(own...)...)
		}
		if !rule.linksOut {
			p.Links = append(p.Links, sdk.LinkNames(own...)...)
		}
		p.Rules = append(p.Rules, rule.Rule)
	}
	private, _ := settings.List(sdk.SettingPrivate) // allPatterns has checked it
	for _, path := range private {
		p.Links = append(p.Links, path+"/plugins") // it lies deeper than the host looks by itself
	}
	p.Rules, p.Check = append(p.Rules, otherRules...), fw.check

	for _, rule := range commandRules {
		if !slices.Contains(p.Rules, rule.Rule) {
			p.Rules = append(p.Rules, rule.Rule)
		}
	}
	fw.commands = sdk.MustCommandMatcher(commandRules...)
	if fw.paths, err = sdk.NewMatcher(patterns...); err != nil {
		return err
	}
	if fw.binaries, err = settings.List(sdk.SettingBinary); err != nil {
		return err
	}
	fw.gateNames = []string{"elfhost"}
	for _, binary := range fw.binaries {
		fw.gateNames = append(fw.gateNames, programName(binary))
	}
	excepted, err := settings.List("except")
	if err == nil && len(excepted) > 0 {
		fw.except, err = sdk.NewMatcher(excepted...)
	}
	return err
}

func (r *pathRule) allPatterns(settings sdk.Settings) ([]string, error) {
	if r.setting == "" {
		return r.patterns, nil
	}
	more, err := settings.List(r.setting)
	if r.gate { // the host gives paths, not patterns
		literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "?", "}", "?")
		for i, path := range more {
			more[i] = literal.Replace(path)
		}
	}
	return slices.Concat(r.patterns, more), err
}

// judgement gathers the findings on one call.
type judgement struct {
	*firewall
	e        *sdk.Effects
	findings []sdk.Finding
	counts   map[string]int // findings by rule
	// exclusions are what the call could add to leave out the files that were objected to.
	exclusions []string
	// links are the other names by which the call runs the gate's program.
	links []string
	// findsGate says that some command looks up the gate's process.
	findsGate bool
}

func (fw *firewall) check(e *sdk.Effects) []sdk.Finding {
	j := judgement{firewall: fw, e: e, findsGate: slices.ContainsFunc(e.Commands, findsGate)}
	for _, a := range e.Accesses {
		j.access(a)
		j.noteLink(a)
	}
	for i := range e.Commands {
		j.command(&e.Commands[i])
	}
	for _, u := range e.Unknowns {
		j.unknown(u)
	}
	j.tool()
	j.copies()
	j.earlierDownloads()
	j.leaveOut()
	return j.findings
}

// maxPerRule keeps the answer to "rm ~/Pictures/*" short. Operators grade by rule, so no verdict changes.
const maxPerRule = 32

func (j *judgement) add(f sdk.Finding) {
	if j.counts[f.Rule] == maxPerRule || slices.Contains(j.findings, f) {
		return
	}
	if j.counts == nil {
		j.counts = map[string]int{}
	}
	j.counts[f.Rule]++
	j.findings = append(j.findings, f)
}
