package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Every case happens in the same imaginary place, so that it has one result on every machine.
const (
	Home      = "/home/dev"
	Workspace = Home + "/project"
	Temp      = "/tmp"
)

// MaxSettings bounds the different settings among a plugin's cases: each takes a load of the module.
const MaxSettings = 16

// Result is what became of one case.
type Result struct {
	Case
	// Got is the verdict or the reply, or "error" if Err is set.
	Got      string
	Findings []sdk.Finding
	Err      error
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

// OK reports whether the case got what it wants. A plugin that fails misses every case,
// although a failure would deny a live call.
func (r Result) OK() bool {
	return r.Got == r.Want && (r.Rule == "" || slices.Contains(r.Rules(), r.Rule))
}

// Report is the outcome of a plugin's cases.
type Report struct {
	Results []Result
	// Unfired lists the declared rules that no case fired.
	Unfired []string
}

// Misses returns the results that are not OK.
func (r Report) Misses() []Result { return slices.DeleteFunc(slices.Clone(r.Results), Result.OK) }

// Err is nil if every case got what it wants. Otherwise it names the first that did not.
func (r Report) Err() error {
	misses := r.Misses()
	if len(misses) == 0 {
		return nil
	}
	first := misses[0]
	return fmt.Errorf("%d of %d cases failed, first line %d (%s): want %s, got %s",
		len(misses), len(r.Results), first.Line, first.label(), first.Wanted(), first.Outcome())
}

// Run loads a module and runs cases on it. The plugin gets each case's settings and never those in
// options. The error is for a module that does not load; misses are in the report.
func Run(ctx context.Context, wasm []byte, cases []Case, options host.Options) (report Report, err error) {
	r := runner{wasm: wasm, options: options, loaded: map[string]*host.Plugin{}}
	defer func() {
		for _, p := range r.loaded {
			err = errors.Join(err, p.Close())
		}
	}()
	if _, err := r.plugin(ctx, nil); err != nil {
		return report, err
	}
	for _, c := range cases {
		if err := ctx.Err(); err != nil {
			return report, err
		}
		result := Result{Case: c}
		if result.Err = r.run(ctx, &result); result.Err != nil {
			result.Got = "error"
		}
		report.Results = append(report.Results, result)
	}
	report.Unfired = r.unfired(report.Results)
	return report, nil
}

func (r *runner) unfired(results []Result) []string {
	declared := map[string]bool{}
	for _, p := range r.loaded {
		for _, rule := range p.Description().Rules {
			declared[rule.ID] = true
		}
	}
	for _, result := range results {
		for _, f := range result.Findings {
			delete(declared, f.Rule)
		}
	}
	return slices.Sorted(maps.Keys(declared))
}

type runner struct {
	wasm    []byte
	options host.Options
	loaded  map[string]*host.Plugin // by their settings
}

func (r *runner) plugin(ctx context.Context, values map[string]any) (*host.Plugin, error) {
	settings, err := config.EncodeSettings(values)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%q", settings)
	if p := r.loaded[key]; p != nil {
		return p, nil
	}
	if len(r.loaded) > MaxSettings {
		return nil, fmt.Errorf("the cases have more than %d different settings", MaxSettings)
	}
	r.options.Settings = func(string) map[string]string { return settings }
	p, err := host.Load(ctx, r.wasm, r.options)
	if err == nil {
		r.loaded[key] = p
	}
	return p, err
}

func (r *runner) run(ctx context.Context, result *Result) error {
	p, err := r.plugin(ctx, result.Settings)
	if err != nil {
		return err
	}
	if result.Text != nil {
		reply, err := p.ParseReply(ctx, *result.Text)
		result.Got = string(reply)
		return err
	}
	input, err := result.effects(p.Description())
	if err != nil {
		return err
	}
	result.Findings, err = p.Check(ctx, input)
	verdict := sdk.Pass
	for _, f := range result.Findings {
		if f.Verdict.Stricter(verdict) {
			verdict = f.Verdict
		}
	}
	result.Got = string(verdict)
	return err
}

// effects returns what the plugin would be sent for the case's call.
func (c Case) effects(d sdk.Description) ([]byte, error) {
	analyser, err := effects.New(effects.Options{
		Home: Home, Temp: []string{Temp}, Watch: d.Watch, Links: d.Links, Programs: d.Programs, Disk: c.fixture(),
	})
	if err != nil {
		return nil, err
	}
	e, err := analyser.Analyse(sdk.Call{Tool: c.Tool, Input: c.Input, Cwd: absolute(c.Cwd), Workspace: Workspace})
	if err != nil {
		return nil, err
	}
	return json.Marshal(e)
}

// carriedTimeout bounds how long a module's cases can hold up reloads.
const carriedTimeout = 2 * time.Minute

// RunCarried counts the cases that a module carries, and fails if it misses one.
func RunCarried(ctx context.Context, wasm []byte, options host.Options) (int, error) {
	cases, err := Cases(wasm)
	if err != nil || len(cases) == 0 {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, carriedTimeout, fmt.Errorf("the module's cases take more than %v", carriedTimeout))
	defer cancel()
	report, err := Run(ctx, wasm, cases, options)
	return len(cases), cmp.Or(context.Cause(ctx), err, report.Err())
}
