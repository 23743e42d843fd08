// Package replay judges past calls again, from the audit log, files or transcripts, and reports what
// rules would have stopped, or which verdicts a candidate would change.
package replay

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The causes for which a call is not judged, or not exactly.
const (
	causeUnreadable = "the line cannot be read"
	causeNoEffects  = "the call could not be analysed, so no rule saw it"
	causeMasked     = "credentials were masked in the record"
	causeTruncated  = "the record was too long, and was shortened"
	causeWatch      = "a recursive read was searched for other file names than are watched now"
	causeCommit     = "a commit may not have been searched for secrets"
	causePrograms   = "a command was analysed without the candidate's rows for its program"
	causeFacts      = "a command was recorded without looking for the facts that the candidate asks for"
	causeTool       = "a call was analysed without the candidate's description of its tool"
	causeRoots      = "paths were recorded under other workspace roots than the candidate's"
)

// Options tunes a replay.
type Options struct {
	// Examples is how many calls to list for each rule and caveat.
	Examples int
	// Progress, if set, is called after each call.
	Progress func(calls int)
}

func (o Options) progress(calls int) {
	if o.Progress != nil {
		o.Progress(calls)
	}
}

// Run judges each call by rules, and again by a candidate. Nothing is enforced.
func Run(ctx context.Context, rules *judge.Rules, candidate calls.Candidate, source Source, options Options) (*Report, error) {
	c, report := comparison{before: rules, after: candidate.Rules}, NewReport(judge.PluginInfo{}, options.Examples)
	if candidate.Module != nil {
		var err error
		if c.plugin, err = c.after.Loader.Load(ctx, c.after.Config, candidate.Module); err != nil {
			return nil, fmt.Errorf("the candidate cannot be replayed: %w", err)
		}
		defer func() { _ = c.plugin.Close() }()
		if c.after, err = c.after.With(c.plugin); err != nil {
			return nil, err
		}
		report = NewReport(c.plugin.Info(), options.Examples)
	}
	if candidate.Rules != rules {
		report.Config = candidate.Name
	}
	c.otherPrograms = otherPrograms(c.before, c.after)
	c.otherFacts = slices.Contains(c.after.Facts(), sdk.FactGitSecrets) && !slices.Contains(rules.Facts(), sdk.FactGitSecrets)
	err := calls.Each(ctx, source, runtime.GOMAXPROCS(0), func(item Item, labels *calls.Labels) judged {
		return c.judge(ctx, item, labels)
	}, func(j judged) {
		report.count(j)
		options.progress(report.Calls)
	})
	report.Sort()
	return report, err
}

// comparison is the rules in force and the candidate's.
type comparison struct {
	before, after *judge.Rules
	// plugin is the candidate's, if it has one.
	plugin *judge.Plugin
	// otherPrograms holds the programs for which the two have different rows.
	otherPrograms map[string]bool
	// otherFacts says that only the candidate asks for the one fact that is not always recorded.
	otherFacts bool
}

// judged is what became of an item. It has an outcome unless it was skipped.
type judged struct {
	example Example
	outcome *Outcome
	caveats []string
}

func (c comparison) judge(ctx context.Context, item Item, labels *calls.Labels) judged {
	result := judged{example: Example{Where: item.Where}}
	var before, after judge.Judgement
	switch {
	case item.Fault != nil:
		result.example.Reason, result.caveats = redact.Text(item.Fault.Error()), []string{causeUnreadable}
		return result
	case item.Call != nil:
		before, labels[0] = c.before.JudgeNext(ctx, *item.Call, labels[0])
		after, labels[1] = c.after.JudgeNext(ctx, *item.Call, labels[1])
	case item.Record.Effects != nil:
		before, after = c.judgeRecord(ctx, item.Record, labels)
		result.caveats = c.inexactness(item.Record)
	}
	if before.Effects == nil {
		result.example.Reason, result.caveats = redact.Text(before.Reason), []string{causeNoEffects}
		return result
	}
	result.outcome = &Outcome{Before: judge.Strictest(before.Findings), After: judge.Strictest(after.Findings)}
	result.outcome.Own = judge.Strictest(slices.DeleteFunc(after.Findings, func(f audit.Finding) bool { return c.plugin != nil && !c.plugin.Owns(f) }))
	if o := result.outcome; o.Before.Verdict != o.After.Verdict || len(result.caveats) > 0 {
		secrets := redact.ForEffects(before.Effects) // A reason can quote the call.
		result.example.Call, o.Before.Reason, o.After.Reason = calls.MaskedSummary(before.Effects), secrets.Text(o.Before.Reason), secrets.Text(o.After.Reason)
	}
	return result
}

func (c comparison) judgeRecord(ctx context.Context, record *audit.Record, labels *calls.Labels) (before, after judge.Judgement) {
	// The candidate's labels take the place of those that the rules in force left during the replay.
	effects, replaced := *record.Effects, labels[0].All()
	older := slices.DeleteFunc(slices.Clone(effects.Labels), func(l string) bool { return slices.Contains(replaced, l) })
	effects.Labels = label.Set{"older": older, "own": labels[1].All()}.All()
	before = c.before.JudgeEffects(ctx, record.Effects, c.before.Plugins.Enforced(sdk.KindFirewall)...)
	after = c.after.JudgeEffects(ctx, &effects, c.after.Plugins.Enforced(sdk.KindFirewall)...)
	// A call that a person or the guardian refused left nothing, whatever the rules say of it.
	refused := record.Decision != nil && record.Decision.Verdict == sdk.Deny && before.Verdict != sdk.Deny
	for i, j := range []*judge.Judgement{&before, &after} {
		if j.Fit(labels[i]); !refused && j.Verdict != sdk.Deny {
			labels[i], _ = labels[i].With(j.Labels())
		}
	}
	return before, after
}

// inexactness lists the ways in which a record may differ from the effects that its call would have now.
func (c comparison) inexactness(record *audit.Record) (causes []string) {
	effects, before, after := record.Effects, c.before.Config, c.after.Config
	otherNames := c.after.Watch != c.before.Watch || (record.Decision != nil && record.Decision.Watch != c.before.Watch)
	for _, check := range []struct {
		cause   string
		applies bool
	}{
		{causeMasked, record.EffectsMasked},
		{causeTruncated, record.Truncated},
		{causeWatch, otherNames && slices.ContainsFunc(effects.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Read && a.Recursive })},
		{causeCommit, otherNames && c.after.ReadsCommits && slices.ContainsFunc(effects.Commands, func(run sdk.Command) bool { return run.Is("git commit") })},
		{causePrograms, slices.ContainsFunc(effects.Commands, func(command sdk.Command) bool { return c.otherPrograms[strings.ToLower(command.Program)] })},
		{causeFacts, c.otherFacts && slices.ContainsFunc(effects.Commands, func(command sdk.Command) bool { return command.Program == "git" })},
		{causeTool, !reflect.DeepEqual(before.Tools[effects.Tool], after.Tools[effects.Tool])},
		{causeRoots, len(effects.Accesses) > 0 && !slices.Equal(before.Firewall.Roots, after.Firewall.Roots)},
	} {
		if check.applies {
			causes = append(causes, check.cause)
		}
	}
	return causes
}

func otherPrograms(before, after *judge.Rules) map[string]bool {
	rowsOf := func(rules *judge.Rules) []sdk.Program {
		rows := slices.Clone(rules.Config.Programs)
		for _, plugin := range rules.Plugins.Enforced(sdk.KindFirewall) {
			rows = append(rows, plugin.Description().Programs...)
		}
		return rows
	}
	old, now, programs := rowsOf(before), rowsOf(after), map[string]bool{}
	for _, row := range slices.Concat(old, now) {
		if same := func(other sdk.Program) bool { return reflect.DeepEqual(row, other) }; !slices.ContainsFunc(old, same) || !slices.ContainsFunc(now, same) {
			name, _, _ := strings.Cut(row.Name, " ")
			programs[strings.ToLower(name)] = true
		}
	}
	return programs
}

func (r *Report) count(j judged) {
	for _, cause := range j.caveats {
		r.Note(cause, 1, j.example)
		if cause == causeUnreadable && r.firstFault == nil {
			r.firstFault = fmt.Errorf("%s: %s; each line must be one call, as a JSON object", j.example.Where, j.example.Reason)
		}
	}
	if j.outcome == nil {
		r.Skipped++
		return
	}
	if r.Add(*j.outcome, j.example); len(j.caveats) > 0 {
		r.Inexact++
	}
}

// Err names the first line that held no call, if there was one.
func (r *Report) Err() error { return r.firstFault }
