package judge

import (
	"context"

	"github.com/elfhost/elfhost/internal/policy/label"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// JudgeNext judges the next call of a session that has these labels, and returns those that it has
// afterwards. Nobody is asked here, so an ask counts as let through.
func (r *Rules) JudgeNext(ctx context.Context, call sdk.Call, held label.Set) (Judgement, label.Set) {
	call.Labels = held.All()
	j := r.Judge(ctx, call)
	if j.Fit(held); j.Verdict != sdk.Deny {
		held, _ = held.With(j.Labels())
	}
	return j, held
}

// Fit fails each plugin whose labels do not fit beside those that the session holds.
func (j *Judgement) Fit(held label.Set) {
	for i, answer := range j.Answers {
		if err := held.Room(answer.Plugin, answer.Labels); err != nil {
			j.Answers[i].Err, j.Answers[i].Labels, j.Observed = err, nil, false
			j.add(answer.Plugin, failure(answer.Plugin, err), true)
		}
	}
}

// Labels returns what the call leaves on its session if it is let through.
func (j *Judgement) Labels() (left label.Set) {
	for _, answer := range j.Answers {
		if len(answer.Labels) > 0 {
			left, _ = left.With(label.Set{answer.Plugin: answer.Labels})
		}
	}
	return left
}
