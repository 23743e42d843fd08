package sdk

import (
	"errors"
	"slices"
)

// Plugin is a plugin written in Go. A firewall sets Commands, Check or both, and a reply parser ParseReply.
type Plugin struct {
	// Name, Version, Rules, Watch, Links, Hidden, Programs and Facts are as in [Description].
	Name, Version string
	Rules         []Rule
	Watch, Links  []string
	Hidden        []string
	Programs      []Program
	Facts         []string
	// Commands are rules that need no code. They need not be listed in Rules, nor their facts in Facts.
	Commands []CommandRule
	// Check makes this a firewall plugin. It returns every objection to a call; a panic denies the call.
	Check func(*Effects) []Finding
	// ParseReply makes this a reply parser. It says what a chat message means.
	ParseReply func(text string) Reply
	// Configure, if set, runs before the first call and may fill in the other fields. An error
	// keeps the plugin from loading. It must succeed with no settings, since the host learns a
	// plugin's name before it can pick the settings for that name.
	Configure func(*Plugin, Settings) error
}

// served is what the module's exports run.
var served guest

// Serve makes p this module's plugin. Call it from init: a module's main never runs.
func Serve(p Plugin) { served = guest{declared: p} }

// Settings returns the operator's setting with the given key, or "".
type Settings func(key string) string

// List decodes a setting that is a JSON list of strings. A missing setting is an empty list.
func (s Settings) List(key string) ([]string, error) {
	setting := s(key)
	if setting == "" {
		return nil, nil
	}
	d := decoder{data: []byte(setting)}
	items := d.texts()
	if d.err != nil {
		return nil, errors.New(`setting "` + key + `" must be a list of strings, such as ["a", "b"]`)
	}
	return items, nil
}

// guest turns a Plugin into the ABI's three functions from JSON to JSON.
type guest struct {
	declared   Plugin
	configured *Plugin
}

func (g *guest) plugin(s Settings) (*Plugin, error) {
	if g.configured != nil {
		return g.configured, nil
	}
	p := g.declared
	if p.Configure != nil {
		if err := p.Configure(&p, s); err != nil {
			return nil, err
		}
	}
	if err := p.addCommandRules(); err != nil {
		return nil, err
	}
	if (p.Check == nil) == (p.ParseReply == nil) {
		return nil, errors.New("call sdk.Serve from init, with either Check or ParseReply")
	}
	g.configured = &p
	return &p, nil
}

// addCommandRules has Rules and Check cover the Commands.
func (p *Plugin) addCommandRules() error {
	matcher, err := NewCommandMatcher(p.Commands...)
	if err != nil || len(p.Commands) == 0 {
		return err
	}
	for _, rule := range p.Commands {
		if !slices.Contains(p.Rules, rule.Rule) {
			p.Rules = append(slices.Clip(p.Rules), rule.Rule)
		}
		for fact := range rule.Facts {
			p.Facts = append(slices.Clip(p.Facts), fact)
		}
	}
	slices.Sort(p.Facts)
	p.Facts = slices.Compact(p.Facts)
	rules, check := p.Commands, p.Check
	p.Check = func(e *Effects) (found []Finding) {
		for i := range e.Commands {
			for _, hit := range matcher.AppendHits(nil, &e.Commands[i]) {
				if finding := rules[hit].About(e.Commands[i].Name()); !slices.Contains(found, finding) {
					found = append(found, finding)
				}
			}
		}
		if check != nil {
			found = append(found, check(e)...)
		}
		return found
	}
	return nil
}

func (g *guest) describe(s Settings, _ []byte) ([]byte, error) {
	g.configured = nil // the host describes again once it knows the settings
	p, err := g.plugin(s)
	if err != nil {
		return nil, err
	}
	kind := KindFirewall
	if p.Check == nil {
		kind = KindReplyParser
	}
	return encodeDescription(p, kind), nil
}

var hashedArgument = Rule{
	ID: "unknown.argument", Verdict: Ask, Reason: "a rule needs this argument, which it cannot see", Hint: "Tell the user what the argument holds.",
}

func (g *guest) check(s Settings, input []byte) ([]byte, error) {
	p, err := g.plugin(s)
	if err != nil {
		return nil, err
	}
	e, err := decodeEffects(input)
	if err != nil {
		return nil, err
	}
	findings := p.Check(e)
	for _, name := range e.hashed {
		findings = append(findings, hashedArgument.About(name))
	}
	return encodeAnswer(Answer{findings, e.left}), nil
}

func (g *guest) parseReply(s Settings, input []byte) ([]byte, error) {
	p, err := g.plugin(s)
	if err != nil {
		return nil, err
	}
	d, text := decoder{data: input}, ""
	for ok := d.object(); ok; ok = d.more('}') {
		if d.key() == "text" {
			text = d.text()
		} else {
			d.raw()
		}
	}
	if d.err != nil {
		return nil, errors.New("unreadable message: " + d.err.Error())
	}
	return []byte(`{"reply":` + quote(p.ParseReply(text)) + `}`), nil
}
