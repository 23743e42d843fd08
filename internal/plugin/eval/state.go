package eval

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// maxFresh bounds the inputs that each get a new instance, which takes milliseconds.
	maxFresh = 200
	// After two rounds of all inputs, rounds go on until either of these is reached.
	enoughRepeats = 2000
	enoughTime    = 2 * time.Second
)

// question is one input to a plugin, and the answer that it first got.
type question struct {
	about    string
	settings map[string]any
	text     *string
	effects  []byte
	answer   string
}

// CheckState fails if a plugin's answer to an input depends on the calls before it. Each input of
// the report, and each conformance vector, goes to a new instance, and then many times and in many
// orders to one that lasts.
func CheckState(ctx context.Context, wasm []byte, report Report, options host.Options) error {
	options.Logger = nil // The plugin's log has been shown once.
	lasting := alone(wasm, options)
	defer lasting.close()
	options.Limits.Calls = 1
	fresh := alone(wasm, options)
	defer fresh.close()
	plugin, err := lasting.start(ctx)
	if err == nil {
		_, err = fresh.start(ctx)
	}
	if err != nil {
		return err
	}
	questions := questionsOf(report, plugin.Description().Kind)
	for i := range min(len(questions), maxFresh) {
		questions[i].answer = questions[i].ask(ctx, fresh)
	}
	order := rand.New(rand.NewPCG(0, 0)) // the same in every run
	for round, began := 0, time.Now(); round < 2 || round*len(questions) < enoughRepeats && time.Since(began) < enoughTime; round++ {
		for _, i := range order.Perm(len(questions)) {
			q := &questions[i]
			answer := q.ask(ctx, lasting)
			if err := ctx.Err(); err != nil {
				return err
			} else if q.answer != "" && answer != q.answer {
				return fmt.Errorf("the plugin keeps state between calls: %s got %s, and after other calls %s. "+
					"One instance serves many sessions, so answer from the input and the settings alone; a label remembers something for a session", q.about, q.answer, answer)
			}
			q.answer = answer
		}
	}
	return nil
}

func questionsOf(report Report, kind sdk.Kind) (questions []question) {
	for _, v := range vectorsFor(kind) {
		questions = append(questions, question{about: fmt.Sprintf("the conformance vector %q", v.Name), text: v.Text, effects: v.Effects})
	}
	for _, r := range report.Results {
		if effects, err := json.Marshal(r.Effects); r.Err == nil && err == nil {
			questions = append(questions, question{about: fmt.Sprintf("line %s (%s)", r.position(), r.label()), settings: r.Settings, text: r.Text, effects: effects})
		}
	}
	return questions
}

func (q *question) ask(ctx context.Context, r *runner) string {
	plugin, err := r.plugin(ctx, q.settings)
	var parts []string
	if err == nil && q.text != nil {
		var reply sdk.Reply
		reply, err = plugin.ParseReply(ctx, *q.text)
		parts = []string{string(reply)}
	} else if err == nil {
		parts, err = grades(ctx, plugin.Plugin, q.effects)
	}
	switch {
	case err != nil:
		return "an error"
	case len(parts) == 0:
		return string(sdk.Pass)
	}
	return strings.Join(slices.Compact(parts), ", ")
}
