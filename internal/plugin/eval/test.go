package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/daemon/state"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

// OK reports whether a plugin's case got what it wants. A plugin that fails misses every case,
// although a failure would deny a live call.
func (r Result) OK() bool { return r.Err == nil && r.matches() }

// Report is the outcome of a plugin's cases.
type Report struct {
	// Results has one for each message, and for each call of a sequence.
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
	return fmt.Errorf("%d of %d cases failed, first line %s (%s): want %s, got %s",
		len(misses), len(r.Results), first.position(), first.label(), first.Wanted(), first.Outcome())
}

// alone returns a runner for a module with no other rules, and with no settings but a case's.
func alone(wasm []byte, options host.Options) *runner {
	return &runner{
		rules: &judge.Rules{Loader: judge.Loader{Place: state.Place{Home: defaultHome}}, Config: &config.Config{}},
		load: func(ctx context.Context, settings map[string]string) (*judge.Plugin, error) {
			options.Settings = func(string) map[string]string { return settings }
			loaded, err := host.Load(ctx, wasm, options)
			if err != nil {
				return nil, err
			}
			return &judge.Plugin{Plugin: loaded, Name: loaded.Description().Name}, nil
		},
	}
}

// Test loads a module and runs cases on it, in order. The plugin gets each case's settings and never
// those in options. The error is for a module that does not load; misses are in the report.
func Test(ctx context.Context, wasm []byte, cases []Case, options host.Options) (report Report, err error) {
	r := alone(wasm, options)
	defer r.close()
	if _, err := r.start(ctx); err != nil {
		return report, err
	}
	steps := func(yield func(Case, error) bool) {
		for i, c := range cases {
			for _, step := range c.steps(i) {
				if !yield(step, nil) {
					return
				}
			}
		}
	}
	err = calls.Each(ctx, steps, 1, func(c Case, labels *calls.Labels) Result {
		if c.Text != nil {
			return r.reply(ctx, c)
		}
		return r.run(ctx, c, &labels[0])
	}, func(result Result) { report.Results = append(report.Results, result) })
	report.Unfired = r.unfired(report.Results)
	return report, err
}

func (r *runner) reply(ctx context.Context, c Case) Result {
	plugin, err := r.plugin(ctx, c.Settings)
	if err != nil {
		return Result{Case: c, Err: err}
	}
	reply, err := plugin.ParseReply(ctx, *c.Text)
	return Result{Case: c, Got: string(reply), Err: err}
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

// carriedTimeout bounds how long a module's cases can hold up reloads.
const carriedTimeout = 2 * time.Minute

// TestCarried counts the cases that a module carries, and fails if it misses one.
func TestCarried(ctx context.Context, wasm []byte, options host.Options) (int, error) {
	cases, err := Carried(wasm)
	if err != nil || len(cases) == 0 {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, carriedTimeout, fmt.Errorf("the module's cases take more than %v", carriedTimeout))
	defer cancel()
	report, err := Test(ctx, wasm, cases, options)
	return len(cases), cmp.Or(context.Cause(ctx), err, report.Err())
}
