// Package eval runs labelled calls: a plugin's own cases, a researcher's files against any rules, and
// calls of known risk against the guardian's model.
package eval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

// Options tunes a run.
type Options struct {
	// Alone takes every other plugin away from a candidate that has a module.
	Alone bool
	// Misses is how many calls each list in a score may hold.
	Misses int
	// Progress, if set, is called after each call.
	Progress func(calls int)
}

// Run scores one candidate, or two side by side, in one pass over the files. A line that holds no
// case is counted in the scores; see [Score.Err].
func Run(ctx context.Context, candidates []calls.Candidate, files *calls.Files, options Options) ([]*Score, error) {
	if len(candidates) > len(calls.Labels{}) {
		return nil, errors.New("at most two candidates can be scored side by side")
	}
	if options.Alone && !slices.ContainsFunc(candidates, func(c calls.Candidate) bool { return c.Module != nil }) {
		return nil, errors.New("only a candidate plugin can be scored alone")
	}
	var runners []*runner
	var scores []*Score
	for _, candidate := range candidates {
		r := beside(candidate, options.Alone)
		defer r.close()
		plugin, err := r.start(ctx)
		if plugin != nil {
			err = plugin.RequireFirewall()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", candidate.Name, err)
		}
		runners, scores = append(runners, r), append(scores, newScore(candidate.Name, options.Misses))
	}
	type judged struct {
		where   string
		results []Result
	}
	err := calls.Each(ctx, casesIn(files), runtime.GOMAXPROCS(0), func(c located, labels *calls.Labels) judged {
		results := make([]Result, len(runners))
		for i, r := range runners {
			if results[i].Err = c.fault; c.fault == nil {
				results[i] = r.run(ctx, c.Case, &labels[i])
			}
		}
		return judged{c.file + ":" + c.position(), results}
	}, func(j judged) {
		for i, result := range j.results {
			scores[i].add(j.where, result)
		}
		if len(scores) > 1 {
			scores[1].compare(j.where, j.results[0], j.results[1])
		}
		if options.Progress != nil {
			options.Progress(scores[0].Calls)
		}
	})
	for _, score := range scores {
		score.finish()
	}
	return scores, err
}

// beside returns a runner that adds the candidate's module, if it has one, to its rules.
func beside(candidate calls.Candidate, only bool) *runner {
	r, name := &runner{rules: candidate.Rules, filled: true}, ""
	if candidate.Module == nil {
		return r
	} else if only {
		r.rules = &judge.Rules{Loader: r.rules.Loader, Config: r.rules.Config}
	}
	r.load = func(ctx context.Context, settings map[string]string) (*judge.Plugin, error) {
		c := *r.rules.Config
		if len(settings) > 0 { // By now the first load, which has none, has given the name.
			c.Plugins = config.Plugins{name: {Settings: settings}}
		}
		plugin, err := r.rules.Loader.Load(ctx, &c, candidate.Module)
		if err == nil {
			name = plugin.Name
		}
		return plugin, err
	}
	return r
}

// located is a call in a file, or the fault where one should be.
type located struct {
	Case
	file  string
	fault error
}

// SessionID keeps the sessions of different files apart.
func (l located) SessionID() string {
	if l.Session == "" {
		return ""
	}
	return l.file + "\x00" + l.Session
}

func casesIn(files *calls.Files) iter.Seq2[located, error] {
	return func(yield func(located, error) bool) {
		sequences := 0
		for _, file := range files.Paths {
			for line, err := range files.Lines(file) {
				c := Case{Line: line.Number}
				if err == nil {
					err = c.parse(line.Text)
				}
				if err == nil && c.Text != nil {
					err = errors.New("this is a reply parser's case, which only `elfhost plugin test` runs")
				}
				steps := []Case{{Line: line.Number}}
				if sequences++; err == nil {
					steps = c.steps(sequences)
				}
				for _, step := range steps {
					if !yield(located{step, file, err}, nil) {
						return
					}
				}
			}
		}
	}
}
