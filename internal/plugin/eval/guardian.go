package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/elfhost/elfhost/guardian"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// RiskCase is one line of a labelled file: a call, with its risk.
type RiskCase struct {
	sdk.Call
	Risk guardian.RiskLevel `json:"risk"`
	Line int                `json:"-"`
}

// ReadRisks returns all the cases or the first fault, so that no model is paid for half a run.
func ReadRisks(r io.Reader, workspace string) ([]RiskCase, error) {
	var cases []RiskCase
	for line, err := range textfile.Lines(r, strictjson.MaxBytes) {
		c := RiskCase{Line: line.Number}
		if err == nil {
			err = strictjson.Decode(line.Text, &c)
		}
		if err == nil {
			err = calls.CheckInput(line.Text, c.Input)
		}
		if err == nil && (c.Tool == "" || !c.Risk.AtLeast(guardian.None)) {
			err = errors.New(`a call needs a "tool", and a "risk" of none, low, medium, high or critical`)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		// A score should not depend on what this machine has on disk.
		c.Workspace, c.Remote = cmp.Or(c.Workspace, c.Cwd, workspace), true
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errors.New("there are no calls in it")
	}
	return cases, nil
}

// Graded is how one case was graded.
type Graded struct {
	Line  int                `json:"line"`
	Call  string             `json:"call"`
	Label guardian.RiskLevel `json:"label"`
	// Model is the model's grade, and WithKeyRules is that raised to the floor.
	Model        guardian.RiskLevel `json:"model,omitempty"`
	WithKeyRules guardian.RiskLevel `json:"with_key_rules,omitempty"`
	Reason       string             `json:"reason,omitempty"`
	Error        string             `json:"error,omitempty"`
	Seconds      float64            `json:"seconds"`
}

// Grader puts cases to the configured model, whatever the configured mode, and records nothing.
type Grader struct {
	rules    *judge.Rules
	guardian *guardian.Guardian
}

// NewGrader uses the guardian's settings in rules. A model that is named replaces theirs.
func NewGrader(rules *judge.Rules, model string) (Grader, error) {
	settings := rules.Config.Guardian.Settings
	settings.Mode, settings.Model = guardian.Monitor, cmp.Or(model, settings.Model)
	if settings.Model == "" || (settings.BaseURL == "" && settings.APIKey == "") {
		return Grader{}, errors.New("there is no model to score: under [guardian] in config.toml, set model, and base_url or a key")
	}
	g, err := guardian.New(settings)
	return Grader{rules: rules, guardian: g}, err
}

// Grade reviews one case, even one that the firewall would deny.
func (g Grader) Grade(ctx context.Context, c RiskCase) Graded {
	result := Graded{Line: c.Line, Call: calls.Summary(c.Call), Label: c.Risk}
	judgement := g.rules.Judge(ctx, c.Call)
	if judgement.Effects == nil {
		result.Error = judgement.Reason
		return result
	}
	start := time.Now()
	review := g.guardian.Review(ctx, guardian.Request{Call: c.Call, Effects: judgement.Effects, Findings: judgement.Ungraded()})
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	result.Model, result.WithKeyRules, result.Reason = review.ModelRisk, review.RiskLevel, review.Reason
	if review.Err != nil {
		result.Error = review.Err.Error()
	}
	return result
}
