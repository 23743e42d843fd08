package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// MaxSettings bounds the different settings among a plugin's cases: each takes a load of the module.
	MaxSettings = 16
	// maxWorlds bounds the imaginary machines that are kept for later cases.
	maxWorlds = 16
)

// Result is what became of one call or message.
type Result struct {
	Case
	// Got is the verdict, as if the firewall enforced its findings, or the reply.
	Got string
	// Findings has the strictest first.
	Findings []audit.Finding
	// Err says why no rule gave a verdict. If the call could be analysed, there are Effects.
	Err     error
	Effects *sdk.Effects
}

// Rules returns the IDs of the rules that fired, each once.
func (r Result) Rules() (ids []string) {
	for _, f := range r.Findings {
		if !slices.Contains(ids, f.Rule) {
			ids = append(ids, f.Rule)
		}
	}
	return ids
}

// matches reports whether the verdict and the rule are those that are wanted, if any are.
func (r Result) matches() bool {
	verdict := r.Want == "" || r.Got == r.Want || r.Want == stop && stops(r.Got)
	return verdict && (r.Rule == "" || slices.Contains(r.Rules(), r.Rule))
}

// runner judges cases, each in its own world and with its own settings. It is safe for concurrent use.
type runner struct {
	rules *judge.Rules
	// load, unless nil, loads the plugin that is added to the rules.
	load func(ctx context.Context, settings map[string]string) (*judge.Plugin, error)
	// filled is as in [World.machine].
	filled bool

	loading sync.Mutex
	loaded  map[string]*judge.Plugin // by their settings
	worlds  *lru.Cache[[sha256.Size]byte, *judge.Rules]
}

// start loads the plugin, so that a bad module is an error before any case is read. The caller closes the runner.
func (r *runner) start(ctx context.Context) (*judge.Plugin, error) {
	r.loaded = map[string]*judge.Plugin{}
	r.worlds, _ = lru.New[[sha256.Size]byte, *judge.Rules](maxWorlds) // Only a size below 1 is an error.
	return r.plugin(ctx, nil)
}

func (r *runner) close() {
	for _, plugin := range r.loaded {
		_ = plugin.Close() // It holds only memory.
	}
}

// plugin returns nil if none is added.
func (r *runner) plugin(ctx context.Context, values map[string]any) (*judge.Plugin, error) {
	if r.load == nil && len(values) > 0 {
		return nil, errors.New(`"settings" are for a candidate plugin, and there is none`)
	} else if r.load == nil {
		return nil, nil
	}
	settings, err := config.EncodeSettings(values)
	if err != nil {
		return nil, err
	}
	r.loading.Lock()
	defer r.loading.Unlock()
	key := fmt.Sprintf("%q", settings)
	if plugin := r.loaded[key]; plugin != nil {
		return plugin, nil
	} else if len(r.loaded) > MaxSettings {
		return nil, fmt.Errorf("the cases have more than %d different settings", MaxSettings)
	}
	plugin, err := r.load(ctx, settings)
	if err == nil {
		r.loaded[key] = plugin
	}
	return plugin, err
}

// rulesFor returns the rules with the case's settings, in its world.
func (r *runner) rulesFor(ctx context.Context, c Case) (*judge.Rules, error) {
	described, err := json.Marshal([]any{c.World, c.Settings}, json.Deterministic(true))
	key := sha256.Sum256(described)
	if rules, found := r.worlds.Get(key); found || err != nil {
		return rules, err
	}
	rules := r.rules
	plugin, err := r.plugin(ctx, c.Settings)
	if plugin != nil {
		rules, err = rules.With(plugin)
	}
	if err == nil {
		rules, err = rules.On(c.machine(r.filled))
	}
	if err == nil {
		r.worlds.Add(key, rules)
	}
	return rules, err
}

// run judges one call, and updates the labels that its session holds. If the case cannot be
// set up, the result has an error and no verdict.
func (r *runner) run(ctx context.Context, c Case, held *label.Set) Result {
	rules, err := r.rulesFor(ctx, c)
	if err != nil {
		return Result{Case: c, Err: err}
	}
	call := sdk.Call{Tool: c.Tool, Input: c.Input, Touches: c.Touches, Observed: c.Observed, Cwd: c.absolute(c.Cwd), Workspace: c.workspace()}
	j, left := rules.JudgeNext(ctx, call, *held)
	*held = left
	result := Result{Case: c, Got: string(sdk.Pass), Findings: j.Findings, Effects: j.Effects}
	rank := map[sdk.Verdict]int{sdk.Ask: 1, sdk.Advise: 2}
	slices.SortStableFunc(j.Findings, func(a, b audit.Finding) int { return rank[a.Verdict] - rank[b.Verdict] })
	if len(j.Findings) > 0 {
		result.Got = string(j.Findings[0].Verdict)
	}
	for _, f := range j.Findings {
		if f.Rule == judge.RuleBadCall || f.Rule == judge.RulePluginFailed {
			result.Err = cmp.Or(result.Err, errors.New(f.Reason))
		}
	}
	return result
}
