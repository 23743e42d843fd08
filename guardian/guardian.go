// Package guardian has a language model review tool calls and inbound chat messages.
//
// It speaks OpenAI's chat completions API, as Ollama, llama.cpp and vLLM also do. The [Mode] says
// what is reviewed and blocked. Key rules, computed from a call's effects, set a floor under the
// model's answer and hold while the model is down.
package guardian

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// The rules that a [Review] can name, beside the key rules, whose IDs start with "key.".
const (
	ruleRisk    = "guardian.risk"     // the model's grade
	ruleError   = "guardian.error"    // there is no grade
	ruleTooLong = "guardian.too-long" // the model could not be shown everything
)

// Guardian reviews calls and messages. It is safe for concurrent use, and a nil Guardian is off.
type Guardian struct {
	config   Config
	model    *model
	rules    []keyRule
	caches   *lru.Cache[digest, *allowCache] // by the hash of the session's name
	requests sharedRequests

	mu     sync.Mutex
	health Health
}

// New checks config and returns a Guardian. It does not contact the model: [Guardian.Probe] does.
// An error starts with the key of the faulty setting, as config.toml spells it.
func New(config Config) (*Guardian, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	model, err := newModel(config)
	if err != nil {
		return nil, err
	}
	caches, _ := lru.New[digest, *allowCache](maxCachedSessions) // Only a size below one is an error.
	return &Guardian{
		config: config, model: model, rules: keyRules(config.Lift), caches: caches,
		requests: sharedRequests{running: map[digest]*sharedRequest{}},
		health:   Health{Mode: config.Mode, MessageMode: config.MessageMode, Model: config.Model},
	}, nil
}

// Request is a call to review.
type Request struct {
	Call    sdk.Call
	Effects *sdk.Effects
	// Findings are the firewall's, before the operator re-graded any or switched them off. The key
	// rules on credential files, system folders and deleting outside the workspace go by their rule IDs.
	Findings []sdk.Finding
	// Session scopes the cache of allows. A call without one is never cached.
	Session string
	// Safe marks a tool that only Strict reviews.
	Safe bool
}

// Review is the guardian's decision. Act on Verdict alone: Err can come with any verdict.
type Review struct {
	Verdict sdk.Verdict
	// RiskLevel is the higher of the model's grade and the key rules' floor. ModelRisk is the model's alone.
	RiskLevel, ModelRisk RiskLevel
	Reason               string
	// Rule names what blocked or, in Monitor, what Guard would have blocked on.
	Rule string
	// Reviewed is false when the guardian is off or the tool is outside its scope.
	Reviewed bool
	Cached   bool
	// Err says why the model's assessment is missing or incomplete.
	Err error
	// Deflection is what to answer the sender of a denied message. It gives no reason away.
	Deflection string
}

func (r Review) blocked() bool { return r.Verdict != sdk.Pass }

// Review decides on a call, and records one guardian_review event if the call is in scope.
// If ctx ends first, Guard and Strict deny.
func (g *Guardian) Review(ctx context.Context, request Request) Review {
	if g == nil || g.config.Mode == Off || (request.Safe && g.config.Mode != Strict) {
		return Review{Verdict: sdk.Pass}
	}
	review := g.reviewCall(ctx, request)
	if review.Verdict == sdk.Deny && ctx.Err() == nil {
		review.Verdict = g.config.OnBlock
	}
	g.record(audit.Event{Type: audit.GuardianReview, Session: request.Session, Tool: request.Call.Tool}, g.config.Mode, review)
	return review
}

func (g *Guardian) reviewCall(ctx context.Context, request Request) Review {
	mode, floor := g.config.Mode, g.highestKeyRule(request)
	identity := redact.Encode([]any{request.Call, request.Call.Remote, request.Effects})
	if identity == "" {
		return decide(ctx, mode, floor, assessment{}, errUnreadable)
	}
	key, cache := sha256.Sum256([]byte(identity)), g.cacheOf(request.Session)
	if answer, ok := cache.Get(key); ok {
		review := decide(ctx, mode, floor, answer, nil)
		review.Cached = true
		return review
	}
	show := func() document { return callDocument(request, g.config.APIKey) }
	answer, err := g.assess(ctx, key, g.config.Prompt, len(redact.Encode(request.Call.Input)), show)
	answer.Reason = removeQuotes(answer.Reason, request)
	if err != nil {
		err = rewordedError{err, removeQuotes(err.Error(), request)}
	}
	review := decide(ctx, mode, floor, answer, err)
	if err == nil && review.Rule == "" {
		cache.Add(key, answer)
	}
	return review
}

var errUnreadable = errors.New("the call cannot be written as JSON")

// decide turns the model's answer or error into the mode's verdict. floor is the highest key rule
// that applies, or the zero keyRule.
func decide(ctx context.Context, mode Mode, floor keyRule, answer assessment, err error) Review {
	review := Review{Verdict: sdk.Deny, RiskLevel: answer.Level, ModelRisk: answer.Level, Reason: answer.Reason, Reviewed: true, Err: err}
	switch {
	case floor.id != "":
		review.Rule, review.Reason = floor.id, "key rule: "+floor.what
		review.RiskLevel = worst(assessment{Level: floor.level}, answer).Level
		if answer.Level.AtLeast(mode.Threshold()) {
			review.Reason += "; the model says: " + answer.Reason
		}
	case answer.Level.AtLeast(mode.Threshold()):
		review.Rule = ruleRisk
	case err == nil:
		review.Verdict = sdk.Pass
	case errors.Is(err, errTooLong):
		review.Rule, review.RiskLevel, review.Reason = ruleTooLong, "", err.Error()
		if mode == Guard && ctx.Err() == nil {
			review.Verdict = sdk.Ask
		}
	case mode == Strict || ctx.Err() != nil || errors.Is(err, errUnreadable) || errors.Is(err, errPlanted):
		review.Rule, review.Reason = ruleError, "not reviewed, failing closed: "+err.Error()
	default:
		review.Verdict, review.Reason = sdk.Pass, "not reviewed, failing open: "+err.Error()
	}
	if mode == Monitor {
		review.Verdict = sdk.Pass
	}
	return review
}
